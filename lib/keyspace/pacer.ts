import { setTimeout as sleep } from "node:timers/promises";
import { Batch, type BulkPipe } from "@/lib/redis/bulk";

/** How long one batch should hold the server, and so its other clients. With less, waking it costs more than the work. */
const BATCH_MS = 0.45;
const KEYS = { least: 150, most: 1000, flatOut: 1000, mostFlatOut: 20_000 };
/** Of names in a step, for each millisecond of a round trip. Larger strings and buffers are far dearer to collect. */
const STEP_BYTES = { least: 2 ** 16, most: 2 ** 21 };
const JITTER = 0.15;
/** For one batch on a server that has rested, and whose processor caches are therefore cold. */
const USUAL_MS_PER_KEY = 0.0009;
/** A late reply may be our own stall. The fewest keys at this interval cost a struggling server next to nothing. */
const MAX_REST_MS = 250;
/** From this round trip on, waiting for each batch in turn would leave much of the share unused. */
const DISTANT_MS = 5;
const PING_EVERY_MS = 2000;
/** The first answers on a connection are slow, and would make the way seem longer than it is. */
const FIRST_PINGS = 8;
/** For the server's part of the bare round trip, and its work after it has answered. */
const HEADROOM = 0.95;

interface Trip {
  from: number;
  to: number;
  batches: number;
}

/**
 * Keeps work on one connection to a share of the server's thread. The server's time is taken to be all of a batch's
 * time but the bare round trip. So a server that makes us wait gets longer rests: that is the back-off.
 */
export class Pacer {
  /** The usual length of a name lately. */
  keyBytes = 0;
  private roundTripMs = Infinity;
  private pingedAt = -Infinity;
  /** The stretches of this step in which batches were under way. Batches that overlap make one. */
  private trips: Trip[] = [];
  /** Of the latest steps. The least is the truth, as noise only adds. */
  private msPerKey: number[] = [];
  private owedMs = 0;
  private stepFrom = performance.now();

  /** `duty` is the share, from 0 to 1. At 1 there are no rests, and batches may overlap. */
  private constructor(
    private readonly pipe: BulkPipe,
    private readonly duty: number,
  ) {
    pipe.onTiming = (milliseconds) => {
      this.roundTripMs = Math.min(this.roundTripMs, milliseconds);
      if (duty >= 1) return;
      const to = performance.now();
      const last = this.trips.at(-1);
      if (last && to - milliseconds < last.to - this.roundTripMs / 2) [last.to, last.batches] = [to, last.batches + 1];
      else this.trips.push({ from: to - milliseconds, to, batches: 1 });
    };
  }

  static async start(pipe: BulkPipe, duty: number): Promise<Pacer> {
    const pacer = new Pacer(pipe, duty);
    await pacer.ping();
    for (let pings = 1; pings < FIRST_PINGS && !pacer.overlaps; pings++) await pacer.ping();
    return pacer;
  }

  get flatOut(): boolean {
    return this.duty >= 1;
  }

  /** Whether the next SCAN should travel with the work on this one's keys. */
  get overlaps(): boolean {
    return this.flatOut || this.roundTripMs >= DISTANT_MS;
  }

  /** How many keys the next step should take. Flat out, enough to keep a distant server busy for a round trip. */
  get keys(): number {
    // A server serves other clients between a SCAN and the batch that travels with it, so each may take that long.
    const stepMs = this.overlaps ? BATCH_MS * 2 : BATCH_MS;
    const paced = Math.min(KEYS.most, stepMs / Math.min(...this.msPerKey));
    const wanted = this.flatOut ? Math.min(KEYS.mostFlatOut, Math.max(KEYS.flatOut, this.roundTripMs * 1000)) : paced;
    const bytes = Math.min(STEP_BYTES.most, STEP_BYTES.least * Math.max(1, this.roundTripMs));
    return Math.ceil(Math.min(Math.max(KEYS.least, wanted), bytes / this.keyBytes));
  }

  /** Long names make for smaller steps. */
  noteKeyBytes(bytes: number): void {
    this.keyBytes += (bytes - this.keyBytes) / 4;
  }

  /** Call after each step, with how many keys it took, and among how many connections the share is divided. */
  async rest(keys: number, signal?: AbortSignal, sharedBy = 1): Promise<void> {
    if (this.flatOut) return;
    const busy = this.trips.map((trip) => this.serverTime(trip, keys));
    this.trips = [];
    this.msPerKey = [...this.msPerKey.slice(-15), Math.max(0, ...busy) / keys];
    const busyMs = busy.reduce((sum, milliseconds) => sum + milliseconds, 0);
    // The server has already rested while our batches travelled, and while we worked on its replies.
    const stepMs = performance.now() - this.stepFrom;
    this.owedMs += Math.max(0, (busyMs * sharedBy) / (this.duty * HEADROOM) - stepMs);
    if (this.owedMs >= 1) {
      const from = performance.now();
      await sleep(Math.min(this.owedMs, MAX_REST_MS), undefined, { signal }).catch(() => signal?.throwIfAborted());
      this.owedMs = this.owedMs > MAX_REST_MS ? 0 : Math.max(-2, this.owedMs - (performance.now() - from));
    }
    if (performance.now() - this.pingedAt > PING_EVERY_MS) await this.ping();
    this.stepFrom = performance.now();
  }

  /** A long way varies by more than a batch takes, so a delay within that is put down to the network. */
  private serverTime({ from, to, batches }: Trip, keys: number): number {
    const beyondTravel = to - from - this.roundTripMs;
    return Math.max(
      beyondTravel - this.roundTripMs * JITTER,
      Math.min(beyondTravel, keys * batches * USUAL_MS_PER_KEY),
    );
  }

  /** A refusal takes as long as an answer, so any reply will do. */
  private async ping(): Promise<void> {
    await this.pipe.send(new Batch().add(["PING"]));
    this.pingedAt = performance.now();
    this.trips = [];
  }
}

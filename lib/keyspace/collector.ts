import type { Census, Pace } from "@/lib/api/keyspace";
import { messageOf } from "@/lib/errors/problem";
import type { JobKind } from "@/lib/feature/job";
import { stateOf, type Watch } from "@/lib/feature/services";
import { isFault } from "@/lib/redis/fault";
import { CensusRun, DUTY } from "./census/census";
import type { CensusRecord } from "./census/report";
import type { Classifier } from "./classifier";
import { recordSizes } from "./history";
import { publish } from "./publish";
import { censusDocument, classifierOf, declaredFor, readUsedNames, statusDocument } from "./stored";

/** The share of the server's thread that censuses take over time, rests included. */
const AVERAGE_DUTY = 0.01;
/** A census comes early when the number of keys has changed by this much, but never sooner than `MIN_REST_MS`. */
const BIG_CHANGE = { share: 0.25, keys: 10 };
const MIN_REST_MS = 5000;

interface Order {
  duty: number;
  signal: AbortSignal;
  jobId?: string;
  onProgress?(progress: number, scannedKeys: number): void;
}

interface Turn {
  order: Order;
  stop: AbortController;
  result: Promise<CensusRecord>;
  replaced: boolean;
}

function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  signal.throwIfAborted();
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    signal.addEventListener("abort", abort);
    void work.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}

/** Runs one target's censuses, one at a time: those that people ask for, and the others when they are due. */
class Collector {
  /** The last finished census. */
  latest: Census | undefined;
  private current: Turn | undefined;
  /** On the monotonic clock. The census may come early from the first, and is due at the second. */
  private rest: { earliest: number; due: number } | undefined;
  private last = { keys: 0, declared: "" };
  private wanted = false;
  private endedAt: number | null = null;

  constructor(private readonly watch: Watch) {}

  hurry(): void {
    this.wanted = true;
  }

  async takeIfDue(): Promise<void> {
    const { redis, lifetime, target } = this.watch;
    const rest = this.rest ?? (await this.restAfterStored());
    this.rest ??= rest;
    if (!target.backgroundScans || !redis.primaries.some((node) => node.reachable)) return;
    const changed =
      Math.abs(this.keysNow() - this.last.keys) >= Math.max(BIG_CHANGE.keys, this.last.keys * BIG_CHANGE.share) ||
      (this.last.keys === 0 && this.keysNow() > 0) ||
      this.last.declared !== JSON.stringify(declaredFor(this.watch));
    if (this.current || performance.now() < (changed || this.wanted ? rest.earliest : rest.due)) return;
    const stopped = (error: unknown): unknown =>
      error instanceof Error && error.name === "AbortError" ? null : Promise.reject(error);
    await this.take({ duty: DUTY.gentle, signal: lifetime.signal }).catch(stopped);
  }

  /** If a later census takes the place of this one, its result serves for both. */
  async take(order: Order, mayJoin = false): Promise<CensusRecord> {
    const turn = (mayJoin && this.current) || this.start(order);
    try {
      return await (turn.order === order ? turn.result : unlessAborted(turn.result, order.signal));
    } catch (error) {
      const abandoned = turn.replaced || (turn.order !== order && turn.order.signal.aborted);
      if (order.signal.aborted || !abandoned) throw error;
      return await this.take(order, true);
    }
  }

  /** The share of the server's thread that the census under way takes. */
  get duty(): number {
    return this.current?.order.duty ?? 0;
  }

  private start(order: Order): Turn {
    const before = this.current;
    if (before) before.replaced = true;
    before?.stop.abort();
    const stop = new AbortController();
    const result = Promise.allSettled([before?.result])
      .then(() => this.run(order, stop))
      .finally(() => {
        if (this.current?.stop === stop) this.current = undefined;
      });
    return (this.current = { order, stop, result, replaced: false });
  }

  private async run(order: Order, stop: AbortController): Promise<CensusRecord> {
    const { watch } = this;
    const { id, scanReplicas } = watch.target;
    // A failing store is reported when the census is saved.
    const names = await readUsedNames(watch).catch(() => []);
    // Not `AbortSignal.any`, which leaves something behind on a signal that lives as long as the watch.
    const abort = (): void => stop.abort(order.signal.reason);
    if (order.signal.aborted) abort();
    order.signal.addEventListener("abort", abort);
    const declared = declaredFor(watch);
    const run = new CensusRun({
      target: watch.redis,
      duty: order.duty,
      declared,
      names,
      onReplicas: scanReplicas,
      signal: stop.signal,
    });
    const from = performance.now();
    const publishing = new AbortController();
    const published = publish(
      watch,
      { ...order, run, jobId: order.jobId ?? null, endedAt: this.endedAt, onStop: () => stop.abort() },
      publishing.signal,
    );
    let error: string | null = null;
    this.wanted = false;
    try {
      const record = await run.run().finally(() => (publishing.abort(), published));
      this.latest = record.census;
      await watch.write(async (db) => {
        await recordSizes(db, id, record.census, (await censusDocument.read(db, id))?.census);
        await censusDocument.write(db, id, record);
      });
      return record;
    } catch (failure) {
      if (!stop.signal.aborted) error = messageOf(failure);
      if (isFault(failure) && failure.transient) this.wanted = true;
      throw failure;
    } finally {
      order.signal.removeEventListener("abort", abort);
      const busyMs = (performance.now() - from) * order.duty;
      this.rest = this.restAfter(error ? 0 : busyMs, 0);
      // Whoever stops a census does not want the next one at once.
      if (stop.signal.aborted) this.rest.earliest = this.rest.due;
      this.endedAt = Date.now();
      this.last = { keys: run.expectedKeys, declared: JSON.stringify(declared) };
      await watch
        .write((db) => statusDocument.write(db, id, { running: null, error, endedAt: this.endedAt, at: Date.now() }))
        .catch(() => undefined);
    }
  }

  /** A restart of Cachescope is no reason to scan again. */
  private async restAfterStored(): Promise<{ earliest: number; due: number }> {
    const stored = await censusDocument.read(this.watch.services.db, this.watch.target.id);
    const { startedAt, finishedAt, keys = 0 } = stored?.census ?? {};
    if (!startedAt || !finishedAt) return { earliest: 0, due: 0 };
    this.latest ??= stored?.census;
    this.last = { keys, declared: JSON.stringify(stored?.grouping.declared) };
    return this.restAfter((finishedAt - startedAt) * DUTY.gentle, Math.max(0, Date.now() - finishedAt));
  }

  private restAfter(busyMs: number, restedMs: number): { earliest: number; due: number } {
    const usualMs = this.watch.services.settings().censusRestSeconds * 1000;
    const owedMs = Math.max(busyMs / AVERAGE_DUTY, Math.min(usualMs, MIN_REST_MS));
    const from = performance.now() - restedMs;
    return { earliest: from + owedMs, due: from + Math.max(owedMs, usualMs) };
  }

  private keysNow(): number {
    const databases = this.watch.redis.primaries.flatMap((node) => node.latest?.info.databases ?? []);
    return databases.reduce((sum, { keys }) => sum + keys, 0);
  }
}

const collectorOf = stateOf((watch: Watch) => new Collector(watch));

export function collectCensuses(watch: Watch): void {
  const started = performance.now();
  // At first the nodes have not answered yet, and the first figures should not wait a second for them.
  const pauseMs = (): number => (performance.now() - started < 2000 ? 50 : 1000);
  watch.lifetime.every("census", pauseMs, () => collectorOf(watch).takeIfDue());
}

/** For work that may not wait for the store: the last finished census, and whether one is under way. */
export function censusState(watch: Watch): { latest: Census | undefined; running: boolean } {
  const { latest, duty } = collectorOf(watch);
  return { latest, running: duty > 0 };
}

/**
 * Takes a census now, for an action that cannot go on without one, and stores it. One under way serves in its place
 * if it is at least as fast, unless the census must be `fresh`: started after this call.
 */
export async function censusNow(
  watch: Watch,
  { fresh, ...order }: { duty: number; signal: AbortSignal; fresh: boolean },
): Promise<{ census: Census; classifier: Classifier }> {
  const collector = collectorOf(watch);
  const record = await collector.take(order, !fresh && collector.duty >= order.duty);
  return { census: record.census, classifier: classifierOf(record) };
}

/** Brings the next background census as far forward as the server's share allows: after keys have been deleted. */
export function hurryCensus(watch: Watch): void {
  collectorOf(watch).hurry();
}

export const scanJob: JobKind<{ pace: Pace }, { scannedKeys: number }> = {
  kind: "scan",
  lane: "census",
  replaces: true,
  afterRestart: "cancel",
  describe: ({ pace }) => (pace === "full" ? "Take a census at full pace" : "Take a census"),
  async run({ id, watch, params, signal, report }) {
    const onProgress = (progress: number, scannedKeys: number): void => report({ progress, result: { scannedKeys } });
    const { census } = await collectorOf(watch).take({ duty: DUTY[params.pace], signal, jobId: id, onProgress });
    return { scannedKeys: census.scannedKeys };
  },
};

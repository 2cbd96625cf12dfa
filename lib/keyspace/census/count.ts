import { setImmediate } from "node:timers/promises";
import pLimit from "p-limit";
import type { DeclaredNamespace } from "@/lib/config/keyspace";
import { Batch, type BulkPipe, type BulkReply } from "@/lib/redis/bulk";
import { RedisFault } from "@/lib/redis/fault";
import { detached, keyBytes, type ByteString } from "@/lib/redis/key-text";
import { Grouper } from "../grouper";
import type { Lane, Page } from "../walk";
import { BIG_KEYS_LISTED, Notable } from "./notable";
import { combineTallies, probeFrom, SMALL_NAMESPACE, Tally } from "./tally";

/** TYPE and PTTL count as hits for every other monitor, so one key in 32 gets them, and this many besides. */
const SAMPLE = { share: 1 / 32, extra: 1500, most: 200_000 };
/** How many bytes of names may be held for probing at the end, beyond a few for each leaf. */
const HELD_BYTES = 2 ** 24;
const ALWAYS_HELD = 8;
/** SCAN may give a key twice while a table is resized. In a small database that would show, and is cheap to catch. */
const MAX_REMEMBERED = { keys: 20_000, keyBytes: 256 };

/** Keys are sorted a few at a time, so that a reply from the server never waits long and the server never idles. */
const SLICE_KEYS = 250;

/** A page with its replies: `sized` sizes, then `probed` types and as many TTLs. */
interface Answers {
  lane: Lane;
  keys: ByteString[];
  replies: BulkReply[];
  sized: number;
  probed: number;
  at: number;
}

/** The running totals of a census: it sizes each page of keys, probes a sample and sorts them into namespaces. */
export class Count {
  readonly groupers = new Map<number, Grouper<Tally>>();
  readonly notables = new Map<Lane, Notable>();
  /** The commands sent that other monitors count as hits. */
  lookups = 0;
  sizesRefused: RedisFault | undefined;
  probesRefused: RedisFault | undefined;

  private readonly seen = new Map<Lane, Set<ByteString>>();
  private readonly declaredVersionKeys: Set<ByteString>;
  private readonly inTurn = pLimit(1);
  private hugeProbesLeft = BIG_KEYS_LISTED;
  private owedProbes = 0;
  private heldBytes = 0;

  constructor(
    readonly declared: DeclaredNamespace[],
    private readonly expectedKeys: () => number,
  ) {
    this.declaredVersionKeys = new Set(
      declared.flatMap(({ versionKey }) => (versionKey ? [keyBytes(versionKey)] : [])),
    );
  }

  get keys(): number {
    return [...this.notables.values()].reduce((sum, { keys }) => sum + keys, 0);
  }

  async addPage({ keys: listed, pipe, lane }: Page): Promise<void> {
    const { capabilities } = pipe.node;
    const keys = this.withoutRepeats(listed, lane);
    const noSizes = capabilities.refusal("memory|usage");
    const noProbes = capabilities.refusal("type") ?? capabilities.refusal("pttl");
    this.sizesRefused ??= noSizes;
    this.probesRefused ??= noProbes;
    const sized = noSizes ? [] : keys;
    // SCAN's order is that of a hash, so the first keys of a page are as good a sample as any.
    const probed = noProbes ? [] : keys.slice(0, this.probesFor(keys.length));
    this.lookups += probed.length * 2;
    const replies = await pipe.send(
      new Batch().each(["MEMORY", "USAGE"], sized).each(["TYPE"], probed).each(["PTTL"], probed),
    );
    const answers = { lane, keys, replies, sized: sized.length, probed: probed.length, at: Date.now() };
    await this.inTurn(async () => {
      for (let from = 0; from < keys.length; from += SLICE_KEYS) {
        await setImmediate();
        this.tally(answers, from, Math.min(keys.length, from + SLICE_KEYS));
      }
    });
    if (!noProbes) await this.probeHuge(lane, pipe);
  }

  /** The largest keys are probed at the end, but a running estimate should already say what the huge ones are. */
  private async probeHuge(lane: Lane, pipe: BulkPipe): Promise<void> {
    const huge = this.notables.get(lane)?.huge.splice(0).slice(0, this.hugeProbesLeft) ?? [];
    if (huge.length === 0) return;
    this.hugeProbesLeft -= huge.length;
    this.lookups += huge.length * 2;
    const keys = huge.map(({ key }) => key);
    const replies = await pipe.send(new Batch().each(["TYPE"], keys).each(["PTTL"], keys));
    huge.forEach((entry, index) => {
      entry.probe = probeFrom(replies[index], replies[keys.length + index], entry.bytes, Date.now()) ?? undefined;
    });
  }

  /** Takes back all that some lanes have counted. */
  forget(lanes: Lane[]): void {
    for (const grouper of this.groupers.values())
      grouper.forget((tally) => (lanes.includes(tally.lane) ? tally.keys : 0));
    for (const lane of lanes) {
      this.notables.delete(lane);
      this.seen.delete(lane);
    }
  }

  private tally({ lane, keys, replies, sized, probed, at }: Answers, from: number, to: number): void {
    const grouper = this.groupers.getOrInsertComputed(
      lane.db,
      () => new Grouper(lane.db, this.declared, combineTallies),
    );
    const notable = this.notables.getOrInsertComputed(
      lane,
      () => new Notable(lane, this.declaredVersionKeys, lane.node.member.slots !== undefined),
    );
    for (let index = from; index < to; index++) {
      const key = keys[index] as ByteString;
      const size = index < sized ? replies[index] : undefined;
      if (typeof size !== "number" && this.isGone(size)) continue;
      const bytes = typeof size === "number" ? size : null;

      const { parts } = grouper.add(key);
      let tally = parts[0]?.lane === lane ? parts[0] : parts.find((part) => part.lane === lane);
      if (!tally) parts.push((tally = new Tally(lane)));
      tally.add(key, bytes);
      notable.add(key, bytes);

      if (index < probed) {
        const [type, ttl] = [replies[sized + index], replies[sized + probed + index]];
        const probe = probeFrom(type, ttl, bytes, at);
        if (probe) tally.probes.push(probe);
        else
          this.probesRefused ??= [type, ttl].find(
            (reply): reply is RedisFault => reply instanceof RedisFault && !reply.transient,
          );
      } else if (tally.unprobed.length < (this.heldBytes < HELD_BYTES ? SMALL_NAMESPACE : ALWAYS_HELD)) {
        tally.unprobed.push({ key: detached(key), bytes });
        this.heldBytes += key.length + 100;
      }
      grouper.tidy();
    }
  }

  /** Whether a key has expired or left for another shard since SCAN listed it. */
  private isGone(size: BulkReply | undefined): boolean {
    if (!(size instanceof RedisFault)) return size === null;
    if (size.kind === "ask") return true;
    if (size.transient) throw size;
    this.sizesRefused ??= size;
    return false;
  }

  private probesFor(keys: number): number {
    const expected = Math.max(this.expectedKeys(), this.keys, 1);
    this.owedProbes += keys * Math.min(1, Math.min(SAMPLE.most, SAMPLE.extra + expected * SAMPLE.share) / expected);
    const probes = this.lookups > SAMPLE.most * 8 ? 0 : Math.floor(this.owedProbes);
    this.owedProbes -= probes;
    return probes;
  }

  private withoutRepeats(keys: ByteString[], lane: Lane): ByteString[] {
    if (this.expectedKeys() > MAX_REMEMBERED.keys) return keys;
    const seen = this.seen.getOrInsertComputed(lane, () => new Set());
    return keys.filter((key) => {
      if (seen.has(key)) return false;
      if (key.length <= MAX_REMEMBERED.keyBytes && seen.size < MAX_REMEMBERED.keys) seen.add(key);
      return true;
    });
  }
}

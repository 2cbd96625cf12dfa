import type { Classifier } from "@/lib/keyspace/classifier";
import { detached, type ByteString } from "@/lib/redis/key-text";
import { MAX_HOT_KEYS } from "../hot-keys/board";
import { fitsStore } from "../hot-keys/describe";
import { FOLDED, idOf } from "../tally";
import { isRead } from "./commands";
import type { Access } from "./judge";
import type { Probe, Prober } from "./prober";

const MAX_KEYS = 60_000;
const MAX_NAMESPACES = 2000;
/** A load has this long to fill its key. */
const FILL_MS = 1000;
/** Of each namespace's misses, this many in a burst are looked at again. */
const FOLLOWED_MISSES = 200;

export interface NamespaceCounts {
  name: string;
  db: number;
  reads: number;
  writes: number;
  /** The reads that were judged, and those of them that missed. */
  examined: number;
  missed: number;
  /** The misses that were looked at again, and those whose key was still absent. */
  followed: number;
  unfilled: number;
}

export interface KeyCounts {
  db: number;
  key: ByteString;
  namespace: NamespaceCounts;
  commands: number;
  wholeReads: number;
  sent: number;
  bytes: number | null;
  /** Callers that have missed it and not written it yet, and when the last of them missed. */
  waiting: number;
  missedAt: number;
  /** The writes of those callers so far, and the most that there have been. */
  fills: number;
  mostFills: number;
  writes: number;
}

/** A miss, with how many writes of its key had been seen by then. */
export type Miss = Probe & { counts: KeyCounts; writes: number; clock: number };

/** What the bursts on one node have shown. */
export class Observations {
  readonly namespaces = new Map<string, NamespaceCounts>();
  readonly keys = new Map<string, KeyCounts>();
  commands = 0;
  private misses: Miss[] = [];

  /** With `writes` off they are left out, since a replica's are its primary's. */
  constructor(
    private readonly classifier: Classifier,
    private readonly writes: boolean,
  ) {}

  add(accesses: readonly Access[], commands: number): void {
    this.commands += commands;
    const followed = new Map<NamespaceCounts, number>();
    const clock = performance.now();
    for (const access of accesses) {
      const { effect, hit, at } = access;
      if (effect !== "probe" && !isRead(effect) && !this.writes) continue;
      const counts = this.keys.get(access.id) ?? this.open(access);
      const { namespace } = counts;
      if (effect === "probe") {
        counts.bytes = access.bytes ?? counts.bytes;
        continue;
      }
      counts.commands++;
      counts.sent += access.sent;
      if (effect === "fill") this.noteFill(counts, at);
      if (!isRead(effect)) {
        if (effect !== "touch") namespace.writes++;
        continue;
      }
      namespace.reads++;
      if (access.whole && hit !== false) counts.wholeReads++;
      if (hit !== undefined) namespace.examined++;
      if (hit !== false) continue;
      namespace.missed++;
      if (counts.fills > 0 || at - counts.missedAt > 2 * FILL_MS) counts.waiting = counts.fills = 0;
      counts.waiting++;
      counts.missedAt = at;
      const seen = followed.get(namespace) ?? 0;
      followed.set(namespace, seen + 1);
      if (seen < FOLLOWED_MISSES)
        this.misses.push({ db: counts.db, key: counts.key, counts, writes: counts.writes, clock });
    }
    // A key seen once among so many is not hot.
    for (let least = 2; this.keys.size > MAX_KEYS; least *= 2)
      for (const [id, counts] of this.keys) if (counts.commands < least) this.keys.delete(id);
  }

  /** Looks again at the misses that are old enough to have been filled. */
  async followMisses(prober: Prober): Promise<void> {
    const isDue = ({ clock }: Miss): boolean => performance.now() - clock >= FILL_MS;
    const young = this.misses.findIndex((miss) => !isDue(miss));
    const due = this.misses.splice(0, young < 0 ? Infinity : young);
    const isFilled = ({ counts, writes }: Miss): boolean => counts.writes > writes;
    await prober.probe(due.filter((miss) => !isFilled(miss)).sort((a, b) => a.db - b.db));
    for (const miss of due) {
      if (isFilled(miss) || miss.bytes !== undefined) miss.counts.namespace.followed++;
      if (miss.bytes === null) miss.counts.namespace.unfilled++;
    }
  }

  /** How long until a miss can be looked at again, if a namespace has misses and none has been. */
  get waitForMissesMs(): number {
    const first = new Map(this.misses.toReversed().map((miss) => [miss.counts.namespace, miss.clock]));
    const due = [...first].flatMap(([{ followed }, clock]) => (followed === 0 ? clock + FILL_MS : []));
    return Math.max(0, Math.max(0, ...due) - performance.now());
  }

  /** Whether there were reads, and none could be told a hit or a miss. */
  get judgedNone(): boolean {
    const read = [...this.namespaces.values()].filter(({ reads }) => reads > 0);
    return read.length > 0 && read.every(({ examined }) => examined === 0);
  }

  /** The keys that lead in a figure, from 2 up. */
  top(figure: "commands" | "mostFills"): KeyCounts[] {
    const repeated = [...this.keys.values()].filter((counts) => counts[figure] > 1);
    return repeated.sort((a, b) => b[figure] - a[figure]).slice(0, MAX_HOT_KEYS);
  }

  private noteFill(counts: KeyCounts, at: number): void {
    counts.writes++;
    if (counts.fills < counts.waiting && at - counts.missedAt < 2 * FILL_MS)
      counts.mostFills = Math.max(counts.mostFills, ++counts.fills);
  }

  private open({ db, key: slice }: Access): KeyCounts {
    // A slice would keep alive the whole chunk that it came in, values and all.
    const key = detached(slice);
    const { name } = this.classifier.nearestRow(db, key);
    const fits = this.namespaces.has(idOf({ db, name })) || (this.namespaces.size < MAX_NAMESPACES && fitsStore(name));
    const place = { db, name: fits ? name : FOLDED };
    const zeros = { reads: 0, writes: 0, examined: 0, missed: 0, followed: 0, unfilled: 0 };
    const namespace = this.namespaces.getOrInsertComputed(idOf(place), () => ({ ...place, ...zeros }));
    const counts: KeyCounts = {
      db,
      key,
      namespace,
      commands: 0,
      wholeReads: 0,
      sent: 0,
      bytes: null,
      waiting: 0,
      missedAt: 0,
      fills: 0,
      mostFills: 0,
      writes: 0,
    };
    this.keys.set(`${db} ${key}`, counts);
    return counts;
  }
}

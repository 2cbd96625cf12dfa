import type { Protection, ProtectionRule } from "@/lib/api/invalidation";
import { shownKey } from "@/lib/keyspace/mask";
import { detached, type ByteString } from "@/lib/redis/key-text";
import { plainRule } from "./guard";

const MAX_SAMPLE_CHARACTERS = 300;
const SAMPLES_PER_RULE = 3;
/** SCAN repeats keys only from its last few steps, when the server's table has just shrunk. */
const REMEMBERED_PAGES = 4;

/** Adds a key's name to `samples`, masked, until there are enough. */
export function addSample(samples: string[], key: ByteString, enough: number): void {
  if (samples.length >= enough) return;
  const text = shownKey(detached(key));
  const shown = text.length > MAX_SAMPLE_CHARACTERS ? `${text.slice(0, MAX_SAMPLE_CHARACTERS)}…` : text;
  if (!samples.includes(shown)) samples.push(shown);
}

interface LaneCounts {
  counts: Map<string, number>;
  /** Two generations of the keys that came last. */
  recent: [Set<ByteString>, Set<ByteString>];
  pages: number;
}

/** What a sweep has met. It counts by lane, so that a node that is scanned again is not counted twice. */
export class Counts {
  private readonly lanes = new Map<object, LaneCounts>();
  private readonly rules = new Map<string, Omit<Protection, "keys">>();

  add(lane: object, name: string, amount: number): void {
    const { counts } = this.of(lane);
    counts.set(name, (counts.get(name) ?? 0) + amount);
  }

  total(name: string): number {
    return [...this.lanes.values()].reduce((sum, { counts }) => sum + (counts.get(name) ?? 0), 0);
  }

  /** Call it once a page. Gives a test that fails for a key that this lane has just met. */
  newIn(lane: object): (key: ByteString) => boolean {
    const state = this.of(lane);
    if (++state.pages % REMEMBERED_PAGES === 0) state.recent = [new Set(), state.recent[0]];
    const [newer, older] = state.recent;
    return (key) => !older.has(key) && newer.size < newer.add(key).size;
  }

  keep(lane: object, key: ByteString, rule: ProtectionRule): void {
    const protection = this.rules.getOrInsertComputed(rule.id, () => ({ ...plainRule(rule), samples: [] }));
    addSample(protection.samples, key, SAMPLES_PER_RULE);
    this.add(lane, rule.id, 1);
  }

  /** `scale` turns the counts so far into an estimate of the whole. */
  kept(scale = 1): { protected: number; protections: Protection[] } {
    const protections = [...this.rules.values()]
      .map((rule) => ({ ...rule, keys: Math.round(this.total(rule.id) * scale) }))
      .filter(({ keys }) => keys > 0)
      .sort((a, b) => b.keys - a.keys);
    return { protected: protections.reduce((sum, { keys }) => sum + keys, 0), protections };
  }

  forget(lanes: readonly object[]): void {
    for (const lane of lanes) this.lanes.delete(lane);
  }

  private of(lane: object): LaneCounts {
    const state = this.lanes.getOrInsertComputed(lane, () => ({
      counts: new Map(),
      recent: [new Set(), new Set()],
      pages: 0,
    }));
    return state;
  }
}

import type { HotKey, TrafficSample } from "@/lib/api/traffic";
import type { Classifier } from "@/lib/keyspace/classifier";
import { MAX_HOT_KEYS } from "../hot-keys/board";
import { describeKey, hotKey } from "../hot-keys/describe";
import type { Tick } from "../rollups";
import { addTally, emptyTally, FOLDED, idOf, TOTAL_ID, type Tally } from "../tally";
import type { NodeSample } from "./node-sample";
import type { NamespaceCounts } from "./observations";

/** More names than this that were seen only once or twice are taken for ids, and share one row. */
const MAX_GLIMPSED = 100;

export function hotKeysOf(nodes: readonly NodeSample[], classifier: Classifier): HotKey[] {
  return nodes.flatMap((sample) => {
    const perSecond = (sample.scale * 1000) / sample.ms;
    return sample.observations.top("commands").map(({ db, key, commands, wholeReads, sent, bytes }) =>
      hotKey(classifier, "sample", db, key, {
        node: sample.node.address,
        opsPerSec: commands * perSecond,
        share: Math.min(1, commands / sample.observations.commands),
        bytes,
        bytesPerSec: (wholeReads * (bytes ?? 0) + sent) * perSecond || null,
      }),
    );
  });
}

const isGlimpsed = ({ reads, writes }: NamespaceCounts): boolean => reads + writes <= 2;

/** Each namespace over all nodes, scaled up to all that they were sent in `ms`. */
function namespacesOf(nodes: readonly NodeSample[], ms: number): TrafficSample["namespaces"] {
  const sums = new Map<string, TrafficSample["namespaces"][number] & { judged: number }>();
  for (const sample of nodes) {
    const scale = (sample.scale * ms) / sample.ms;
    const seen = [...sample.observations.namespaces.values()];
    const folding = seen.filter(isGlimpsed).length > MAX_GLIMPSED;
    for (const counts of seen) {
      const { db, reads, writes, examined, missed, followed, unfilled } = counts;
      const name = folding && isGlimpsed(counts) ? FOLDED : counts.name;
      const zeros = { reads: 0, writes: 0, misses: 0, unfilledMisses: 0, examined: 0, judged: 0 };
      const sum = sums.get(idOf({ name, db })) ?? { name, db, ...zeros };
      sums.set(idOf(sum), sum);
      const misses = examined === 0 ? 0 : (reads * scale * missed) / examined;
      sum.reads += reads * scale;
      sum.writes += writes * scale;
      sum.judged += examined === 0 ? 0 : reads * scale;
      sum.misses += misses;
      sum.unfilledMisses += followed === 0 ? 0 : (misses * unfilled) / followed;
      sum.examined += examined;
    }
  }
  return [...sums.values()]
    .filter(({ reads, writes }) => reads + writes > 0)
    .map(({ judged, ...sum }) => {
      // Reads on a node that judged none are taken to fare as the others did.
      const spread = judged === 0 ? 0 : sum.reads / judged;
      return { ...sum, misses: Math.min(sum.reads, sum.misses * spread), unfilledMisses: sum.unfilledMisses * spread };
    })
    .sort((a, b) => b.reads - a.reads);
}

/** Puts the nodes' observations together. */
export function summarize(nodes: readonly NodeSample[], classifier: Classifier, notes: string[]): TrafficSample {
  const ms = Math.max(...nodes.map((sample) => sample.ms));
  const commands = nodes.reduce((sum, { observations }) => sum + observations.commands, 0);
  const sent = nodes.reduce((sum, { observations, scale }) => sum + observations.commands * scale, 0);
  return {
    at: Date.now(),
    ms: Math.round(ms),
    commands,
    coverage: sent === 0 ? 1 : commands / sent,
    namespaces: namespacesOf(nodes, ms),
    crowdedKeys: nodes
      .flatMap((sample) => sample.observations.top("mostFills"))
      .sort((a, b) => b.mostFills - a.mostFills)
      .slice(0, MAX_HOT_KEYS)
      .map(({ db, key, mostFills }) => ({ ...describeKey(classifier, db, key), db, fills: mostFills })),
    notes: [...notes, ...nodes.flatMap((sample) => sample.notes)],
  };
}

/** A sample as history holds it. Reads that could not be judged are neither hits nor misses, and stay out. */
export function tickOf({ at, ms, namespaces }: TrafficSample): Tick {
  const total = { ...emptyTally(), ms };
  const tallies = new Map<string, Tally>([[TOTAL_ID, total]]);
  for (const { name, db, reads, writes, misses, examined } of namespaces) {
    if (reads > 0 && examined === 0) continue;
    const tally = {
      ...emptyTally(name, db),
      hit: Math.round(reads - misses),
      miss: Math.round(misses),
      write: Math.round(writes),
      examined,
    };
    tallies.set(idOf(tally), tally);
    addTally(total, tally);
  }
  return { at, ms, tallies };
}

import { formatRate } from "@/lib/format/numbers";
import type { Sample } from "@/lib/metrics/sample";
import type { Lacking, Observed } from "../observed";
import { easing, lackOf, type Item, type Open } from "../rule";
import { countsSince, missesOf } from "./counters";
import { heldLevel, levelOf, median, NEEDS_HISTORY, rateOf, splitHistory, sumOf } from "./levels";

/** A ratio of fewer reads than these is chance: for the present or the past as a whole, and for a step of the past. */
const LEAST_READS = { whole: 200, step: 50 };
const WINDOWS_MS = [10_000, 60_000];

const readsIn = (samples: readonly Sample[]): number => sumOf(samples, "hits") + sumOf(samples, "misses");

export function missRatioLevel(samples: readonly Sample[]): number | null {
  if (readsIn(samples) < LEAST_READS.whole) return null;
  const ratios: number[] = [];
  let [misses, reads] = [0, 0];
  for (const sample of samples) {
    misses += sample.misses ?? 0;
    reads += (sample.misses ?? 0) + (sample.hits ?? 0);
    if (reads < LEAST_READS.step) continue;
    ratios.push(misses / reads);
    misses = reads = 0;
  }
  return median(ratios);
}

/** Misses a second that a Bloom filter answered. Redis counts them, and the origin never hears of them. */
export function filteredRate({ counters, now }: Observed): number {
  return counters.reduce((sum, namespace) => sum + countsSince(namespace, now - 10_000).filtered, 0) / 10;
}

export interface Culprit {
  name: string;
  db: number | null;
  /** How many more misses a second it has than in the minutes before. */
  extra: number;
}

/** The counted namespaces that account for a tenth or more of a rise in the target's misses a second, worst first. */
export function culpritsOf(
  { counters, now, startedAt }: Observed,
  targetRise: number,
  since = now - 10_000,
): Culprit[] {
  const secondsBefore = Math.max(1, (since - Math.max(startedAt, now - 300_000)) / 1000);
  const risen = counters.map((namespace) => {
    const [all, last] = [missesOf(countsSince(namespace, 0)), missesOf(countsSince(namespace, since))];
    const extra = last / ((now - since) / 1000) - (all - last) / secondsBefore;
    return { name: namespace.name, db: namespace.db, extra };
  });
  const rise = risen.reduce((sum, { extra }) => sum + Math.max(0, extra), 0);
  return risen.filter(({ extra }) => extra > Math.max(rise, targetRise) / 10).sort((a, b) => b.extra - a.extra);
}

export function culpritItems(culprits: readonly Culprit[]): Item[] {
  return culprits.map(({ name, db, extra }) => ({
    name,
    value: `+${formatRate(extra)}`,
    link: { to: "namespace", name, db },
  }));
}

/** Whether a namespace, or any if none is named, had been invalidated shortly before `at`. */
export function wasInvalidated({ warmUps }: Observed, at: number, namespace?: string): boolean {
  return warmUps.some(
    ({ from, until, covers }) => from <= at && at <= until && (namespace === undefined || covers(namespace)),
  );
}

/** When a flush or a restart emptied a primary shortly before `at`, or a full one last refused to be filled. */
export function emptiedBefore({ events, nodes, thresholds, total }: Observed, at: number): number | undefined {
  const isRecent = (t: number): boolean => t <= at && at - t < thresholds.warmUpSeconds * 1000;
  const isReplica = (address: string | null): boolean =>
    nodes.some((node) => node.address === address && node.role === "replica");
  const emptied = events.find(
    (event) => (event.kind === "flush" || event.kind === "restart") && isRecent(event.at) && !isReplica(event.subject),
  );
  return total.tens.findLast(({ t, oomErrors }) => oomErrors && isRecent(t))?.t ?? emptied?.at;
}

/** Whether a rise in misses is the expected cost of a cache that was emptied on purpose, or is reported as emptied. */
export function isWarmingUp(seen: Observed, [worst]: readonly Culprit[]): boolean {
  return emptiedBefore(seen, seen.now) !== undefined || wasInvalidated(seen, seen.now, worst?.name);
}

export interface MissRise {
  ratio: number;
  level: number;
  missesPerSec: number;
  culprits: Culprit[];
  before: Sample[];
  last: Sample[];
}

/** The target's miss ratio, if it has doubled and risen ten points. */
export function missRise(seen: Observed, open: ReturnType<Open>): MissRise | Lacking | null {
  const { total, now, thresholds } = seen;
  const lack = lackOf(seen.nodes, "keyspace_hits", "keyspace_misses");
  if (lack) return lack;
  if (!open && !total.seconds.slice(-10).some(({ misses }) => misses)) return null;
  let split = null;
  for (const ms of WINDOWS_MS)
    if (!split || readsIn(split.last) < LEAST_READS.whole) split = splitHistory(total, now, ms);
  if (!split) return NEEDS_HISTORY;
  const { before, last } = split;
  const level = heldLevel(open, now) ?? missRatioLevel(before);
  if (level === null) return { lacks: `${LEAST_READS.whole} earlier reads to compare with` };
  if (readsIn(last) < LEAST_READS.whole) return null;

  const { hitRateDropFactor, hitRateDropShare } = thresholds;
  const line = level + Math.max(level * (hitRateDropFactor - 1), hitRateDropShare) * easing(open);
  if (sumOf(last, "misses") / readsIn(last) < line) return null;
  const missesPerSec = Math.max(0, rateOf(last, "misses") - filteredRate(seen));
  const ratio = missesPerSec / (missesPerSec + rateOf(last, "hits") || 1);
  // The ratio also rises when hits move to process memory, which costs the origin nothing.
  const missesLevel = levelOf(before, "misses");
  if (ratio < line || (!open && missesPerSec < 1.2 * missesLevel)) return null;

  const since = open && Math.max(open.openedAt - 5000, now - 120_000);
  const culprits = culpritsOf(seen, missesPerSec - missesLevel, since);
  return isWarmingUp(seen, culprits) ? null : { ratio, level, missesPerSec, culprits, before, last };
}

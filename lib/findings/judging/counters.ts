import type { FindingChart } from "@/lib/api/findings";
import type { CountedNamespace, Counts, Lacking, Observed } from "../observed";

/** A namespace that has counted nothing for this long has no trouble left to show. */
const SILENT_AFTER_MS = 120_000;
const MAX_POINTS = 90;
/** Enough for a load to have been counted after its miss. */
const RECENT_TICKS = 10;
/** Readings come a little early or late, which must not add one to a window. */
const SLACK_MS = 500;

const none = (): Counts => ({ hit: 0, miss: 0, load: 0, absent: 0, duplicate: 0, filtered: 0 });

function add(sum: Counts, tick: Counts): Counts {
  sum.hit += tick.hit;
  sum.miss += tick.miss;
  sum.load += tick.load;
  sum.absent += tick.absent;
  sum.duplicate += tick.duplicate;
  sum.filtered += tick.filtered;
  return sum;
}

/** Misses that cost the origin something. */
export const missesOf = ({ miss, filtered }: Counts): number => Math.max(0, miss - filtered);
export const readsOf = (counts: Counts): number => counts.hit + missesOf(counts);
/** An application may count empty or duplicate loads without counting loads. */
export const loadsOf = (counts: Counts): number =>
  Math.max(counts.load || missesOf(counts), counts.absent, counts.duplicate);

export function activeNamespaces({ counters, now }: Observed): CountedNamespace[] {
  return counters.filter(({ ticks }) => now - (ticks.at(-1)?.at ?? 0) < SILENT_AFTER_MS);
}

export function countsSince({ ticks }: CountedNamespace, from: number): Counts {
  return ticks
    .slice(ticks.findLastIndex(({ at }) => at <= from) + 1)
    .reduce((sum, { counts }) => add(sum, counts), none());
}

/** What is lacking to judge namespaces. With `counter`, hits and misses are not enough: it takes counted loads. */
export function lackOfTraffic({ counters, sample }: Observed, counter?: "absent" | "duplicate"): Lacking | undefined {
  if (sample) return undefined;
  if (counters.length === 0) return { lacks: "counters from the application, or a traffic sample", closes: true };
  const has = (field: keyof Counts): boolean =>
    counters.some(({ ticks }) => ticks.slice(-RECENT_TICKS).some(({ counts }) => counts[field] > 0));
  if (!counter || !has("miss") || has("load") || has("filtered") || has(counter)) return undefined;
  return { lacks: `the load and ${counter} counters from the application, or a traffic sample`, closes: true };
}

/**
 * The last `ms` of a namespace's traffic, reaching further back until that is `enough` or there is no more. It ends at
 * the last traffic and not at the present, so that a pause changes no verdict.
 */
export function newest(
  { ticks }: CountedNamespace,
  ms: number,
  enough: (counts: Counts) => boolean = () => true,
): Counts & { ms: number } {
  const sum = none();
  const end = ticks.at(-1)?.at ?? 0;
  let start = end;
  for (let index = ticks.length - 1; index >= 0; index--) {
    const tick = ticks[index];
    if (!tick || (end - tick.at >= ms - SLACK_MS && enough(sum))) break;
    add(sum, tick.counts);
    start = tick.at;
  }
  return { ...sum, ms: Math.max(ms, end - start) };
}

/** A namespace's last minutes, as the chart of a finding. */
export function countsChart(
  { ticks }: CountedNamespace,
  label: string,
  unit: "rate" | "fraction",
  value: (counts: Counts) => number,
): FindingChart {
  const points = ticks.slice(-MAX_POINTS).map(({ at, ms, counts }) => {
    const scale = unit === "rate" ? 1000 / Math.max(ms, 1000) : 1;
    return { t: at, value: Math.round(value(counts) * scale * 1000) / 1000 };
  });
  return { of: "points", label, unit, points };
}

import { formatCount, formatPercent } from "@/lib/format/numbers";
import { activeNamespaces, countsChart, lackOfTraffic, newest, readsOf } from "../judging/counters";
import { aboutNamespace } from "../judging/evidence";
import { emptiedBefore, wasInvalidated } from "../judging/misses";
import { judgedInSample } from "../judging/sample";
import type { CountedNamespace, Observed } from "../observed";
import type { Failure, Open, Rule } from "../rule";

/** An open finding closes this far above the threshold. */
const MARGIN = 0.03;
const NOT_WORTH_CACHING = 0.5;

function failure(name: string, db: number | null, hits: number, reads: number, source: string): Failure {
  return {
    severity: "warning",
    ...aboutNamespace(name, db),
    size: 1 - hits / reads,
    title: `${name} hits on only ${formatPercent(hits / reads, 0)} of its reads.`,
    facts: { "Hit rate": formatPercent(hits / reads), Reads: formatCount(reads), Source: source },
    advice:
      "Make the keys coarser, by leaving out whatever does not change the value, or lengthen the TTL." +
      (hits / reads < NOT_WORTH_CACHING ? " Under 50%, consider not caching it at all." : ""),
  };
}

function counted(seen: Observed, namespace: CountedNamespace, open: Open): Failure[] {
  const { name, db, ticks } = namespace;
  const { lowHitRateReads, lowHitRateShare } = seen.thresholds;
  const line = lowHitRateShare + (open(name) ? MARGIN : 0);
  // The last seconds tell a cache that is filling, or has been mended, from one that stays cold.
  const last = newest(namespace, 15_000, (sum) => readsOf(sum) >= lowHitRateReads / 5);
  if (last.hit >= readsOf(last) * line) return [];
  const counts = newest(namespace, 60_000, (sum) => readsOf(sum) >= lowHitRateReads);
  const reads = readsOf(counts);
  if (reads < (open(name) ? 1 : lowHitRateReads) || counts.hit >= reads * line) return [];
  if ((ticks[0]?.at ?? 0) < (emptiedBefore(seen, seen.now) ?? 0) || wasInvalidated(seen, seen.now, name)) return [];
  const chart = countsChart(namespace, "Hit rate", "fraction", (each) => each.hit / (readsOf(each) || 1));
  return [{ ...failure(name, db, counts.hit, reads, "The application's counters"), chart }];
}

function sampled(seen: Observed): Failure[] {
  const { sample, thresholds } = seen;
  if (!sample || emptiedBefore(seen, sample.at) !== undefined) return [];
  return judgedInSample(seen)
    .filter(
      ({ reads, misses }) => reads >= thresholds.lowHitRateReads && reads - misses < reads * thresholds.lowHitRateShare,
    )
    .filter(({ name }) => !wasInvalidated(seen, sample.at, name))
    .map(({ name, db, reads, misses }) => failure(name, db, reads - misses, reads, "A traffic sample"));
}

export const lowHitRate: Rule = {
  kind: "low-hit-rate",
  name: "Low hit rate",
  // Time for a cause, or word of an invalidation, to arrive first.
  openAfterMs: 2000,
  input: ({ counters }) => counters,
  check(seen, open) {
    const lack = lackOfTraffic(seen);
    if (lack) return lack;
    const active = activeNamespaces(seen);
    return [
      ...active.flatMap((namespace) => counted(seen, namespace, open)),
      ...sampled(seen).filter(({ subject }) => !active.some(({ name }) => name === subject)),
    ];
  },
};

import { formatCount, formatRate } from "@/lib/format/numbers";
import type { Sample } from "@/lib/metrics/sample";
import { cliffsIn } from "../judging/cliffs";
import { clientOptions } from "../judging/evidence";
import { heldLevel, levelOf, NEEDS_HISTORY, rateOf, secondsSince, splitHistory, sumOf } from "../judging/levels";
import { culpritItems, culpritsOf, filteredRate, isWarmingUp, missRatioLevel } from "../judging/misses";
import { isLacking, type Cliff, type Observed } from "../observed";
import { easing, lackOf, type Rule } from "../rule";

/** Misses follow the expiries for as long as it takes to read those keys again. */
const AFTERMATH_MS = 30_000;
/** Where there were no reads to compare with, misses this common are more than new traffic. */
const COLD_MISS_RATIO = 0.2;

/** The server lets about a tenth of its expiring keys lie overdue before it works to remove them. */
const OVERDUE_SHARE = 0.15;

/** The run of `length` samples with the most of something. */
function worstRun(samples: Sample[], length: number, field: "misses" | "expired"): Sample[] {
  const runs = samples.map((_, end) => samples.slice(Math.max(0, end + 1 - length), end + 1));
  return runs.slice(Math.min(length, runs.length) - 1).sort((a, b) => sumOf(b, field) - sumOf(a, field))[0] ?? [];
}

/** The most keys that expired in 10 s, less any that a scan of ours may only have found overdue. */
function expiredTogether({ wasScanning }: Observed, samples: Sample[]): number {
  const run = worstRun(samples, 10, "expired");
  const scanned = sumOf(
    run.filter(({ t }) => wasScanning(t)),
    "expired",
  );
  const expiring = Math.max(0, ...samples.map(({ expiringKeys }) => expiringKeys ?? 0));
  return sumOf(run, "expired") - Math.min(scanned, expiring * OVERDUE_SHARE);
}

function cliffNow({ census, pastCliffs, thresholds, now }: Observed): Cliff | undefined {
  const cliffs = [...pastCliffs, ...(isLacking(census) ? [] : cliffsIn(census, thresholds))];
  return cliffs.findLast(({ at }) => at - 1000 <= now && now < at + AFTERMATH_MS);
}

export const avalanche: Rule = {
  kind: "avalanche",
  name: "Avalanche",
  closeAfterMs: 20_000,
  check(seen, open) {
    const lack = lackOf(seen.nodes, "keyspace_hits", "keyspace_misses", "expired_keys");
    if (lack) return lack;
    const { total, now, thresholds } = seen;
    const finding = open("");
    const least = thresholds.avalancheMissesPerSec * easing(finding);
    if (!total.seconds.slice(-10).some(({ peakMisses }) => (peakMisses ?? 0) >= least)) return [];
    const split = splitHistory(total, now, 10_000);
    if (!split) return NEEDS_HISTORY;
    const worst = worstRun(split.last, 3, "misses");
    const cliff = cliffNow(seen);
    // An earlier incident can raise the level enough to hide this one. Of a cliff, we know when it was still calm.
    const calm = total.seconds.filter(({ t, ms }) => cliff && ms && t < cliff.at && t >= cliff.at - 10_000);
    const before = calm.length >= 5 && levelOf(calm, "misses") < levelOf(split.before, "misses") ? calm : split.before;
    const level = heldLevel(finding, now) ?? levelOf(before, "misses");
    const line = Math.max(least, level * thresholds.avalancheFactor * easing(finding));
    const misses = rateOf(worst, "misses");
    if (misses < line || misses - filteredRate(seen) < line) return [];
    // Five times the traffic brings five times the misses, at the same hit rate.
    const usualRatio = missRatioLevel(before);
    const ratio = misses / (misses + rateOf(worst, "hits"));
    if (!finding && ratio < (usualRatio === null ? COLD_MISS_RATIO : Math.min(0.9, 1.5 * usualRatio))) return [];

    const aftermath = secondsSince(total, now - AFTERMATH_MS);
    const expired = expiredTogether(seen, aftermath);
    const culprits = culpritsOf(seen, misses - level);
    if (!cliff && (expired < thresholds.avalancheExpiredKeys || isWarmingUp(seen, culprits))) return [];

    const namespace = cliff?.row ?? culprits[0];
    const peak = Math.max(misses, rateOf(worstRun(aftermath, 3, "misses"), "misses"));
    const keys = namespace ? `Keys of ${namespace.name}` : "Many keys";
    return [
      {
        severity: "critical",
        subject: namespace?.name ?? seen.name,
        identity: "",
        level,
        hides: ["hit-rate-drop", "low-hit-rate"],
        size: peak,
        title: `${keys} expired together, and misses jumped from ${formatRate(level)} to ${formatRate(peak)}.`,
        facts: {
          "Misses at the peak": formatRate(peak),
          "Recent level": formatRate(level),
          "Expired in 10 s": expired > 0 ? formatCount(expired) : null,
        },
        lists: { "More misses in": culpritItems(culprits) },
        chart: { of: "metric", metric: "missesPerSec" },
        links: [namespace ? { to: "namespace", name: namespace.name, db: namespace.db } : { to: "keys" }],
        advice:
          "Limit the loads that run at once, so that the origin survives. Add jitter to the TTL, or the refilled keys will expire together again.",
        snippets: [
          clientOptions(namespace?.name ?? "detail", ["jitter: 0.1", "maxLoads: 20"], "await entries.warm(ids, load);"),
        ],
      },
    ];
  },
};

import { formatCount, formatRate } from "@/lib/format/numbers";
import { formatDateTime } from "@/lib/format/time";
import { CLIFF_MS, cliffsIn, type ForecastCliff } from "../judging/cliffs";
import { clientOptions } from "../judging/evidence";
import { clearedSince } from "../observed";
import { censusRule, type Failure } from "../rule";

const CHART_AHEAD_MS = 10 * 60_000;
/** The shortest of these windows that leaves no new cliff. */
const SPREAD = { seconds: [300, 900, 3600], keysPerSec: 100 };

function failure({ row, at, keys, usualPerSec }: ForecastCliff): Failure {
  const { name, db } = row;
  const count = row.probedKeys < row.keys ? `~${formatCount(Number(keys.toPrecision(2)))}` : formatCount(keys);
  const seconds = SPREAD.seconds.find((window) => keys / window <= SPREAD.keysPerSec) ?? Math.max(...SPREAD.seconds);
  const bins = row.expiry.filter((bin) => bin.at < at + CHART_AHEAD_MS).slice(-90);
  return {
    severity: "warning",
    subject: name,
    db,
    title: `${count} keys of ${name} will expire together at ${formatDateTime(at, "utc")}.`,
    moment: { label: "Due", at },
    facts: { "Keys within 5 s": count, "Its usual rate of expiry": formatRate(usualPerSec) },
    chart: {
      of: "points",
      label: "Keys due",
      unit: "keys",
      points: bins.map((bin) => ({ t: bin.peakAt, value: bin.keys })),
    },
    links: [{ to: "namespace", name, db }],
    advice: "Spread these TTLs now, and add jitter where the keys are written so that it does not come back.",
    snippets: [clientOptions(name, ["jitter: 0.1"])],
    // The census places a key within a second.
    actions:
      row.content === "cache"
        ? [{ do: "spread-ttls", namespace: name, db, from: at - 1000, to: at + CLIFF_MS + 1000, seconds }]
        : [],
  };
}

export const expiryCliff = censusRule({
  kind: "expiry-cliff",
  name: "Expiry cliff",
  check(census, seen) {
    const { thresholds, now } = seen;
    if (census.probesMissing) return { lacks: `the TTLs of keys. ${census.probesMissing}` };
    // A part of the keys says little about the rate around a peak.
    if (!census.complete) return [];
    const isSpread = ({ row, at }: ForecastCliff): boolean =>
      clearedSince(census, seen, row.db).some(
        ({ namespace, expiring }) => namespace === row.name && expiring && expiring.from <= at && at <= expiring.to,
      );
    const cliffs = cliffsIn(census, thresholds).filter((cliff) => cliff.at + CLIFF_MS > now && !isSpread(cliff));
    const ageSeconds = (now - (census.finishedAt ?? now)) / 1000;
    const outlived = census.namespaces.find(
      ({ keys, ttl }) => keys >= thresholds.expiryCliffKeys && (ttl?.maxSeconds ?? Infinity) < ageSeconds,
    );
    return cliffs.length === 0 && outlived
      ? { lacks: `a newer census: the TTLs of ${outlived.name} are shorter than this one's age`, closes: true }
      : cliffs.map(failure);
  },
});

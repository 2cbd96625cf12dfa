import { formatCount, formatPercent, formatRate } from "@/lib/format/numbers";
import { countsChart, countsSince, lackOfTraffic, loadsOf } from "../judging/counters";
import { aboutNamespace, clientOptions } from "../judging/evidence";
import type { CountedNamespace, Observed } from "../observed";
import { easing, type Failure, type Open, type Rule } from "../rule";

const WINDOW_SECONDS = 10;

function about(name: string, db: number | null): Omit<Failure, "severity" | "title" | "facts"> {
  return {
    ...aboutNamespace(name, db),
    hides: ["low-hit-rate", "hit-rate-drop"],
    advice:
      "Let one caller load under a lock that times out, and have the others look again when it is done. Serve the stale value meanwhile, if readers can live with it.",
    snippets: [clientOptions(name, ["lock: true", "staleSeconds: 60"])],
  };
}

function counted({ thresholds, now }: Observed, namespace: CountedNamespace, open: Open): Failure[] {
  const { name, db } = namespace;
  const ease = easing(open(name));
  const counts = countsSince(namespace, now - WINDOW_SECONDS * 1000);
  const { duplicate } = counts;
  const loads = loadsOf(counts);
  if (duplicate < Math.max(thresholds.stampedeLoads, loads * thresholds.stampedeShare) * ease) return [];
  const perSec = duplicate / WINDOW_SECONDS;
  return [
    {
      ...about(name, db),
      severity: perSec >= thresholds.stampedeCriticalPerSec ? "critical" : "warning",
      size: perSec,
      title: `${formatPercent(duplicate / loads, 0)} of the loads for ${name} repeat one that another caller is already making.`,
      facts: {
        "Duplicate loads": formatRate(perSec),
        "Of the loads in 10 s": `${formatCount(duplicate)} of ${formatCount(loads)}`,
      },
      chart: countsChart(namespace, "Duplicate loads", "rate", (each) => each.duplicate),
    },
  ];
}

function sampled({ sample, thresholds }: Observed): Failure[] {
  const pileUps = (sample?.crowdedKeys ?? []).filter(({ fills }) => fills >= thresholds.stampedeLoads);
  return pileUps.map(({ namespace, db, fills }) => ({
    ...about(namespace, db),
    severity: "warning",
    title: `In a traffic sample, one key of ${namespace} was filled ${formatCount(fills)} times at once.`,
    facts: { "Fills after one miss": formatCount(fills) },
    lists: {
      Keys: pileUps
        .filter((other) => other.namespace === namespace)
        .slice(0, 5)
        .map(({ key, ...other }) => ({
          name: key,
          value: `${formatCount(other.fills)} fills`,
          link: { to: "key", key, db: other.db },
        })),
    },
  }));
}

export const stampede: Rule = {
  kind: "stampede",
  name: "Stampede",
  // It comes in bursts, one at each expiry.
  closeAfterMs: 15_000,
  input: ({ counters }) => counters,
  check: (seen, open) =>
    lackOfTraffic(seen, "duplicate") ?? [
      ...seen.counters.flatMap((namespace) => counted(seen, namespace, open)),
      ...sampled(seen),
    ],
};

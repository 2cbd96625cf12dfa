import { formatCount, formatPercent, formatRate } from "@/lib/format/numbers";
import { activeNamespaces, countsChart, lackOfTraffic, loadsOf, newest } from "../judging/counters";
import { aboutNamespace, clientOptions } from "../judging/evidence";
import { judgedInSample } from "../judging/sample";
import type { CountedNamespace, Observed } from "../observed";
import { easing, type Failure, type Open, type Rule } from "../rule";

function about(name: string, db: number | null): Omit<Failure, "severity" | "title" | "facts"> {
  return {
    ...aboutNamespace(name, db),
    hides: ["low-hit-rate", "hit-rate-drop"],
    advice:
      "Cache “not found” for 30 to 60 s, and reject malformed ids early. If the ids never repeat, as with a crawler, put a Bloom filter of the valid ones in front.",
    snippets: [
      clientOptions(
        name,
        ["notFoundSeconds: 60", "bloom: { capacity: 1_000_000 }"],
        "await entries.bloom.fill(allIds);",
      ),
    ],
  };
}

function counted({ thresholds }: Observed, namespace: CountedNamespace, open: Open): Failure[] {
  const { name, db } = namespace;
  const ease = easing(open(name));
  const least = open(name) ? 1 : thresholds.penetrationLoads;
  const counts = newest(namespace, 10_000, (sum) => loadsOf(sum) >= thresholds.penetrationLoads);
  const loads = loadsOf(counts);
  if (loads < least || counts.absent < loads * thresholds.penetrationShare * ease) return [];
  // A remedy stops the loads themselves, so the last 500 would stay bad for minutes.
  const last = newest(namespace, 15_000);
  if (last.absent / last.ms < counts.absent / Math.max(counts.ms, last.ms) / 4) return [];

  const perSec = newest(namespace, 10_000).absent / 10;
  const share = formatPercent(counts.absent / loads, 0);
  return [
    {
      ...about(name, db),
      severity: perSec >= thresholds.penetrationCriticalPerSec ? "critical" : "warning",
      size: perSec,
      title: `${share} of the loads for ${name} find nothing, so the cache does not shield the origin from them.`,
      facts: {
        "Empty loads": formatRate(perSec),
        "Of the latest loads": `${formatCount(counts.absent)} of ${formatCount(loads)}`,
      },
      chart: countsChart(namespace, "Empty loads", "rate", ({ absent }) => absent),
    },
  ];
}

function sampled(seen: Observed): Failure[] {
  return judgedInSample(seen)
    .filter(({ reads, unfilledMisses }) => unfilledMisses >= reads * seen.thresholds.penetrationShare)
    .map(({ name, db, reads, unfilledMisses: unfilled }) => ({
      ...about(name, db),
      severity: "warning",
      title: `${formatPercent(unfilled / reads, 0)} of the sampled reads of ${name} miss and are never filled.`,
      facts: { "Sampled reads": formatCount(reads), "Missed and never filled": formatCount(unfilled) },
    }));
}

export const penetration: Rule = {
  kind: "penetration",
  name: "Cache penetration",
  input: ({ counters }) => counters,
  check(seen, open) {
    const lack = lackOfTraffic(seen, "absent");
    if (lack) return lack;
    const active = activeNamespaces(seen);
    // An application that counts its loads knows better than a sample.
    const exact = ({ subject }: Failure): boolean =>
      active.some(
        ({ name, ticks }) => name === subject && ticks.some(({ counts }) => counts.load + counts.filtered > 0),
      );
    return [...active.flatMap((each) => counted(seen, each, open)), ...sampled(seen).filter((each) => !exact(each))];
  },
};

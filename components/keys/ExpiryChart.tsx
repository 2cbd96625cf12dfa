"use client";

import { type ReactNode, useState } from "react";
import type { Point } from "@/components/charts/series";
import { TimeChart } from "@/components/charts/TimeChart";
import { useNow } from "@/components/data/useNow";
import { Tabs } from "@/components/ui/Tabs";
import type { ExpiryBin } from "@/lib/api/keyspace";
import { formatCompact, formatRate } from "@/lib/format/numbers";

const HOUR = 3600;
/** How far ahead each view looks, and the least width of its bars, in seconds. */
const VIEWS = {
  "10 min": { ahead: 600, step: 10 },
  "1 h": { ahead: HOUR, step: 30 },
  "6 h": { ahead: 6 * HOUR, step: 120 },
  "2 d": { ahead: 48 * HOUR, step: 1200 },
  "30 d": { ahead: 720 * HOUR, step: 6 * HOUR },
};
type View = keyof typeof VIEWS;
const NAMES = Object.keys(VIEWS) as View[];

/** The nearest view that holds most of the keys, and the busiest second. */
function fittingView(bins: readonly ExpiryBin[], now: number): View {
  const total = bins.reduce((sum, { keys }) => sum + keys, 0);
  const highest = Math.max(0, ...bins.map(({ peakKeys }) => peakKeys));
  const fits = (name: View): boolean => {
    const within = bins.filter(({ peakAt }) => peakAt < now + VIEWS[name].ahead * 1000);
    return (
      within.reduce((sum, { keys }) => sum + keys, 0) >= total / 2 &&
      (total === 0 || within.some(({ peakKeys }) => peakKeys * 2 >= highest))
    );
  };
  return NAMES.find(fits) ?? "30 d";
}

function pointsOf(
  bins: readonly ExpiryBin[],
  now: number,
  view: View,
): { mean: Point[]; busiest: Point[]; keys: number } {
  const end = now + VIEWS[view].ahead * 1000;
  const within = bins.filter(({ at }) => at < end);
  const step = Math.max(VIEWS[view].step, ...within.map(({ seconds }) => seconds)) * 1000;
  const first = Math.floor(now / step) * step;
  const bars = Array.from({ length: Math.ceil((end - first) / step) }, (_, index) => ({
    t: first + index * step,
    keys: 0,
    peak: 0,
  }));
  // The versions of a namespace have bins of their own, which may peak in the same second.
  const bySecond = new Map<number, number>();
  for (const { at, keys, peakAt, peakKeys } of within) {
    const bar = bars[Math.floor((at - first) / step)];
    const peak = (bySecond.get(peakAt) ?? 0) + peakKeys;
    bySecond.set(peakAt, peak);
    if (bar) Object.assign(bar, { keys: bar.keys + keys, peak: Math.max(bar.peak, peak) });
  }
  return {
    mean: bars.map(({ t, keys }) => ({ t: t + step / 2, value: keys / (step / 1000) || null })),
    busiest: bars.map(({ t, peak }) => ({ t, value: peak || null })),
    keys: bars.reduce((sum, { keys }) => sum + keys, 0),
  };
}

/** When keys will expire. A cliff would vanish in a bar's mean, so each bar's busiest second stands behind it. */
export function ExpiryChart({ bins }: { bins: readonly ExpiryBin[] }): ReactNode {
  const now = useNow(10_000);
  const [chosen, choose] = useState<View>();
  const coming = bins.filter(({ at, seconds }) => at + seconds * 1000 > now);
  const view = chosen ?? fittingView(coming, now);
  const { mean, busiest, keys } = pointsOf(coming, now, view);
  return (
    <div className="space-y-2">
      <div className="flex flex-wrap items-center justify-between gap-2">
        <span className="text-muted tabular-nums">
          {keys > 0 ? `~${formatCompact(keys)}` : "No"} keys due in the next {view}
        </span>
        <Tabs
          label="How far ahead"
          value={view}
          onChange={choose}
          options={NAMES.map((value) => ({ value, label: value }))}
        />
      </div>
      <TimeChart
        label="Keys expiring each second"
        series={[
          {
            label: "Busiest second",
            points: busiest,
            kind: "bar",
            color: "color-mix(in srgb, var(--color-series-6) 55%, transparent)",
          },
          {
            label: "Mean",
            points: mean.map(({ t, value }) => ({ t, value: value ?? (keys > 0 ? 0 : null) })),
            kind: "area",
            color: "var(--color-series-1)",
          },
        ]}
        span={{ from: busiest[0]?.t ?? now, to: now + VIEWS[view].ahead * 1000 }}
        format={formatRate}
        empty="Nothing expires in this time"
        onZoom={null}
      />
    </div>
  );
}

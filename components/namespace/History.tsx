"use client";

import type { ReactNode } from "react";
import { Legend } from "@/components/charts/Legend";
import { useMarks } from "@/components/charts/MetricChart";
import { type Series, seriesColor } from "@/components/charts/series";
import { TimeChart, type TimeChartProps } from "@/components/charts/TimeChart";
import { shifted, useEarlierReply } from "@/components/charts/useEarlier";
import { useRangeApi } from "@/components/data/useApi";
import { useNow } from "@/components/data/useNow";
import { useRange } from "@/components/data/useRange";
import { Panel } from "@/components/ui/Panel";
import { formatBytes, formatCompact, formatPercent, formatRate } from "@/lib/format/numbers";

interface Subject {
  name: string;
  db: number | undefined;
}

function ChartPanel({ hint, ...chart }: TimeChartProps & { hint?: ReactNode }): ReactNode {
  return (
    <Panel title={chart.label} hint={hint} actions={<Legend items={chart.series} />}>
      <TimeChart marks={useMarks()} legend={false} {...chart} />
    </Panel>
  );
}

export function TrafficHistory(query: Subject): ReactNode {
  const route = "GET /targets/:target/traffic-series";
  const { data, error } = useRangeApi(route, { query });
  const { earlier, reply: before } = useEarlierReply(route, { query });

  const line = (label: string, metric: "hitRate" | "readsPerSec" | "missesPerSec"): Series => ({
    label,
    points: data?.[metric] ?? [],
    earlier: shifted(before?.[metric], earlier),
  });
  const shared = {
    span: data,
    hint: data?.source === "sampled" && "Estimated from traffic samples",
    empty: data ? "No reads in this range" : (error?.message ?? null),
  };
  return (
    <>
      <ChartPanel label="Hit rate" format={formatPercent} max={1} series={[line("Hit rate", "hitRate")]} {...shared} />
      <ChartPanel
        label="Reads and misses"
        format={formatRate}
        series={[line("Reads", "readsPerSec"), { ...line("Misses", "missesPerSec"), color: seriesColor(2) }]}
        {...shared}
      />
    </>
  );
}

export function SizeHistory(query: Subject): ReactNode {
  const { data, error } = useRangeApi("GET /targets/:target/keyspace/history", { query, every: 5000 });
  const span = useRange().spanAt(useNow(5000));
  const points = (part: "keys" | "bytes"): Series["points"] =>
    data?.points.map((point) => ({ t: point.t, value: point[part] })) ?? [];
  const shared = {
    span,
    hint: "At each census",
    height: 128,
    empty: data ? "Not among the 100 largest at any census in this range" : (error?.message ?? null),
  };
  return (
    <>
      <ChartPanel
        label="Memory"
        format={formatBytes}
        series={[{ label: "Memory", kind: "steps", points: points("bytes") }]}
        {...shared}
      />
      <ChartPanel
        label="Keys"
        format={formatCompact}
        series={[{ label: "Keys", kind: "steps", points: points("keys") }]}
        {...shared}
      />
    </>
  );
}

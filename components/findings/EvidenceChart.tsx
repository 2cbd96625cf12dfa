"use client";

import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { Point, Span } from "@/components/charts/series";
import { TimeChart } from "@/components/charts/TimeChart";
import { readOptions } from "@/components/data/useApi";
import type { Finding, FindingChart } from "@/lib/api/findings";
import type { Metric } from "@/lib/api/metrics";
import { formatBytes, formatCompact, formatPercent, formatRate } from "@/lib/format/numbers";
import { formatDuration } from "@/lib/format/time";
import { SEVERITY_TONE } from "./SeverityBadge";
import { useFindingRange } from "./useFindingRange";

type Format = (value: number) => string;

const UNITS = { rate: formatRate, fraction: formatPercent, keys: formatCompact };

const METRICS: Partial<Record<Metric, [label: string, format: Format]>> = {
  hitRate: ["Hit rate", formatPercent],
  opsPerSec: ["Commands", formatRate],
  readsPerSec: ["Reads", formatRate],
  missesPerSec: ["Misses", formatRate],
  evictionsPerSec: ["Evictions", formatRate],
  cpu: ["CPU", formatPercent],
  latencyMs: ["PING round trip", formatDuration],
  usedMemoryBytes: ["Used memory", formatBytes],
  rssBytes: ["Resident memory", formatBytes],
  fragmentationBytes: ["Fragmentation", formatBytes],
  keys: ["Keys", formatCompact],
  clients: ["Connections", formatCompact],
  replicationLagMs: ["Replication lag", formatDuration],
};

interface DrawnProps {
  finding: Finding;
  label: string;
  format: Format;
  points: readonly Point[];
  span?: Span | undefined;
  kind?: "bar" | undefined;
}

function Drawn({
  finding: { openedAt, closedAt, severity },
  label,
  format,
  points,
  span,
  kind,
}: DrawnProps): ReactNode {
  const opened = { t: openedAt, label: "The finding opened", tone: SEVERITY_TONE[severity] };
  return (
    <div>
      <h4 className="text-xs text-muted">{label}</h4>
      <TimeChart
        label={label}
        series={[{ label, points, kind }]}
        format={format}
        span={span}
        marks={closedAt === null ? [opened] : [opened, { t: closedAt, label: "It closed", tone: "good" }]}
        max={format === formatPercent ? 1 : 0}
        height={120}
        legend={false}
        empty={span ? undefined : null}
      />
    </div>
  );
}

function MetricEvidence({
  finding,
  metric,
  node,
}: {
  finding: Finding;
  metric: Metric;
  node?: string | undefined;
}): ReactNode {
  const read = { query: { metric, node }, every: finding.closedAt === null && 3000 };
  const { data } = useQuery(readOptions("GET /targets/:target/series", finding.target, read, useFindingRange(finding)));
  const [label, format] = METRICS[metric] ?? [metric, formatCompact];
  return <Drawn finding={finding} label={label} format={format} points={data?.points ?? []} span={data} />;
}

export function EvidenceChart({ chart, finding }: { chart: FindingChart; finding: Finding }): ReactNode {
  if (chart.of === "metric") return <MetricEvidence finding={finding} metric={chart.metric} node={chart.node} />;
  const { label, unit, points } = chart;
  const times = [finding.openedAt, ...points.map(({ t }) => t)];
  const [from, to] = [Math.min(...times), Math.max(...times)];
  const span = unit === "keys" ? { from, to: to + (to - from) / 5 + 5000 } : { from: Math.min(from, to - 60_000), to };
  return (
    <Drawn
      finding={finding}
      label={label}
      format={UNITS[unit]}
      points={points}
      span={span}
      kind={unit === "keys" ? "bar" : undefined}
    />
  );
}

"use client";

import type { ReactNode } from "react";
import { MetricPanel } from "@/components/charts/MetricPanel";
import { seriesColor } from "@/components/charts/series";
import { earlierOf } from "@/components/charts/useEarlier";
import { useRangeApi } from "@/components/data/useApi";
import { type Range, useRange } from "@/components/data/useRange";
import { FindingsPanel } from "@/components/findings/FindingsPanel";
import { ReportButton } from "@/components/insight/ReportButton";
import { WhatChanged } from "@/components/insight/WhatChanged";
import { describeLimit, limitLine } from "@/components/memory/limit";
import { Notice } from "@/components/ui/Notice";
import { Page } from "@/components/ui/Page";
import { formatBytes, formatCompact, formatPercent, formatRate, plural } from "@/lib/format/numbers";
import { formatDuration } from "@/lib/format/time";
import type { Overview } from "@/lib/api/metrics";
import { Headline } from "./Headline";
import { MostMisses } from "./MostMisses";

function describe({ nodes, keys, previous }: Overview, range: Range): ReactNode {
  const before = previous.opsPerSec === null ? undefined : `the ${formatDuration(range.seconds * 1000)} before`;
  const against = earlierOf(range)?.phrase ?? before;
  const parts = [
    nodes[0]?.product,
    nodes.length > 1 && plural(nodes.length, "node"),
    keys !== null && `${formatCompact(keys)} ${keys === 1 ? "key" : "keys"}`,
  ];
  return (
    <>
      {parts.filter(Boolean).join(" · ")}
      {against && <span className="max-sm:hidden"> · Changes against {against}</span>}
    </>
  );
}

export function OverviewPage(): ReactNode {
  const range = useRange();
  const { data: overview } = useRangeApi("GET /targets/:target/overview");
  return (
    <Page title="Overview" description={overview && describe(overview, range)} actions={<ReportButton />}>
      {overview?.storeProblem && (
        <Notice tone="warn" title="History is not being saved">
          {overview.storeProblem}
        </Notice>
      )}
      <FindingsPanel />
      <Headline overview={overview} />
      <div className="grid gap-3 sm:gap-4 md:grid-cols-2 xl:grid-cols-4">
        <MetricPanel
          title="Hit rate"
          className="xl:col-span-2"
          format={formatPercent}
          max={1}
          empty={overview?.readsPerSec === 0 ? "No reads in this range" : undefined}
          lines={[{ metric: "hitRate", label: "Hit rate" }]}
        />
        <MetricPanel
          title="Traffic"
          className="xl:col-span-2"
          format={formatRate}
          lines={[
            { metric: "opsPerSec", label: "Commands" },
            { metric: "hitsPerSec", label: "Hits" },
            { metric: "missesPerSec", label: "Misses" },
          ]}
        />
        <MetricPanel
          title="Memory"
          height={128}
          hint={overview && describeLimit(overview)}
          format={formatBytes}
          limit={limitLine(overview)}
          lines={[{ metric: "usedMemoryBytes", label: "Used" }]}
        />
        <MetricPanel
          title="Latency"
          height={128}
          hint="PING round trip"
          format={formatDuration}
          lines={[{ metric: "latencyMs", label: "Latency" }]}
        />
        <MetricPanel
          title="CPU"
          height={128}
          hint="Main thread"
          format={formatPercent}
          lines={[{ metric: "cpu", label: "CPU" }]}
        />
        <MetricPanel
          title="Removals"
          height={128}
          format={formatRate}
          lines={[
            { metric: "expirationsPerSec", label: "Expired" },
            { metric: "evictionsPerSec", label: "Evicted", color: seriesColor(2) },
          ]}
        />
      </div>
      <WhatChanged />
      <MostMisses />
    </Page>
  );
}

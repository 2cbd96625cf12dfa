"use client";

import type { ReactNode } from "react";
import { Breakdown } from "@/components/charts/Bars";
import { MetricPanel } from "@/components/charts/MetricPanel";
import { seriesColor } from "@/components/charts/series";
import { useRangeApi } from "@/components/data/useApi";
import { Change } from "@/components/ui/Change";
import { Page } from "@/components/ui/Page";
import { Panel } from "@/components/ui/Panel";
import { Stat, StatRow } from "@/components/ui/Stat";
import { Empty, Loaded } from "@/components/ui/States";
import type { Overview } from "@/lib/api/metrics";
import { formatBytes, formatCompact, formatRate, formatSigned, UNKNOWN } from "@/lib/format/numbers";
import { formatDuration } from "@/lib/format/time";
import { CensusShares } from "./CensusShares";
import { describeLimit, fullness, limitLine } from "./limit";

/** Each part has one colour in every chart. Used and resident memory take the first two. */
const COLORS = { data: seriesColor(2), overhead: seriesColor(3), buffers: seriesColor(4), wasted: seriesColor(5) };

export function MemoryPage(): ReactNode {
  const overview = useRangeApi("GET /targets/:target/overview");
  return (
    <Page title="Memory">
      <MemoryStats overview={overview.data} />
      <div className="grid gap-3 sm:gap-4 xl:grid-cols-3">
        <MetricPanel
          title="Memory over time"
          className="xl:col-span-2"
          height={200}
          format={formatBytes}
          limit={limitLine(overview.data)}
          lines={[
            { metric: "usedMemoryBytes", label: "Used" },
            { metric: "rssBytes", label: "Resident (RSS)" },
            { metric: "datasetBytes", label: "Data", color: COLORS.data },
          ]}
        />
        <Panel title="Where it goes">
          <Loaded query={overview} height={200}>
            {(figures) => <Composition figures={figures} />}
          </Loaded>
        </Panel>
      </div>
      <div className="grid gap-3 sm:gap-4 md:grid-cols-2">
        <MetricPanel
          title="Evictions and expirations"
          format={formatRate}
          lines={[
            { metric: "expirationsPerSec", label: "Expired" },
            { metric: "evictionsPerSec", label: "Evicted", color: seriesColor(2) },
          ]}
        />
        <MetricPanel
          title="Fragmentation and client buffers"
          format={formatBytes}
          lines={[
            { metric: "fragmentationBytes", label: "Fragmentation", color: COLORS.wasted },
            { metric: "clientBufferBytes", label: "Client buffers", color: COLORS.buffers },
          ]}
        />
      </div>
      <CensusShares />
    </Page>
  );
}

function MemoryStats({ overview }: { overview: Overview | undefined }): ReactNode {
  const policies = new Set(overview?.nodes.flatMap((node) => (node.role === "primary" && node.evictionPolicy) || []));
  const grown =
    overview?.usedMemoryBytes != null && overview.previous.usedMemoryBytes !== null
      ? overview.usedMemoryBytes - overview.previous.usedMemoryBytes
      : null;
  return (
    <StatRow>
      <Stat
        label="Used"
        value={formatBytes(overview?.usedMemoryBytes)}
        hint={
          grown === null ? overview && describeLimit(overview) : `${formatSigned(grown, formatBytes)} in this range`
        }
      />
      <Stat label="Resident (RSS)" value={formatBytes(overview?.rssBytes)} hint="As the system sees it" />
      <Stat
        label="Limit"
        value={overview?.maxMemoryBytes === 0 ? "None" : formatBytes(overview?.maxMemoryBytes)}
        hint={[...policies].join(", ")}
      />
      <Stat label="Until full" {...untilFull(overview)} />
      <Stat
        label="Fragmentation"
        value={formatBytes(wasted(overview))}
        hint={overview?.fragmentationRatio != null && `Ratio ${formatCompact(overview.fragmentationRatio)}`}
      />
      <Stat
        label="Evictions"
        value={formatRate(overview?.evictionsPerSec)}
        hint={<Change now={overview?.evictionsPerSec} before={overview?.previous.evictionsPerSec} />}
      />
    </StatRow>
  );
}

/** Redis reports less than zero when part of its memory is swapped out or not yet touched. */
function wasted(figures: Overview | undefined): number | null {
  return figures?.fragmentationBytes == null ? null : Math.max(figures.fragmentationBytes, 0);
}

function untilFull(overview: Overview | undefined): { value: string; hint?: string } {
  if (!overview) return { value: UNKNOWN };
  const share = fullness(overview);
  if (share === null) return { value: UNKNOWN, hint: describeLimit(overview) };
  if (share >= 0.99) return { value: "Full", hint: describeLimit(overview) };
  if (overview.secondsUntilFull === null) return { value: "Not growing", hint: describeLimit(overview) };
  return { value: `~${formatDuration(overview.secondsUntilFull * 1000)}`, hint: "At 15 min's growth" };
}

function Composition({ figures }: { figures: Overview }): ReactNode {
  const { datasetBytes, overheadBytes, clientBufferBytes } = figures;
  if (datasetBytes === null || overheadBytes === null) {
    return (
      <Empty title="No breakdown">
        {figures.at === null
          ? "Nothing was recorded in this range."
          : "This server's INFO does not divide its memory into data and overhead."}
      </Empty>
    );
  }
  const parts = [
    { label: "Data", value: datasetBytes, color: COLORS.data },
    { label: "Overhead", value: Math.max(overheadBytes - (clientBufferBytes ?? 0), 0), color: COLORS.overhead },
    { label: "Client buffers", value: clientBufferBytes, color: COLORS.buffers },
    { label: "Fragmentation", value: wasted(figures), color: COLORS.wasted },
  ];
  return (
    <>
      <Breakdown
        format={formatBytes}
        items={parts.flatMap(({ value, ...part }) => (value === null ? [] : { ...part, value }))}
      />
      <p className="mt-3 text-xs text-muted">
        Overhead is the server's own tables and replication buffers. Fragmentation is resident memory beyond what is
        used; a few megabytes are normal, whatever the ratio.
      </p>
    </>
  );
}

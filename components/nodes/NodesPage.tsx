"use client";

import type { ReactNode } from "react";
import { Legend } from "@/components/charts/Legend";
import { MetricPanel } from "@/components/charts/MetricPanel";
import { seriesColor } from "@/components/charts/series";
import { useRangeApi } from "@/components/data/useApi";
import { useTarget } from "@/components/data/useTarget";
import { Page } from "@/components/ui/Page";
import { Panel } from "@/components/ui/Panel";
import { Loaded } from "@/components/ui/States";
import type { Metric } from "@/lib/api/metrics";
import { formatByteRate, formatBytes, formatCount, formatPercent, formatRate, plural } from "@/lib/format/numbers";
import { formatDuration } from "@/lib/format/time";
import { Capabilities } from "./Capabilities";
import { type NodeRow, NodeTable } from "./NodeTable";
import { WatchingCost } from "./WatchingCost";

const MODES = { standalone: "Standalone", cluster: "Redis Cluster", sentinel: "Sentinel" };
/** As many lines as the palette has colours. */
const MOST_LINES = 6;

export function NodesPage(): ReactNode {
  const target = useTarget();
  const query = useRangeApi("GET /targets/:target/nodes");
  // Each shard's primary, then its replicas.
  const nodes = (query.data?.nodes ?? []).toSorted(
    (a, b) => a.shard.localeCompare(b.shard) || a.role.localeCompare(b.role),
  );
  return (
    <Page title="Nodes" description={target && `${MODES[target.mode]} · ${plural(target.nodeCount, "node")}`}>
      <Panel flush>
        <Loaded query={query} height={32 + 36 * Math.min(target?.nodeCount || 1, 15)}>
          {() => <NodeTable nodes={nodes} />}
        </Loaded>
      </Panel>
      {nodes.length > 0 && (
        <>
          <div className="grid gap-3 sm:gap-4 md:grid-cols-2 xl:grid-cols-3">
            <NodeCharts nodes={nodes} />
          </div>
          <div className="grid gap-3 sm:gap-4 md:grid-cols-2">
            <Capabilities nodes={nodes} />
            <WatchingCost nodes={nodes} />
          </div>
        </>
      )}
    </Page>
  );
}

function NodeCharts({ nodes }: { nodes: NodeRow[] }): ReactNode {
  const replicas = nodes.filter((node) => node.role === "replica");
  // While there are colours enough, a node has the same one on every chart, and one legend serves all.
  const colourEach = nodes.length <= MOST_LINES;
  const chart = (title: string, metric: Metric, format: (value: number) => string, among = nodes): ReactNode => {
    const highest = among.toSorted((a, b) => (b[metric] ?? 0) - (a[metric] ?? 0)).slice(0, MOST_LINES);
    const lines = among
      .filter((node) => highest.includes(node))
      .map((node, index) => ({
        metric,
        node: node.address,
        label: node.address,
        color: seriesColor(colourEach ? nodes.indexOf(node) : index),
        kind: among.length > 1 ? ("line" as const) : undefined,
      }));
    return (
      <MetricPanel
        title={title}
        hint={among.length > MOST_LINES && `The highest ${MOST_LINES} of ${among.length}`}
        format={format}
        height={144}
        legend={!colourEach}
        lines={lines}
      />
    );
  };
  return (
    <>
      {colourEach && (
        <Legend items={nodes.map(({ address }) => ({ label: address }))} compared className="col-span-full px-1" />
      )}
      {chart("Commands", "opsPerSec", formatRate)}
      {chart("CPU", "cpu", formatPercent)}
      {chart("Memory", "usedMemoryBytes", formatBytes)}
      {chart("Clients", "clients", formatCount)}
      {chart("Latency", "latencyMs", formatDuration)}
      {replicas.length > 0
        ? chart("Replication lag", "replicationLagMs", formatDuration, replicas)
        : chart("Network out", "netOutBytesPerSec", formatByteRate)}
    </>
  );
}

"use client";

import { CornerDownRight } from "lucide-react";
import type { ReactNode } from "react";
import type { Reply } from "@/components/data/client";
import { MemoryCell } from "@/components/memory/MemoryCell";
import { TargetState } from "@/components/shell/TargetState";
import { Badge } from "@/components/ui/Badge";
import { type Column, DataTable } from "@/components/ui/DataTable";
import { Empty } from "@/components/ui/States";
import { Age } from "@/components/ui/Time";
import { TONE_ICON } from "@/components/ui/tone";
import { formatCompact, formatCount, formatPercent, formatRate, UNKNOWN } from "@/lib/format/numbers";
import { formatDuration } from "@/lib/format/time";

export type NodeRow = Reply<"GET /targets/:target/nodes">["nodes"][number];

const COLUMNS: Column<NodeRow>[] = [
  {
    id: "address",
    header: "Node",
    width: 170,
    sort: (node) => node.address,
    cell: (node) => (
      <span title={node.reason ?? node.address}>
        {node.role === "replica" && <CornerDownRight size={13} className="mr-1.5 inline text-muted" />}
        <span className="font-mono text-xs">{node.address}</span>
        {node.reason && <span className="ml-2 text-muted">{node.reason.replace(node.address, "")}</span>}
      </span>
    ),
  },
  { id: "state", header: "State", sort: (node) => Number(node.up), cell: (node) => <NodeState node={node} /> },
  {
    id: "role",
    header: "Role",
    hideBelow: "sm",
    sort: (node) => node.role,
    cell: (node) => (node.role === "primary" ? "Primary" : "Replica"),
  },
  {
    id: "product",
    header: "Server",
    hideBelow: "lg",
    cell: (node) => <span className="text-muted">{node.product ?? UNKNOWN}</span>,
  },
  {
    id: "slots",
    header: "Slots",
    hideBelow: "sm",
    align: "right",
    width: 56,
    sort: (node) => node.slots,
    cell: (node) => formatCount(node.role === "primary" ? node.slots : null),
  },
  {
    id: "lag",
    header: "Lag",
    align: "right",
    width: 64,
    sort: (node) => node.replicationLagMs,
    cell: (node) => formatDuration(node.role === "replica" && node.up ? node.replicationLagMs : null),
  },
  {
    id: "ops",
    header: "Commands",
    align: "right",
    sort: (node) => node.opsPerSec,
    bar: (node) => node.opsPerSec,
    cell: (node) => formatRate(node.opsPerSec),
  },
  {
    id: "cpu",
    header: "CPU",
    align: "right",
    width: 64,
    sort: (node) => node.cpu,
    cell: (node) => formatPercent(node.cpu),
  },
  {
    id: "memory",
    header: "Memory",
    align: "right",
    sort: (node) => node.usedMemoryBytes,
    cell: (node) => <MemoryCell memory={node} />,
  },
  {
    id: "keys",
    header: "Keys",
    align: "right",
    width: 64,
    sort: (node) => node.keys,
    cell: (node) => formatCompact(node.keys),
  },
  {
    id: "clients",
    header: "Clients",
    align: "right",
    sort: (node) => node.clients,
    cell: (node) => (
      <>
        {formatCount(node.clients)}
        {node.maxClients !== null && <span className="text-muted"> / {formatCompact(node.maxClients)}</span>}
      </>
    ),
  },
  {
    id: "started",
    header: "Started",
    align: "right",
    hideBelow: "lg",
    sort: (node) => node.startedAt,
    cell: (node) => <Age at={node.startedAt} />,
  },
];

function NodeState({ node }: { node: NodeRow }): ReactNode {
  if (node.up && node.linkUp === false)
    return (
      <Badge tone="warn" icon={TONE_ICON.warn}>
        Link down
      </Badge>
    );
  return <TargetState status={node.up ? "up" : "down"} />;
}

export function NodeTable({ nodes }: { nodes: NodeRow[] }): ReactNode {
  const unused: Record<string, boolean> = {
    slots: nodes.every((node) => node.slots === null),
    lag: nodes.every((node) => node.role === "primary"),
  };
  return (
    <DataTable
      label="Nodes"
      rows={nodes}
      columns={COLUMNS.filter(({ id }) => !unused[id])}
      rowKey={(node) => node.address}
      empty={<Empty title="No nodes yet">They appear once Cachescope has connected.</Empty>}
    />
  );
}

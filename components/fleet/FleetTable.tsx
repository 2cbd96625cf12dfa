"use client";

import Link from "next/link";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { Sparkline } from "@/components/charts/Sparkline";
import type { Reply } from "@/components/data/client";
import { type Links, useLinks } from "@/components/data/useLinks";
import { MemoryCell } from "@/components/memory/MemoryCell";
import { Environment, TargetState } from "@/components/shell/TargetState";
import { Badge } from "@/components/ui/Badge";
import { type Column, DataTable } from "@/components/ui/DataTable";
import { Empty } from "@/components/ui/States";
import { TONE_ICON } from "@/components/ui/tone";
import { formatCompact, formatPercent, formatRate, plural } from "@/lib/format/numbers";

export type FleetRow = Reply<"GET /fleet">["targets"][number] & {
  findings: Omit<Reply<"GET /findings">["targets"][number], "id"> | undefined;
};

const STATUS_RANK = { down: 3, degraded: 2, connecting: 1, up: 0 };

function columns(links: Links): Column<FleetRow>[] {
  return [
    {
      id: "name",
      header: "Target",
      sort: (row) => row.name,
      cell: (row) => (
        <span className="flex items-center gap-2">
          <Link
            prefetch={false}
            href={links.page("", {}, row.id)}
            className="max-w-full shrink-0 truncate font-medium hover:underline"
          >
            {row.name}
          </Link>
          <span className="flex min-w-0 *:shrink empty:hidden @max-lg:hidden">
            <Environment name={row.environment} />
          </span>
          <span className="truncate text-muted @max-lg:hidden" title={row.reason ?? undefined}>
            {row.reason}
          </span>
        </span>
      ),
    },
    {
      id: "state",
      header: "State",
      sort: (row) => -STATUS_RANK[row.status],
      cell: (row) => <TargetState status={row.status} />,
    },
    {
      id: "findings",
      header: "Findings",
      sort: ({ findings }) => findings && -(findings.critical * 1000 + findings.warning),
      cell: (row) => <OpenFindings counts={row.findings} />,
    },
    {
      id: "hitRate",
      header: "Hit rate",
      align: "right",
      sort: (row) => row.hitRate,
      cell: (row) => (
        <span className="flex flex-row-reverse items-center gap-2">
          <span className="min-w-15">
            {row.readsPerSec === 0 ? <span className="text-muted">No reads</span> : formatPercent(row.hitRate)}
          </span>
          <Sparkline values={row.hitRates.map((point) => point.value)} max={1} className="h-4 w-24 @max-lg:hidden" />
        </span>
      ),
    },
    {
      id: "ops",
      header: "Commands",
      align: "right",
      hideBelow: "sm",
      sort: (row) => row.opsPerSec,
      cell: (row) => formatRate(row.opsPerSec),
    },
    {
      id: "memory",
      header: "Memory",
      align: "right",
      width: 150,
      hideBelow: "sm",
      sort: (row) => row.usedMemoryBytes,
      cell: (row) => <MemoryCell memory={row} />,
    },
    {
      id: "keys",
      header: "Keys",
      align: "right",
      hideBelow: "md",
      sort: (row) => row.keys,
      cell: (row) => formatCompact(row.keys),
    },
    {
      id: "nodes",
      header: "Nodes",
      align: "right",
      hideBelow: "md",
      sort: (row) => row.nodeCount,
      cell: (row) => row.nodeCount,
    },
  ];
}

function OpenFindings({ counts }: { counts: FleetRow["findings"] }): ReactNode {
  if (!counts) return null;
  if (counts.critical + counts.warning + counts.info === 0) return <span className="text-muted">None</span>;
  return (
    <span className="flex items-center gap-1">
      {counts.critical > 0 && (
        <Badge tone="bad" icon={TONE_ICON.bad}>
          {counts.critical}
          <span className="@max-lg:sr-only">critical</span>
        </Badge>
      )}
      {counts.warning > 0 && (
        <Badge tone="warn" icon={TONE_ICON.warn}>
          {counts.warning}
          <span className="@max-lg:sr-only">{counts.warning === 1 ? "warning" : "warnings"}</span>
        </Badge>
      )}
      {counts.critical + counts.warning === 0 && <Badge icon={TONE_ICON.info}>{plural(counts.info, "note")}</Badge>}
      <span className="ml-1 @max-3xl:hidden">{counts.worst}</span>
    </span>
  );
}

function worstFirst(a: FleetRow, b: FleetRow): number {
  const more = (count: (row: FleetRow) => number | undefined): number => (count(b) ?? 0) - (count(a) ?? 0);
  return (
    more((row) => Number(row.status === "down")) ||
    more((row) => row.findings?.critical) ||
    more((row) => STATUS_RANK[row.status]) ||
    more((row) => row.findings?.warning)
  );
}

export function FleetTable({ rows }: { rows: FleetRow[] }): ReactNode {
  const router = useRouter();
  const links = useLinks();
  return (
    <DataTable
      label="Targets"
      rows={rows.toSorted(worstFirst)}
      columns={columns(links)}
      rowKey={(row) => row.id}
      onRowClick={(row) => router.push(links.page("", {}, row.id))}
      maxHeight="max(24rem, 100dvh - 18.5rem)"
      empty={<Empty title="No target matches" />}
    />
  );
}

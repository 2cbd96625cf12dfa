"use client";

import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { NamespaceLink } from "@/components/census/NamespaceLink";
import { useApi } from "@/components/data/useApi";
import { useLinks } from "@/components/data/useLinks";
import { type Column, DataTable } from "@/components/ui/DataTable";
import { Empty } from "@/components/ui/States";
import { approximately, formatBytes, formatCompact, formatSigned, UNKNOWN } from "@/lib/format/numbers";
import { HitRate, marginText, trafficRate, ttlBasis, ttlCoverageText } from "./cells";
import type { Namespace } from "./join";
import { type RowAction, RowActions } from "./RowActions";

const versionOf = ({ traffic, holdings }: Namespace): number | null =>
  traffic?.version ?? holdings?.newestVersion ?? null;

function sizeColumn(
  part: "keys" | "bytes",
  header: string,
  format: typeof formatBytes,
  estimated: boolean,
): Column<Namespace> {
  return {
    id: part,
    header,
    align: "right",
    sort: (row) => row.holdings?.[part],
    cell: ({ holdings }) => (
      <span title={marginText(holdings)}>{approximately(format(holdings?.[part]), estimated)}</span>
    ),
  };
}

function rateColumn(rate: "readsPerSec" | "missesPerSec", header: string): Column<Namespace> {
  return {
    id: rate,
    header,
    align: "right",
    hideBelow: "md",
    sort: (row) => row.traffic?.[rate],
    cell: (row) => trafficRate(row.traffic, rate),
  };
}

const TRAFFIC_COLUMNS: Column<Namespace>[] = [
  {
    id: "hitRate",
    header: "Hit rate",
    align: "right",
    width: 64,
    sort: (row) => row.traffic?.hitRate,
    cell: (row) => <HitRate traffic={row.traffic} />,
  },
  rateColumn("readsPerSec", "Reads"),
  rateColumn("missesPerSec", "Misses"),
];

interface Layout {
  estimated: boolean;
  manyDatabases: boolean;
  /** Whether any namespace has a hit rate. */
  measured: boolean;
}

function columns({ estimated, manyDatabases, measured }: Layout): Column<Namespace>[] {
  return [
    {
      id: "name",
      header: "Namespace",
      width: 112,
      sort: (row) => row.name,
      cell: (row) => <NamespaceLink name={row.name} db={row.db} showDb={manyDatabases} />,
    },
    ...(measured ? TRAFFIC_COLUMNS : []),
    { ...sizeColumn("keys", "Keys", formatCompact, estimated), width: 64, hideBelow: measured ? "sm" : undefined },
    { ...sizeColumn("bytes", "Memory", formatBytes, estimated), bar: (row) => row.holdings?.bytes },
    {
      id: "growth",
      header: "Growth",
      align: "right",
      width: 88,
      hideBelow: "lg",
      sort: (row) => row.bytesChange,
      cell: (row) => <span className="text-muted">{formatSigned(row.bytesChange, formatBytes)}</span>,
    },
    {
      id: "ttl",
      header: "With TTL",
      align: "right",
      hideBelow: "lg",
      sort: (row) => row.holdings?.ttlCoverage,
      cell: ({ holdings }) => <span title={ttlBasis(holdings)}>{ttlCoverageText(holdings)}</span>,
    },
    {
      id: "version",
      header: "Version",
      align: "right",
      width: 64,
      hideBelow: "lg",
      sort: versionOf,
      cell: (row) => (versionOf(row) === null ? <span className="text-muted">{UNKNOWN}</span> : `v${versionOf(row)}`),
    },
  ];
}

interface NamespaceTableProps extends Layout {
  namespaces: Namespace[];
  /** Null for a reader who may not act. */
  onAction: ((action: RowAction) => void) | null;
}

export function NamespaceTable({ namespaces, onAction, ...layout }: NamespaceTableProps): ReactNode {
  const router = useRouter();
  const links = useLinks();
  const guarded = useApi("GET /targets/:target/protection", { every: 15_000, enabled: onAction !== null }).data
    ?.protectedNamespaces;
  const protectionOf = (row: Namespace): string | undefined =>
    guarded?.find(({ name, db }) => name === row.name && db === row.db)?.label;
  const actions: Column<Namespace> = {
    id: "actions",
    header: "Actions",
    hideHeader: true,
    align: "right",
    width: 0,
    cell: (row) => onAction && <RowActions row={row} protection={protectionOf(row)} onAction={onAction} />,
  };
  return (
    <DataTable
      label="Namespaces"
      rows={namespaces}
      columns={[...columns(layout), ...(onAction ? [actions] : [])]}
      rowKey={(row) => row.id}
      defaultSort="-bytes"
      maxHeight={680}
      onRowClick={(row) => router.push(links.namespace(row.name, row.db))}
      empty={<Empty title="No namespace matches" />}
    />
  );
}

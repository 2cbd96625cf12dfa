"use client";

import type { ReactNode } from "react";
import { InvalidateButton } from "@/components/invalidation/buttons";
import { Badge } from "@/components/ui/Badge";
import { type Column, DataTable } from "@/components/ui/DataTable";
import { KeyText } from "@/components/ui/KeyText";
import { Panel } from "@/components/ui/Panel";
import type { NamespaceRow } from "@/lib/api/keyspace";
import { approximately, formatBytes, formatCount } from "@/lib/format/numbers";

interface VersionsProps {
  rows: NamespaceRow[];
  /** The version key's value, if it could be read. */
  current: number | null;
  estimated: boolean;
}

export function Versions({ rows, current, estimated }: VersionsProps): ReactNode {
  const isOld = ({ version }: NamespaceRow): boolean => version !== null && current !== null && version < current;
  const old = rows.find(isOld);
  const columns: Column<NamespaceRow>[] = [
    { id: "pattern", header: "Pattern", cell: (row) => <KeyText text={row.pattern} /> },
    {
      id: "state",
      header: "State",
      hideHeader: true,
      cell: (row) =>
        isOld(row) ? (
          <Badge>Superseded</Badge>
        ) : (
          current !== null && row.version === current && <Badge tone="good">Current</Badge>
        ),
    },
    {
      id: "keys",
      header: "Keys",
      align: "right",
      hideBelow: "sm",
      cell: (row) => approximately(formatCount(row.keys), estimated),
    },
    {
      id: "bytes",
      header: "Memory",
      align: "right",
      cell: (row) => approximately(formatBytes(row.bytes), estimated),
      bar: (row) => row.bytes,
    },
  ];
  return (
    <Panel
      title={rows.some(({ version }) => version !== null) ? "Memory by version" : "Memory by pattern"}
      flush
      actions={
        old && (
          <InvalidateButton request={{ namespace: old.name, db: old.db, version: "old" }} label="Delete old versions" />
        )
      }
    >
      <DataTable
        label="Versions"
        rows={rows}
        columns={columns}
        rowKey={(row) => `${row.db} ${row.pattern}`}
        maxHeight={300}
      />
    </Panel>
  );
}

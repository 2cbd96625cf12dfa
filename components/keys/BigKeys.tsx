"use client";

import { type ReactNode, useMemo } from "react";
import { Badge } from "@/components/ui/Badge";
import { type Column, DataTable } from "@/components/ui/DataTable";
import { Panel } from "@/components/ui/Panel";
import { Empty } from "@/components/ui/States";
import { Age } from "@/components/ui/Time";
import type { BigKey, Keyspace } from "@/lib/api/keyspace";
import { formatCount, UNKNOWN } from "@/lib/format/numbers";
import { ExportMenu } from "@/components/census/ExportMenu";
import { keyColumns, numbered } from "./keyColumns";
import { useOpenKey } from "@/components/census/useOpenKey";

const PROBED: Column<BigKey>[] = [
  {
    id: "type",
    header: "Type",
    hideBelow: "sm",
    sort: ({ type }) => type,
    cell: ({ type }) => (type ? <Badge>{type}</Badge> : UNKNOWN),
  },
  {
    id: "elements",
    header: "Elements",
    align: "right",
    hideBelow: "sm",
    sort: ({ elements }) => elements,
    cell: ({ elements }) => formatCount(elements),
  },
  {
    id: "expires",
    header: "Expires",
    align: "right",
    width: 96,
    hideBelow: "md",
    sort: ({ expiresAt }) => expiresAt,
    cell: ({ type, expiresAt }) =>
      type && expiresAt === null ? <span className="text-muted">never</span> : <Age at={expiresAt} />,
  },
];

function NoBigKeys({ census }: { census: Keyspace }): ReactNode {
  if (census.sizesMissing) return <Empty title="Keys cannot be sized">{census.sizesMissing}</Empty>;
  if (census.complete) return <Empty title="No keys">This target was empty at the last census.</Empty>;
  return (
    <Empty title="No census yet">The largest keys appear here within a second of its start. Scan now starts one.</Empty>
  );
}

export function BigKeys({ census }: { census: Keyspace }): ReactNode {
  const [, open] = useOpenKey();
  const rows = useMemo(() => numbered(census.bigKeys), [census.bigKeys]);
  const showDb = census.databases.length > 1;
  const columns = useMemo(() => [...keyColumns(open, showDb), ...PROBED], [open, showDb]);
  const uncounted = rows.some(({ type }) => type !== "string");
  return (
    <Panel
      title="Big keys"
      hint={rows.length > 0 && (census.complete ? "The largest at the last census" : "The largest so far")}
      actions={rows.length > 0 && <ExportMenu table="big-keys" size="sm" />}
      footer={uncounted && census.elementsMissing}
      flush
    >
      <DataTable
        label="Big keys"
        rows={rows}
        columns={columns}
        rowKey={({ place }) => place}
        defaultSort="-bytes"
        maxHeight={392}
        onRowClick={(row) => row.masked || open(row)}
        empty={<NoBigKeys census={census} />}
      />
    </Panel>
  );
}

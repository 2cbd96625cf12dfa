"use client";

import { NamespaceLink } from "@/components/census/NamespaceLink";
import { CellButton } from "@/components/ui/Button";
import type { Column } from "@/components/ui/DataTable";
import { KeyText } from "@/components/ui/KeyText";
import type { FoundKey } from "@/lib/api/keyspace";
import { formatBytes } from "@/lib/format/numbers";
import type { KeyAddress } from "@/components/census/useOpenKey";

/** The columns that every list of keys starts with. */
export function keyColumns(open: (address: KeyAddress) => void, showDb: boolean): Column<FoundKey>[] {
  return [
    {
      id: "key",
      header: "Key",
      grow: true,
      sort: ({ key }) => key,
      cell: (row) =>
        row.masked ? (
          <span title="The name of a session or token key is a credential, so its id is masked." className="text-muted">
            <KeyText text={row.key} />
          </span>
        ) : (
          <CellButton onClick={() => open(row)}>
            <KeyText text={row.key} />
          </CellButton>
        ),
    },
    {
      id: "namespace",
      header: "Namespace",
      grow: true,
      hideBelow: "md",
      sort: ({ namespace }) => namespace,
      cell: (row) => <NamespaceLink muted name={row.namespace} db={row.db} />,
    },
    ...(showDb
      ? [
          {
            id: "db",
            header: "Database",
            align: "right",
            width: 40,
            hideBelow: "sm",
            sort: ({ db }) => db,
            cell: ({ db }) => `db ${db}`,
          } satisfies Column<FoundKey>,
        ]
      : []),
    {
      id: "bytes",
      header: "Memory",
      align: "right",
      sort: ({ bytes }) => bytes,
      bar: ({ bytes }) => bytes,
      cell: ({ bytes }) => formatBytes(bytes),
    },
  ];
}

/** Masked names can be alike, so a row is known by its place in the list. */
export const numbered = <Row,>(rows: readonly Row[]): (Row & { place: number })[] =>
  rows.map((row, place) => ({ ...row, place }));

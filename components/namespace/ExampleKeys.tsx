"use client";

import Link from "next/link";
import type { ReactNode } from "react";
import { useLinks } from "@/components/data/useLinks";
import { numbered } from "@/components/keys/keyColumns";
import { DataTable } from "@/components/ui/DataTable";
import { KeyText } from "@/components/ui/KeyText";
import { Panel } from "@/components/ui/Panel";
import { Empty } from "@/components/ui/States";
import type { NamespaceDetail } from "@/lib/api/keyspace";
import { formatBytes } from "@/lib/format/numbers";

const MOST_KEYS = 8;

/** A masked name stands for no one key, so it leads nowhere. */
function KeyLink({ name, db }: { name: string; db: number }): ReactNode {
  const links = useLinks();
  if (name.includes("••••")) return <KeyText text={name} />;
  return (
    <Link href={links.key(name, db)} prefetch={false} className="-outline-offset-2 hover:text-accent">
      <KeyText text={name} />
    </Link>
  );
}

export function ExampleKeys({ rows }: { rows: NamespaceDetail[] }): ReactNode {
  const largest = rows
    .flatMap(({ largestKeys, db }) => largestKeys.map((key) => ({ ...key, db })))
    .sort((a, b) => b.bytes - a.bytes);
  const samples = rows.flatMap(({ sampleKeys, db }) => sampleKeys.map((key) => ({ key, db })));
  const keyColumn = {
    id: "key",
    header: "Key",
    cell: ({ key, db }: { key: string; db: number }) => <KeyLink name={key} db={db} />,
  };
  return (
    <>
      <Panel title="Largest keys" flush>
        <DataTable
          label="Largest keys"
          rows={numbered(largest.slice(0, MOST_KEYS))}
          rowKey={(row) => row.place}
          columns={[
            keyColumn,
            {
              id: "bytes",
              header: "Memory",
              align: "right",
              cell: (row) => formatBytes(row.bytes),
              bar: (row) => row.bytes,
            },
          ]}
          empty={<Empty title="No sizes">Sizing keys needs MEMORY USAGE, which this server refuses.</Empty>}
        />
      </Panel>
      <Panel title="Sample keys" flush>
        <DataTable
          label="Sample keys"
          rows={numbered(samples.slice(0, MOST_KEYS))}
          rowKey={(row) => row.place}
          columns={[keyColumn]}
          empty={<Empty title="None seen yet" />}
        />
      </Panel>
    </>
  );
}

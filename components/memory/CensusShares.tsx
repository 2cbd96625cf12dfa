"use client";

import Link from "next/link";
import type { ReactNode } from "react";
import { isSampled, useCensus } from "@/components/census/useCensus";
import { CensusAge } from "@/components/census/CensusAge";
import { NamespaceLink } from "@/components/census/NamespaceLink";
import { useLinks } from "@/components/data/useLinks";
import { joinNamespaces } from "@/components/namespaces/join";
import { type Column, DataTable } from "@/components/ui/DataTable";
import { Panel } from "@/components/ui/Panel";
import { Empty, Loaded } from "@/components/ui/States";
import type { Keyspace } from "@/lib/api/keyspace";
import { approximately, formatBytes, formatCompact } from "@/lib/format/numbers";

interface Share {
  id: string;
  label: ReactNode;
  keys: number;
  bytes: number | null;
}

/** Memory by namespace, type and database, from the last census. */
export function CensusShares(): ReactNode {
  return <Loaded query={useCensus()}>{(census) => <Panels census={census} />}</Loaded>;
}

function Panels({ census }: { census: Keyspace }): ReactNode {
  const links = useLinks();
  const sampled = isSampled(census);
  const manyDatabases = census.databases.length > 1;
  const namespaces = joinNamespaces(census.namespaces).map(({ id, name, db, holdings }) => ({
    id,
    label: <NamespaceLink name={name} db={db} showDb={manyDatabases} />,
    keys: holdings?.keys ?? 0,
    bytes: holdings?.bytes ?? null,
  }));
  const types = census.types.map((share) => ({ ...share, id: share.type, label: share.type }));
  const databases = census.databases.map((share) => {
    const id = `db ${share.db}`;
    const label = (
      <Link href={links.page("namespaces", { q: id })} prefetch={false} className="-outline-offset-2 hover:text-accent">
        {id}
      </Link>
    );
    return { ...share, id, label };
  });
  return (
    <div className="grid gap-3 sm:gap-4 md:grid-cols-2 xl:grid-cols-[3fr_2fr_2fr]">
      <Panel title="By namespace" hint={<CensusAge census={census} />} className="md:max-xl:col-span-2" flush>
        <Shares noun="Namespace" census={census} estimated={!census.complete} rows={namespaces} />
      </Panel>
      <Panel title="By type" hint={census.probesMissing ?? (sampled && "From a sample")} flush>
        <Shares noun="Type" census={census} estimated={sampled} rows={types} />
      </Panel>
      <Panel title="By database" flush>
        <Shares noun="Database" census={census} estimated={!census.complete} rows={databases} />
      </Panel>
    </div>
  );
}

interface SharesProps {
  noun: string;
  rows: Share[];
  census: Keyspace;
  estimated: boolean;
}

function Shares({ noun, rows, census, estimated }: SharesProps): ReactNode {
  const columns: Column<Share>[] = [
    { id: "name", header: noun, width: 72, cell: (row) => row.label },
    {
      id: "keys",
      header: "Keys",
      align: "right",
      cell: (row) => approximately(formatCompact(row.keys), estimated),
      sort: (row) => row.keys,
    },
    {
      id: "bytes",
      header: "Memory",
      align: "right",
      cell: (row) => approximately(formatBytes(row.bytes), estimated),
      sort: (row) => row.bytes,
      bar: (row) => row.bytes,
    },
  ];
  return (
    <DataTable
      label={`Memory by ${noun.toLowerCase()}`}
      rows={rows}
      columns={columns}
      rowKey={(row) => row.id}
      defaultSort="-bytes"
      maxHeight={320}
      empty={
        <Empty title="Nothing to count">
          {census.complete ? "The last census found no keys to sort." : "This fills in once a census has run."}
        </Empty>
      }
    />
  );
}

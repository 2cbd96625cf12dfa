"use client";

import type { ReactNode } from "react";
import { isSampled, useCensus } from "@/components/census/useCensus";
import { CensusAge } from "@/components/census/CensusAge";
import { type Column, DataTable } from "@/components/ui/DataTable";
import { Panel } from "@/components/ui/Panel";
import { Empty, Loaded } from "@/components/ui/States";
import type { Keyspace } from "@/lib/api/keyspace";
import { approximately, formatBytes, formatCount } from "@/lib/format/numbers";

interface Share {
  name: string;
  keys: number;
  bytes: number | null;
}

/** Memory by type and by database, from the last census. */
export function CensusShares(): ReactNode {
  const keyspace = useCensus();
  const sampled = keyspace.data !== undefined && isSampled(keyspace.data);
  return (
    <>
      <Panel
        title="By type"
        hint={keyspace.data?.probesMissing ?? (sampled && "Estimated from a sample of each namespace")}
        flush
      >
        <Loaded query={keyspace}>
          {(census) => (
            <Shares
              noun="Type"
              census={census}
              estimated={sampled}
              rows={census.types.map((share) => ({ ...share, name: share.type }))}
            />
          )}
        </Loaded>
      </Panel>
      <Panel title="By database" hint={keyspace.data && <CensusAge census={keyspace.data} />} flush>
        <Loaded query={keyspace}>
          {(census) => (
            <Shares
              noun="Database"
              census={census}
              estimated={!census.complete}
              rows={census.databases.map((share) => ({ ...share, name: `db ${share.db}` }))}
            />
          )}
        </Loaded>
      </Panel>
    </>
  );
}

function Shares({
  noun,
  rows,
  census,
  estimated,
}: {
  noun: string;
  rows: Share[];
  census: Keyspace;
  estimated: boolean;
}): ReactNode {
  const columns: Column<Share>[] = [
    { id: "name", header: noun, width: 80, cell: (row) => row.name, sort: (row) => row.name },
    {
      id: "keys",
      header: "Keys",
      align: "right",
      cell: (row) => approximately(formatCount(row.keys), estimated),
      sort: (row) => row.keys,
    },
    {
      id: "bytes",
      header: "Memory",
      align: "right",
      width: 110,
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
      rowKey={(row) => row.name}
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

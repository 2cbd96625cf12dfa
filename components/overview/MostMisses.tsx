"use client";

import { ArrowRight } from "lucide-react";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { useRangeApi } from "@/components/data/useApi";
import { useLinks } from "@/components/data/useLinks";
import { NamespaceLink } from "@/components/census/NamespaceLink";
import { HitRate, trafficRate } from "@/components/namespaces/cells";
import { SampleButton } from "@/components/traffic/SampleButton";
import { ButtonLink } from "@/components/ui/Button";
import { type Column, DataTable } from "@/components/ui/DataTable";
import { Panel } from "@/components/ui/Panel";
import { Empty, Loaded } from "@/components/ui/States";
import type { NamespaceTraffic } from "@/lib/api/traffic";

const MOST_ROWS = 6;

const COLUMNS: Column<NamespaceTraffic>[] = [
  { id: "name", header: "Namespace", cell: (row) => <NamespaceLink name={row.name} db={row.db} /> },
  {
    id: "misses",
    header: "Misses",
    align: "right",
    cell: (row) => trafficRate(row, "missesPerSec"),
    bar: (row) => row.missesPerSec,
  },
  {
    id: "reads",
    header: "Reads",
    align: "right",
    width: 120,
    hideBelow: "sm",
    cell: (row) => trafficRate(row, "readsPerSec"),
  },
  { id: "hitRate", header: "Hit rate", align: "right", cell: (row) => <HitRate traffic={row} /> },
];

export function MostMisses(): ReactNode {
  const router = useRouter();
  const links = useLinks();
  const query = useRangeApi("GET /targets/:target/namespaces", { query: { mostMisses: MOST_ROWS }, every: 5000 });
  const unmeasured = (
    <Empty
      title="No hit rate by namespace in this range"
      action={
        <>
          <SampleButton />
          <ButtonLink href={links.page("namespaces")}>Set up counters</ButtonLink>
        </>
      }
    >
      Redis keeps one hit counter for the whole server. A short traffic sample estimates each namespace's share, and
      counters from your application measure it.
    </Empty>
  );
  return (
    <Panel
      title="Namespaces that miss most"
      flush
      actions={
        <ButtonLink href={links.page("namespaces")} variant="ghost" size="sm">
          All namespaces <ArrowRight size={13} />
        </ButtonLink>
      }
    >
      <Loaded query={query} height={212}>
        {({ namespaces }) => (
          <DataTable
            label="Namespaces that miss most"
            rows={namespaces}
            columns={COLUMNS}
            rowKey={(row) => `${row.db} ${row.name}`}
            onRowClick={(row) => router.push(links.namespace(row.name, row.db))}
            empty={unmeasured}
          />
        )}
      </Loaded>
    </Panel>
  );
}

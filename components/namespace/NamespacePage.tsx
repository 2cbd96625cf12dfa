"use client";

import { Boxes } from "lucide-react";
import Link from "next/link";
import { parseAsInteger, parseAsString, useQueryStates } from "nuqs";
import type { ReactNode } from "react";
import { useApi, useRangeApi } from "@/components/data/useApi";
import { useLinks } from "@/components/data/useLinks";
import { BumpButton, InvalidateButton } from "@/components/invalidation/buttons";
import { PastInvalidations } from "@/components/invalidation/PastInvalidations";
import { isVersioned, sumRows } from "@/components/namespaces/join";
import { CounterHelp } from "@/components/traffic/CounterHelp";
import { OriginFigures } from "@/components/traffic/OriginFigures";
import { Badge } from "@/components/ui/Badge";
import { ButtonLink } from "@/components/ui/Button";
import { KeyText } from "@/components/ui/KeyText";
import { Page } from "@/components/ui/Page";
import { Panel } from "@/components/ui/Panel";
import { Empty, Loaded } from "@/components/ui/States";
import { Age } from "@/components/ui/Time";
import { ExampleKeys } from "./ExampleKeys";
import { SizeHistory, TrafficHistory } from "./History";
import { Lifetimes } from "./Lifetimes";
import { NamespaceStats } from "./NamespaceStats";
import { Versions } from "./Versions";

export function NamespacePage(): ReactNode {
  const [{ name, db }] = useQueryStates({ name: parseAsString, db: parseAsInteger });
  const links = useLinks();
  if (name) return <Namespace key={`${db} ${name}`} name={name} db={db ?? undefined} />;
  return (
    <Page title="Namespace">
      <Empty
        icon={Boxes}
        title="This address names no namespace"
        action={<ButtonLink href={links.page("namespaces")}>See the namespaces</ButtonLink>}
      />
    </Page>
  );
}

function Namespace({ name, db }: { name: string; db: number | undefined }): ReactNode {
  const links = useLinks();
  const query = { name, db };
  const census = useApi("GET /targets/:target/keyspace/namespace", { query });
  const traffic = useRangeApi("GET /targets/:target/namespace-traffic", { query });
  const watched = useApi("GET /targets/:target/versions").data?.versions.find(
    (version) => version.namespace === name && version.db === (db ?? version.db),
  );

  const rows = census.data?.rows ?? [];
  const holdings = rows.length > 0 ? sumRows(rows) : null;
  const estimated = census.data?.complete === false;
  const types = [...new Set(rows.flatMap((row) => row.types.map(({ type }) => type)))];

  return (
    <Page
      title={
        <span className="flex items-baseline gap-2">
          <Link href={links.page("namespaces")} className="font-medium text-muted hover:text-ink max-sm:hidden">
            Namespaces
          </Link>
          <span aria-hidden className="font-normal text-edge max-sm:hidden">
            /
          </span>
          <KeyText text={name} />
        </span>
      }
      description={
        <span className="flex flex-wrap items-center gap-1.5">
          {rows.length === 1 && rows[0]?.pattern !== name && <KeyText text={rows[0]?.pattern ?? ""} className="mr-1" />}
          {db !== undefined && <Badge>db {db}</Badge>}
          {types.map((type) => (
            <Badge key={type}>{type}</Badge>
          ))}
          {watched?.value != null && (
            <Badge tone="info" title={watched.key}>
              v{watched.value}
            </Badge>
          )}
          {census.data?.finishedAt && (
            <span className="ml-1 text-xs">
              Census <Age at={census.data.finishedAt} />
            </span>
          )}
        </span>
      }
      actions={
        <>
          {(watched ?? isVersioned(holdings)) && <BumpButton namespace={name} db={db} />}
          <InvalidateButton request={{ namespace: name, db }} />
        </>
      }
    >
      <NamespaceStats holdings={holdings} traffic={traffic.data} estimated={estimated} />
      <div className="grid gap-3 sm:gap-4 md:grid-cols-2">
        {traffic.data?.source !== null && <TrafficHistory {...query} />}
        <SizeHistory {...query} />
      </div>
      {traffic.data?.source && <OriginFigures name={name} db={db} />}
      <Loaded query={census} height={280}>
        {() =>
          rows.length === 0 ? (
            <Panel>
              <Empty icon={Boxes} title="The last census found no keys under this name">
                They may have expired or been invalidated, or the application may report counters under a name that its
                keys do not have.
              </Empty>
            </Panel>
          ) : (
            <>
              {(rows.length > 1 || rows[0]?.version !== null) && (
                <Versions rows={rows} current={watched?.value ?? null} estimated={estimated} />
              )}
              <div className="grid gap-3 sm:gap-4 md:grid-cols-2">
                <Lifetimes rows={rows} />
                <ExampleKeys rows={rows} />
              </div>
            </>
          )
        }
      </Loaded>
      {traffic.data?.source === null && <CounterHelp namespace={name} />}
      <PastInvalidations namespace={name} db={db} />
    </Page>
  );
}

"use client";

import { Boxes } from "lucide-react";
import { useQueryState } from "nuqs";
import { type ReactNode, useDeferredValue, useState } from "react";
import { useWriteRefusal } from "@/components/data/useSession";
import { BumpDialog, InvalidateByPatternButton, InvalidateDialog } from "@/components/invalidation/buttons";
import { CensusBar } from "@/components/census/CensusBar";
import { ExportMenu } from "@/components/census/ExportMenu";
import { CounterHelp } from "@/components/traffic/CounterHelp";
import { SampleButton } from "@/components/traffic/SampleButton";
import { SearchInput } from "@/components/ui/Form";
import { Notice } from "@/components/ui/Notice";
import { Page } from "@/components/ui/Page";
import { Panel } from "@/components/ui/Panel";
import { Empty, Loaded, Loading } from "@/components/ui/States";
import type { Keyspace } from "@/lib/api/keyspace";
import { formatCount, plural } from "@/lib/format/numbers";
import { CensusAge } from "@/components/census/CensusAge";
import type { Namespace } from "./join";
import { HitRateLegend, NamespaceMap } from "./NamespaceMap";
import { NamespaceTable } from "./NamespaceTable";
import type { RowAction } from "./RowActions";
import { useNamespaces } from "./useNamespaces";

export function NamespacesPage(): ReactNode {
  const { census, namespaces, notes, waiting } = useNamespaces();
  const { sizesMissing, probesMissing } = census.data ?? {};
  const caveats = [
    sizesMissing && `Sizes are unknown. ${sizesMissing}`,
    probesMissing && `Types and TTLs are unknown. ${probesMissing}`,
    ...(census.data?.caveats ?? []),
    ...notes,
  ];
  // Held here, since a row leaves the table once its keys are gone, and its dialog must stay to show the recovery.
  const [action, setAction] = useState<RowAction | null>(null);
  const close = (): void => setAction(null);
  return (
    <Page
      title="Namespaces"
      description={census.data && <CensusAge census={census.data} />}
      actions={
        <>
          <CensusBar />
          <InvalidateByPatternButton />
        </>
      }
    >
      {caveats.some(Boolean) && (
        <Notice>{[...new Set(caveats)].map((caveat) => caveat && <p key={caveat}>{caveat}</p>)}</Notice>
      )}
      <Loaded query={census} height={480}>
        {(data) =>
          waiting ? (
            <Loading height={480} />
          ) : namespaces.length === 0 ? (
            <NoNamespaces census={data} />
          ) : (
            <Listing census={data} namespaces={namespaces} onAction={setAction} />
          )
        }
      </Loaded>
      {action?.kind === "invalidate" && (
        <InvalidateDialog request={{ namespace: action.name, db: action.db }} onClose={close} />
      )}
      {action?.kind === "bump" && <BumpDialog namespace={action.name} db={action.db} onClose={close} />}
    </Page>
  );
}

function NoNamespaces({ census }: { census: Keyspace }): ReactNode {
  return (
    <Panel>
      <Empty icon={Boxes} title={census.complete ? "This server holds no keys" : "No census has run yet"}>
        {census.complete
          ? "Namespaces appear with the next census after your application writes some."
          : "A census groups keys by their names. Scan now starts one."}
      </Empty>
    </Panel>
  );
}

function Listing({
  census,
  namespaces,
  onAction,
}: {
  census: Keyspace;
  namespaces: Namespace[];
  onAction: (action: RowAction) => void;
}): ReactNode {
  const mayAct = useWriteRefusal() === null;
  const [search, setSearch] = useQueryState("q", { defaultValue: "" });
  const wanted = useDeferredValue(search.trim().toLowerCase());
  const shown = namespaces.filter(({ name, db }) => name.toLowerCase().includes(wanted) || wanted === `db ${db}`);
  const manyDatabases = new Set(namespaces.flatMap(({ db }) => db ?? [])).size > 1;
  const measured = namespaces.some(({ traffic }) => traffic?.source);
  const by = census.sizesMissing ? "keys" : "bytes";

  return (
    <>
      {census.namespaces.length > 0 && (
        <Panel
          title={(by === "bytes" ? "Memory" : "Keys") + (measured ? " and hit rate" : "")}
          actions={measured && <HitRateLegend />}
        >
          <NamespaceMap namespaces={shown} by={by} manyDatabases={manyDatabases} estimated={!census.complete} />
        </Panel>
      )}
      <Panel
        flush
        title={`${wanted ? `${formatCount(shown.length)} of ` : ""}${plural(namespaces.length, "namespace")}`}
        actions={
          <>
            <SearchInput
              label="Filter by name"
              placeholder={manyDatabases ? "Filter by name, or db 2" : "Filter by name"}
              value={search}
              onChange={(event) => void setSearch(event.target.value)}
            />
            <SampleButton />
            <ExportMenu table="namespaces" />
          </>
        }
      >
        <NamespaceTable
          namespaces={shown}
          estimated={!census.complete}
          manyDatabases={manyDatabases}
          measured={measured}
          onAction={mayAct ? onAction : null}
        />
      </Panel>
      {!measured && <CounterHelp />}
    </>
  );
}

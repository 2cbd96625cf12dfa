"use client";

import { parseAsInteger, useQueryState } from "nuqs";
import { type ReactNode, useState } from "react";
import { useApi } from "@/components/data/useApi";
import { useTargetId } from "@/components/data/useLinks";
import { useCan } from "@/components/data/useSession";
import { StateBadge } from "@/components/jobs/StateBadge";
import { Button, CellButton } from "@/components/ui/Button";
import { CodeBlock } from "@/components/ui/Code";
import { type Column, DataTable } from "@/components/ui/DataTable";
import { Drawer } from "@/components/ui/Dialog";
import { Fact, Facts } from "@/components/ui/Facts";
import { SearchInput } from "@/components/ui/Form";
import { Panel } from "@/components/ui/Panel";
import { EmptyLine, Loaded } from "@/components/ui/States";
import { Tabs } from "@/components/ui/Tabs";
import { Time } from "@/components/ui/Time";
import type { AuditEntry } from "@/lib/api/activity";
import { describeResult } from "@/lib/format/outcome";

const PAGE = 200;
const SCOPES = [
  { value: "target", label: "This target" },
  { value: "all", label: "Everything" },
] as const;

const resultOf = ({ detail }: AuditEntry): string | null =>
  typeof detail.error === "string" ? detail.error : describeResult(detail, detail.result);

/** A refusal's summary names only the route. */
function refusedSubject({ outcome, detail }: AuditEntry): string | null {
  const subject = detail.pattern ?? detail.namespace ?? detail.key;
  return outcome === "refused" && typeof subject === "string" ? subject : null;
}

const cut = (text: string | null, width: string): ReactNode => (
  <span title={text ?? undefined} className={`block truncate text-muted ${width}`}>
    {text}
  </span>
);

function columns(open: (entry: AuditEntry) => void): Column<AuditEntry>[] {
  return [
    { id: "at", header: "When", cell: ({ at }) => <Time at={at} /> },
    {
      id: "what",
      header: "What and why",
      grow: true,
      cell: (entry) => (
        <CellButton onClick={() => open(entry)}>
          {entry.summary}
          <span className="ml-2 text-muted">{entry.reason ?? refusedSubject(entry)}</span>
        </CellButton>
      ),
    },
    { id: "who", header: "Who", hideBelow: "sm", cell: ({ actor }) => cut(actor, "max-w-44") },
    { id: "result", header: "Result", hideBelow: "md", cell: (entry) => cut(resultOf(entry), "max-w-72") },
    { id: "outcome", header: "Outcome", cell: ({ outcome }) => <StateBadge state={outcome} /> },
  ];
}

function EntryDrawer({ entry, onClose }: { entry: AuditEntry; onClose: () => void }): ReactNode {
  return (
    <Drawer title={entry.summary} onClose={onClose}>
      <div className="space-y-4">
        <Facts>
          <Fact label="Outcome">
            <StateBadge state={entry.outcome} />
          </Fact>
          <Fact label="When">
            <Time at={entry.at} />
          </Fact>
          <Fact label="Who">{entry.actor}</Fact>
          {entry.target && <Fact label="Target">{entry.target}</Fact>}
          <Fact label="Why">{entry.reason ?? "No reason was given"}</Fact>
          {resultOf(entry) && <Fact label="Result">{resultOf(entry)}</Fact>}
        </Facts>
        <CodeBlock code={JSON.stringify(entry.detail, null, 2)} />
      </div>
    </Drawer>
  );
}

export function AuditLog(): ReactNode {
  const target = useTargetId();
  const admin = useCan("admin");
  const [scope, setScope] = useQueryState("audit", { defaultValue: "target" });
  const [search, setSearch] = useQueryState("q", { defaultValue: "" });
  const [before, setBefore] = useQueryState("before", parseAsInteger);
  const [picked, pick] = useState<AuditEntry>();
  const query = useApi("GET /audit", {
    query: {
      target: scope === "all" ? undefined : target,
      before: before ?? undefined,
      search: search || undefined,
      limit: PAGE,
    },
    // A search may read the whole log.
    every: search === "" && 3000,
  });
  const opened = query.data?.entries.find(({ id }) => id === picked?.id) ?? picked;
  const oldest = query.data?.entries[PAGE - 1];
  function find(text: string): void {
    void setSearch(text.trim());
    void setBefore(null);
  }
  return (
    <Panel
      title="Audit log"
      flush
      actions={
        <>
          {admin && (
            <Tabs label="Entries of" value={scope} options={SCOPES} onChange={(value) => void setScope(value)} />
          )}
          <SearchInput
            label="Search, then Enter"
            defaultValue={search}
            maxLength={200}
            onKeyDown={({ key, currentTarget }) => key === "Enter" && find(currentTarget.value)}
            onChange={({ currentTarget }) => currentTarget.value === "" && find("")}
          />
        </>
      }
      footer={
        (before !== null || oldest) && (
          <span className="flex justify-end gap-2">
            <Button size="sm" disabled={before === null} onClick={() => void setBefore(null)}>
              Newest
            </Button>
            <Button size="sm" disabled={!oldest} onClick={() => void setBefore(oldest?.id ?? null)}>
              Older
            </Button>
          </span>
        )
      }
    >
      <Loaded query={query}>
        {({ entries }) => (
          <DataTable
            label="Audit log"
            rows={entries}
            columns={columns(pick)}
            rowKey={({ id }) => id}
            onRowClick={pick}
            maxHeight={400}
            empty={
              <EmptyLine>{search ? "No entry matches." : "No action or refusal has been recorded yet."}</EmptyLine>
            }
          />
        )}
      </Loaded>
      {opened && <EntryDrawer entry={opened} onClose={() => pick(undefined)} />}
    </Panel>
  );
}

"use client";

import { type ReactNode, useState } from "react";
import { useAction } from "@/components/data/useAction";
import { useApi } from "@/components/data/useApi";
import { Button } from "@/components/ui/Button";
import type { Column } from "@/components/ui/columns";
import { DataTable } from "@/components/ui/DataTable";
import { Select } from "@/components/ui/Form";
import { KeyText } from "@/components/ui/KeyText";
import { Panel } from "@/components/ui/Panel";
import { Empty, InlineError, Loaded } from "@/components/ui/States";
import type { CacheMark } from "@/lib/api/invalidation";
import { useTargetNames } from "./TargetChoices";

/** What protects keys besides the admins' rules, and the namespaces where operators have lifted some of that. */
export function ProtectionInForce(): ReactNode {
  const names = useTargetNames();
  const [chosen, setChosen] = useState<string>();
  const target = chosen ?? [...names.keys()][0];
  const protection = useApi("GET /targets/:target/protection", { params: { target }, enabled: target !== undefined });
  const mark = useAction("POST /targets/:target/cache-marks");
  if (target === undefined) return null;

  const columns: Column<CacheMark>[] = [
    { id: "namespace", header: "Namespace", cell: ({ namespace }) => <KeyText text={namespace} /> },
    { id: "db", header: "Database", align: "right", cell: ({ db }) => db, hideBelow: "sm" },
    { id: "actor", header: "Marked by", cell: ({ actor }) => actor, hideBelow: "sm" },
    {
      id: "actions",
      header: "Actions",
      hideHeader: true,
      align: "right",
      cell: ({ namespace, db }) => (
        <Button size="sm" onClick={() => mark.mutate({ params: { target }, body: { namespace, db, cache: false } })}>
          Unmark
        </Button>
      ),
    },
  ];
  const picker = names.size > 1 && (
    <Select aria-label="Target" value={target} onChange={(event) => setChosen(event.target.value)}>
      {[...names].map(([id, name]) => (
        <option key={id} value={id}>
          {name}
        </option>
      ))}
    </Select>
  );
  const empty = <Empty title="None is marked">An operator marks a namespace in its invalidation dialog.</Empty>;

  return (
    <>
      <Panel
        flush
        title="Marked as cache"
        hint="In these namespaces, an invalidation also clears keys with no TTL."
        actions={picker}
        footer={mark.error && <InlineError>{mark.error.message}</InlineError>}
      >
        <Loaded query={protection}>
          {({ cacheMarks }) => (
            <DataTable
              label="Marks"
              rows={cacheMarks}
              columns={columns}
              rowKey={({ db, namespace }) => `${db} ${namespace}`}
              empty={empty}
            />
          )}
        </Loaded>
      </Panel>
      <Panel title="Built-in rules">
        <Loaded query={protection}>
          {({ rules }) => (
            <ul className="flex flex-wrap gap-1.5">
              {[...new Set(rules.flatMap(({ category, label }) => (category === "custom" ? [] : label)))].map(
                (label) => (
                  <li key={label} className="rounded bg-subtle px-1.5 py-0.5 text-xs">
                    {label}
                  </li>
                ),
              )}
            </ul>
          )}
        </Loaded>
      </Panel>
    </>
  );
}

"use client";

import { Lock, Plus } from "lucide-react";
import Link from "next/link";
import { useQueryState } from "nuqs";
import { type ReactNode, useState } from "react";
import { useApi } from "@/components/data/useApi";
import { useSession } from "@/components/data/useSession";
import { useTargets } from "@/components/data/useTarget";
import { TargetState } from "@/components/shell/TargetState";
import { Badge } from "@/components/ui/Badge";
import { Button } from "@/components/ui/Button";
import type { Column } from "@/components/ui/columns";
import { DataTable } from "@/components/ui/DataTable";
import { Notice } from "@/components/ui/Notice";
import { Panel } from "@/components/ui/Panel";
import { Empty, Loaded } from "@/components/ui/States";
import type { ListItem, ListName } from "@/lib/api/settings";
import { ItemDialog } from "./ItemDialog";
import { LISTS, type ListSpec } from "./lists";
import { RemoveDialog } from "./RemoveDialog";
import { RowActions } from "./RowActions";
import { TargetNames } from "./TargetChoices";

const CODE_FIELDS = ["address", "pattern", "versionKey", "prefix"];

const nameOf = ({ value, address }: ListItem): string => String(value.name ?? value.pattern ?? address ?? value.url);

function columnOf({ fields }: ListSpec, name: string, index: number): Column<ListItem> {
  const field = fields.find((it) => it.name === name);
  function cell({ value, address }: ListItem): ReactNode {
    const held = name === "address" ? address : value[name];
    if (field?.kind?.startsWith("target")) return <TargetNames ids={[held ?? []].flat().map(String)} />;
    if (field?.kind === "flag") return held === true && "Yes";
    const text = String(held ?? "");
    return CODE_FIELDS.includes(name) ? (
      <span className="font-mono text-xs">{text}</span>
    ) : (
      (field?.options?.[text] ?? text)
    );
  }
  return {
    id: name,
    header: field?.label ?? "Address",
    cell,
    hideBelow: index === 0 ? undefined : index < 3 ? "sm" : "md",
  };
}

/** A target's row leads to its pages, and says how it is. */
function WatchedTarget({ item }: { item: ListItem }): ReactNode {
  const target = useTargets().data?.targets.find(({ id }) => id === item.value.id);
  if (!target || item.problem) return nameOf(item);
  return (
    <span className="flex items-center gap-3">
      <Link href={`/t/${encodeURIComponent(target.id)}`} className="link truncate font-medium">
        {target.name}
      </Link>
      <TargetState status={target.status} />
    </span>
  );
}

export function ListPanel({ list }: { list: ListName }): ReactNode {
  const spec = LISTS[list];
  const settings = useApi("GET /settings");
  const barred = useSession()?.demo && spec.callsOut;
  // A link from elsewhere can open the form.
  const [adding, setAdding] = useQueryState("add");
  const [editing, setEditing] = useState<ListItem | null>(null);
  const [removing, setRemoving] = useState<ListItem | null>(null);
  const items = settings.data?.[list] ?? [];

  const columns = spec.columns.map((name, index) => columnOf(spec, name, index));
  if (list === "targets") columns[0] = { id: "name", header: "Name", cell: (item) => <WatchedTarget item={item} /> };
  columns.push({
    id: "actions",
    header: "Actions",
    hideHeader: true,
    align: "right",
    cell: (item) =>
      item.fixed ? (
        <Badge icon={Lock}>Fixed</Badge>
      ) : (
        <RowActions name={nameOf(item)} onEdit={() => setEditing(item)} onRemove={() => setRemoving(item)} />
      ),
  });
  const add = (
    <Button
      variant={items.length > 0 ? "secondary" : "primary"}
      size={items.length > 0 ? "sm" : "md"}
      icon={Plus}
      disabled={barred}
      onClick={() => void setAdding("1")}
    >
      Add {spec.noun}
    </Button>
  );
  const note = barred
    ? "The demo calls no server but its own."
    : items.some(({ fixed }) => fixed) &&
      "What is fixed comes from the settings file or the command line; change it there.";

  return (
    <>
      {items
        .filter(({ problem }) => problem)
        .map((item) => (
          <Notice key={item.id} tone="warn" title={`Check the ${spec.noun} ${nameOf(item)}`}>
            {item.problem}
          </Notice>
        ))}
      <Panel
        flush
        title={spec.title}
        hint={items.length > 0 && spec.purpose}
        actions={items.length > 0 && add}
        footer={note}
      >
        <Loaded query={settings}>
          {() => (
            <DataTable
              label={spec.title}
              rows={items}
              columns={columns}
              rowKey={({ id }) => id}
              empty={
                <Empty title={`No ${spec.noun}s yet`} action={add}>
                  {spec.purpose}
                </Empty>
              }
            />
          )}
        </Loaded>
      </Panel>
      {adding && !barred && <ItemDialog list={list} onClose={() => void setAdding(null)} />}
      {editing && <ItemDialog list={list} item={editing} onClose={() => setEditing(null)} />}
      {removing && (
        <RemoveDialog
          route="DELETE /settings/:list/:id"
          params={{ list, id: removing.id }}
          name={nameOf(removing)}
          onClose={() => setRemoving(null)}
        >
          {spec.removal}
        </RemoveDialog>
      )}
    </>
  );
}

"use client";

import { ChevronDown, PlugZap } from "lucide-react";
import { type ReactNode, useState } from "react";
import { FormDialog } from "@/components/ui/FormDialog";
import { useAction } from "@/components/data/useAction";
import { Button } from "@/components/ui/Button";
import { Notice } from "@/components/ui/Notice";
import type { ConnectionTest, ListItem, ListName } from "@/lib/api/settings";
import { type Draft, fieldsFor, fromDraft, toDraft } from "./fields";
import { ItemField } from "./ItemField";
import { LISTS } from "./lists";

const GRID = "grid gap-3.5 sm:grid-cols-2";

function TestOutcome({ test: { ok, message, warnings } }: { test: ConnectionTest }): ReactNode {
  return (
    <Notice tone={!ok ? "bad" : warnings.length > 0 ? "warn" : "good"}>
      {[message, ...warnings].map((line) => (
        <p key={line}>{line}</p>
      ))}
    </Notice>
  );
}

interface ItemDialogProps {
  list: ListName;
  /** Left out, the dialog adds one. */
  item?: ListItem;
  onClose: () => void;
}

/** The form of any list's item, drawn from its fields. */
export function ItemDialog({ list, item, onClose }: ItemDialogProps): ReactNode {
  const { noun, fields: all } = LISTS[list];
  const [initial] = useState(() => {
    const firstChoices = all.flatMap(({ name, options }) =>
      options ? [[name, Object.keys(options)[0]] as const] : [],
    );
    return { ...Object.fromEntries(firstChoices), ...toDraft(all, item?.value ?? {}) };
  });
  const [draft, setDraft] = useState<Draft>(initial);
  const save = useAction(item ? "PUT /settings/:list/:id" : "POST /settings/:list");
  const test = useAction("POST /connection-tests");
  const body = fromDraft(all, draft, item);
  const fields = fieldsFor(all, draft);
  const isSaved = (name: string): boolean => item?.secrets.includes(name) ?? false;

  function change(name: string, value: Draft[string]): void {
    setDraft({ ...draft, [name]: value });
    test.reset();
    save.reset();
  }
  const controls = (section?: string): ReactNode =>
    fields
      .filter((field) => field.section === section)
      .map((field) => (
        <ItemField
          key={field.label}
          field={field}
          value={draft[field.name]}
          saved={isSaved(field.name)}
          first={field === fields[0]}
          // Another type has other secrets, so it is another item.
          locked={item !== undefined && field.name === "type" && field.required === true}
          onChange={(value) => change(field.name, value)}
        />
      ));
  const tester = {
    button: (
      <Button
        icon={PlugZap}
        busy={test.isPending}
        disabled={!draft.url}
        onClick={() => (save.reset(), test.mutate({ body, query: { item: item?.id } }))}
      >
        Test
      </Button>
    ),
    outcome: test.data && <TestOutcome test={test.data} />,
  };

  return (
    <FormDialog
      title={`${item ? "Edit" : "Add"} ${noun}`}
      verb={item ? "Save" : "Add"}
      action={{ isPending: save.isPending, error: save.error ?? test.error }}
      aside={list === "targets" ? tester : undefined}
      onClose={onClose}
      onSubmit={() => save.mutate({ params: { list, id: item?.id }, body }, { onSuccess: onClose })}
    >
      <div className={GRID}>{controls()}</div>
      {[...new Set(fields.flatMap(({ section }) => section ?? []))].map((section) => (
        <details
          key={section}
          className="group border-t pt-3"
          open={fields.some((field) => field.section === section && (initial[field.name] || isSaved(field.name)))}
        >
          <summary className="flex items-center justify-between font-medium">
            {section}
            <ChevronDown size={14} className="text-muted group-open:rotate-180" />
          </summary>
          <div className={`${GRID} mt-3`}>{controls(section)}</div>
        </details>
      ))}
    </FormDialog>
  );
}

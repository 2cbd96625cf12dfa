"use client";

import type { ReactNode } from "react";
import { useTargets } from "@/components/data/useTarget";
import { Checkbox } from "@/components/ui/Form";

/** Each target's name by its id. Those in `chosen` are kept even if no target has that id, so that they can be seen. */
export function useTargetNames(chosen: readonly string[] = []): Map<string, string> {
  const targets = useTargets().data?.targets ?? [];
  return new Map([...chosen.map((id) => [id, id] as const), ...targets.map(({ id, name }) => [id, name] as const)]);
}

export function TargetNames({ ids }: { ids: readonly string[] | null }): ReactNode {
  const names = useTargetNames(ids ?? []);
  return ids?.length ? ids.map((id) => names.get(id)).join(", ") : <span className="text-muted">All</span>;
}

export function TargetChoices({ value, onChange }: { value: string[]; onChange: (ids: string[]) => void }): ReactNode {
  const names = useTargetNames(value);
  return (
    <fieldset className="min-w-0 space-y-1">
      <legend className="text-xs font-medium">Targets</legend>
      <div className="grid max-h-40 gap-x-4 gap-y-1 overflow-y-auto rounded-md border border-edge px-2.5 py-2 wrap-anywhere sm:grid-cols-2">
        {[...names]
          .sort(([, a], [, b]) => a.localeCompare(b, "en", { numeric: true }))
          .map(([id, name]) => (
            <Checkbox
              key={id}
              label={name}
              checked={value.includes(id)}
              onChange={({ target }) => onChange(target.checked ? [...value, id] : value.filter((it) => it !== id))}
            />
          ))}
      </div>
      <p className="text-xs text-muted">With none ticked it covers every target, those added later too.</p>
    </fieldset>
  );
}

"use client";

import type { ReactNode } from "react";
import { useAction } from "@/components/data/useAction";
import { useApi } from "@/components/data/useApi";
import { Checkbox } from "@/components/ui/Form";
import { KeyText } from "@/components/ui/KeyText";

interface MarkProps {
  namespace: string;
  db: number;
  onChanged: () => void;
}

export function CacheMarkBox({ namespace, db, onChanged }: MarkProps): ReactNode {
  const marks = useApi("GET /targets/:target/protection", { every: false }).data?.cacheMarks;
  const mark = useAction("POST /targets/:target/cache-marks");
  const stored = marks?.some((it) => it.db === db && it.namespace === namespace) ?? false;
  return (
    <Checkbox
      label={
        <>
          <KeyText text={namespace} wrap /> is cache: clear its keys with no TTL too
        </>
      }
      hint={mark.error?.message ?? "Tick only if the application can make them again. This is remembered."}
      checked={(mark.isError ? undefined : mark.variables?.body?.cache) ?? stored}
      disabled={!marks || mark.isPending}
      onChange={({ target }) =>
        mark.mutate({ body: { namespace, db, cache: target.checked } }, { onSuccess: onChanged })
      }
    />
  );
}

interface IncludeProps {
  checked: boolean;
  onChange: (checked: boolean) => void;
}

export function IncludeNoTtlBox({ checked, onChange }: IncludeProps): ReactNode {
  return (
    <Checkbox
      label="Clear keys with no TTL too, this time"
      hint="Tick only if the application can make them again."
      checked={checked}
      onChange={({ target }) => onChange(target.checked)}
    />
  );
}

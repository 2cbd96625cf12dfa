"use client";

import type { ReactNode } from "react";
import { useAction } from "@/components/data/useAction";
import { Field, Input, Select } from "@/components/ui/Form";
import { FormDialog } from "@/components/ui/FormDialog";
import type { Finding } from "@/lib/api/findings";

const HOURS = { "1 hour": 1, "8 hours": 8, "1 day": 24, "1 week": 168, "30 days": 720, "1 year": 8760 };

export function SilenceDialog({ finding, onClose }: { finding: Finding; onClose: () => void }): ReactNode {
  const silence = useAction("POST /targets/:target/findings/:id/silence");
  return (
    <FormDialog
      title={`Silence: ${finding.name}`}
      description={finding.publicSubject}
      verb="Silence"
      action={silence}
      onClose={onClose}
      onSubmit={(field) => {
        const body = { seconds: Number(field("hours")) * 3600, reason: field("reason") };
        silence.mutate({ params: { id: finding.id }, body }, { onSuccess: onClose });
      }}
    >
      <p className="text-muted">It stays listed but sends no alert, even if it closes and opens again.</p>
      <Field label="For">
        <Select name="hours">
          {Object.entries(HOURS).map(([label, value]) => (
            <option key={label} value={value}>
              {label}
            </option>
          ))}
        </Select>
      </Field>
      <Field label="Reason">
        <Input name="reason" data-autofocus required maxLength={500} autoComplete="off" />
      </Field>
    </FormDialog>
  );
}

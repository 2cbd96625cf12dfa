"use client";

import { type ReactNode, useState } from "react";
import { FormDialog } from "@/components/ui/FormDialog";
import { useAction } from "@/components/data/useAction";
import { Button } from "@/components/ui/Button";
import { Code, CodeBlock } from "@/components/ui/Code";
import { Dialog } from "@/components/ui/Dialog";
import { Field, Input, Select } from "@/components/ui/Form";
import type { Role } from "@/lib/api/common";
import { RoleField } from "./RoleField";
import { TargetChoices } from "./TargetChoices";

export function TokenDialog({ onClose }: { onClose: () => void }): ReactNode {
  const create = useAction("POST /tokens");
  const [role, setRole] = useState<Role>("viewer");
  const [targets, setTargets] = useState<string[]>([]);

  if (create.data) {
    const done = (
      <Button variant="primary" onClick={onClose}>
        Done
      </Button>
    );
    return (
      <Dialog sticky title="Copy the token now" description="It cannot be shown again." onClose={onClose} footer={done}>
        <div className="space-y-3">
          <CodeBlock code={create.data.secret} />
          <p className="text-muted">
            With it in <Code>CACHESCOPE_TOKEN</Code>:
          </p>
          <CodeBlock
            code={`curl -H "Authorization: Bearer $CACHESCOPE_TOKEN" \\\n  ${location.origin}/api/v1/targets`}
          />
        </div>
      </Dialog>
    );
  }
  return (
    <FormDialog
      title="Create token"
      verb="Create"
      action={create}
      onClose={onClose}
      onSubmit={(field) => {
        const limited = role !== "admin" && targets.length > 0;
        const expiresInDays = Number(field("days")) || undefined;
        create.mutate({ body: { name: field("name"), role, targets: limited ? targets : null, expiresInDays } });
      }}
    >
      <Field label="Name" hint="The audit log shows it for all that the token does.">
        <Input name="name" placeholder="deploy pipeline" autoComplete="off" required data-autofocus />
      </Field>
      <RoleField value={role} onChange={({ target }) => setRole(target.value as Role)} />
      <Field label="Expires">
        <Select name="days" defaultValue="365">
          <option value="7">In a week</option>
          <option value="90">In 90 days</option>
          <option value="365">In a year</option>
          <option value="">Never</option>
        </Select>
      </Field>
      {role !== "admin" && <TargetChoices value={targets} onChange={setTargets} />}
    </FormDialog>
  );
}

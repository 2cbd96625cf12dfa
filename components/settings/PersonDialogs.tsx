"use client";

import type { ReactNode } from "react";
import { FormDialog } from "@/components/ui/FormDialog";
import { NewPasswordField } from "@/components/auth/NewPasswordField";
import { useAction } from "@/components/data/useAction";
import { Checkbox, Field, Input } from "@/components/ui/Form";
import type { Person } from "@/lib/api/auth";
import type { Role } from "@/lib/api/common";
import { RoleField } from "./RoleField";

export function AddPersonDialog({ onClose }: { onClose: () => void }): ReactNode {
  const add = useAction("POST /people");
  return (
    <FormDialog
      title="Add person"
      description="No mail is sent: give them the password yourself. They can change it."
      verb="Add"
      action={add}
      onClose={onClose}
      onSubmit={(field) => {
        const body = { email: field("email"), password: field("password"), role: field("role") as Role };
        add.mutate({ body }, { onSuccess: onClose });
      }}
    >
      <Field label="Email">
        <Input name="email" type="email" autoComplete="off" required data-autofocus />
      </Field>
      <NewPasswordField label="Password" />
      <RoleField />
    </FormDialog>
  );
}

export function EditPersonDialog({ person, onClose }: { person: Person; onClose: () => void }): ReactNode {
  const change = useAction("PATCH /people/:id");
  const local = person.signsInWith === "password";
  return (
    <FormDialog
      title={`Edit ${person.email}`}
      description={!local && "Their role follows their groups at the OIDC provider."}
      verb="Save"
      action={change}
      onClose={onClose}
      onSubmit={(field, data) => {
        const own = local && { role: field("role") as Role, password: field("password") || undefined };
        change.mutate(
          { params: { id: person.id }, body: { ...own, disabled: data.has("disabled") } },
          { onSuccess: onClose },
        );
      }}
    >
      <RoleField defaultValue={person.role} disabled={!local} data-autofocus />
      {local && <NewPasswordField label="New password" required={false} />}
      <Checkbox
        name="disabled"
        label="Disabled"
        hint="Signs them out and keeps them out."
        defaultChecked={person.disabled}
      />
    </FormDialog>
  );
}

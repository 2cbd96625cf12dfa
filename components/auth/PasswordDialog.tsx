"use client";

import type { ReactNode } from "react";
import { useAction } from "@/components/data/useAction";
import { Field, Input } from "@/components/ui/Form";
import { FormDialog } from "@/components/ui/FormDialog";
import { NewPasswordField } from "./NewPasswordField";

export function PasswordDialog({ onClose }: { onClose: () => void }): ReactNode {
  const change = useAction("PUT /session/password");
  return (
    <FormDialog
      title="Change your password"
      description="This signs you out in every other browser."
      verb="Change password"
      action={change}
      onClose={onClose}
      onSubmit={(field) =>
        change.mutate(
          { body: { currentPassword: field("current"), password: field("password") } },
          { onSuccess: onClose },
        )
      }
    >
      <Field label="Current password">
        <Input name="current" type="password" autoComplete="current-password" required data-autofocus />
      </Field>
      <NewPasswordField label="New password" />
    </FormDialog>
  );
}

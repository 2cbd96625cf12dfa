"use client";

import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { callApi } from "@/components/data/client";
import { useApi } from "@/components/data/useApi";
import { Button, ButtonLink } from "@/components/ui/Button";
import { Field, Input, submitted } from "@/components/ui/Form";
import { Notice } from "@/components/ui/Notice";
import { Loaded } from "@/components/ui/States";
import type { NewPerson } from "@/lib/api/auth";
import { AuthCard } from "./AuthCard";
import { NewPasswordField } from "./NewPasswordField";

export function SetupPage(): ReactNode {
  const session = useApi("GET /session", { every: false });
  const create = useMutation({
    mutationFn: (person: NewPerson) => callApi("POST /setup", { body: { ...person, code: location.hash.slice(1) } }),
    onSuccess: () => location.replace("/"),
  });
  return (
    <AuthCard title="Create the admin account" footer="The account stays on this server, and no mail is sent.">
      <Loaded query={session} height={200}>
        {({ setupNeeded }) =>
          setupNeeded ? (
            <form
              method="post"
              className="space-y-4"
              onSubmit={submitted((field) => create.mutate({ email: field("email"), password: field("password") }))}
            >
              {create.error && <Notice tone="bad">{create.error.message}</Notice>}
              <Field label="Email">
                <Input name="email" type="email" autoComplete="username" required autoFocus />
              </Field>
              <NewPasswordField label="Password" />
              <Button type="submit" variant="primary" className="w-full" busy={create.isPending || create.isSuccess}>
                Create account
              </Button>
            </form>
          ) : (
            <>
              <p className="text-muted">Cachescope is already set up, so this link no longer works.</p>
              <ButtonLink href="/sign-in" variant="primary" className="w-full">
                Sign in
              </ButtonLink>
            </>
          )
        }
      </Loaded>
    </AuthCard>
  );
}

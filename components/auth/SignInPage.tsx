"use client";

import { useMutation } from "@tanstack/react-query";
import { useSearchParams } from "next/navigation";
import { type ReactNode, useEffect } from "react";
import { callApi } from "@/components/data/client";
import { useApi } from "@/components/data/useApi";
import { Button } from "@/components/ui/Button";
import { Code } from "@/components/ui/Code";
import { Field, Input, submitted } from "@/components/ui/Form";
import { Notice } from "@/components/ui/Notice";
import { Loaded } from "@/components/ui/States";
import { AuthCard } from "./AuthCard";

/** Only these sentences are shown: the query string is anyone's to write. */
const PROVIDER_ERRORS = new Map([
  ["no_role", "The provider knows you, but none of your groups has a role here. Ask an admin."],
  ["disabled", "An admin has disabled this account."],
  ["account_not_linked", "This address has an account with a password. Use that, or ask an admin to remove it."],
  ["access_denied", "The provider did not let you in."],
  ["email_not_found", "The provider did not give your email address. An admin can check the OIDC scopes."],
  ["invalid_code", "The provider refused Cachescope's client. An admin can check its id and secret."],
]);

/** The page that was wanted, if it is one of ours. */
function destination(next: string): string {
  const wanted = URL.canParse(next, location.origin) ? new URL(next, location.origin) : undefined;
  return wanted?.origin === location.origin && wanted.pathname !== "/sign-in" ? wanted.href : "/";
}

export function SignInPage(): ReactNode {
  const search = useSearchParams();
  const next = search.get("next") ?? "/";
  const session = useApi("GET /session", { every: false });
  const byPassword = useMutation({
    mutationFn: (body: { email: string; password: string }) => callApi("POST /session", { body }),
  });
  const byProvider = useMutation({
    mutationFn: () => callApi("POST /session/oidc", { body: { next } }),
    onSuccess: ({ url }) => location.assign(url),
  });
  const signedIn = byPassword.isSuccess || Boolean(session.data?.user);
  useEffect(() => {
    if (signedIn) location.replace(destination(next));
  }, [signedIn, next]);

  const code = search.get("error");
  const error =
    (byPassword.error ?? byProvider.error)?.message ??
    (code &&
      (PROVIDER_ERRORS.get(code) ?? "Signing in with the provider failed. Try again; Cachescope's log has the cause."));
  const footer = (
    <>
      Locked out? Ask an admin, or on the server run
      <br />
      <Code>cachescope reset-admin EMAIL</Code>
    </>
  );

  return (
    <AuthCard title="Sign in" footer={footer}>
      <Loaded query={session} height={182}>
        {({ setupNeeded, provider }) => (
          <>
            {setupNeeded && (
              <Notice tone="info" title="There is no admin yet">
                Open the one-time link that Cachescope printed when it started.
              </Notice>
            )}
            {error ? (
              <Notice tone="bad">{error}</Notice>
            ) : (
              search.has("ended") && (
                <Notice tone="info">Your sign-in has ended. Sign in again to go back to the page.</Notice>
              )
            )}
            {provider && (
              <>
                <Button
                  variant="primary"
                  className="w-full"
                  busy={byProvider.isPending}
                  onClick={() => byProvider.mutate()}
                >
                  Continue with {provider}
                </Button>
                <p className="text-center text-xs text-muted">or use a password</p>
              </>
            )}
            <form
              method="post"
              className="space-y-4"
              onSubmit={submitted((field) => byPassword.mutate({ email: field("email"), password: field("password") }))}
            >
              <Field label="Email">
                <Input name="email" type="email" autoComplete="username" required autoFocus={!provider} />
              </Field>
              <Field label="Password">
                <Input name="password" type="password" autoComplete="current-password" required />
              </Field>
              <Button
                type="submit"
                variant={provider ? "secondary" : "primary"}
                className="w-full"
                busy={byPassword.isPending || signedIn}
              >
                Sign in
              </Button>
            </form>
          </>
        )}
      </Loaded>
    </AuthCard>
  );
}

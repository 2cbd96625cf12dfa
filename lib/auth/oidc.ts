import { recordAudit } from "@/lib/activity/audit";
import type { Person } from "@/lib/api/auth";
import { roleSchema, type Role } from "@/lib/api/common";
import type { OidcSettings } from "@/lib/config/access";
import { Problem } from "@/lib/errors/problem";
import type { Visit } from "@/lib/feature/feature";
import type { Services } from "@/lib/feature/services";
import type { Db } from "@/lib/store/schema";
import { fromAddress, spendAttempt } from "./attempts";
import { BASE_PATH, createAuth, lazily } from "./library";
import { listPeople, signOutEverywhere } from "./people";
import { keepCookies } from "./cookies";

const PROVIDER = "oidc";
export const CALLBACK_PATH = `${BASE_PATH}/callback/${PROVIDER}`;

type Claims = Record<string, unknown>;

/** The highest role whose list names one of the person's groups, their verified address or its domain. */
function roleFor({ roles, groupsClaim }: OidcSettings, claims: Claims): Role | undefined {
  const groups = [claims[groupsClaim]].flat();
  const email = String(claims.email_verified) === "true" ? String(claims.email).toLowerCase() : "";
  const addresses = email.includes("@") ? [email, email.slice(email.lastIndexOf("@"))] : [];
  const admits = (entry: string): boolean =>
    entry === "*" || groups.includes(entry) || addresses.includes(entry.toLowerCase());
  return roleSchema.options.findLast((role) => roles[role].some(admits));
}

async function findPerson(db: Db, subject: string): Promise<Person | undefined> {
  const known = db.selectFrom("credentials").select("userId").where("providerId", "=", PROVIDER);
  const credential = await known.where("accountId", "=", subject).executeTakeFirst();
  return credential && (await listPeople(db, { id: credential.userId }))[0];
}

/** Why this person stays out, as a code that the sign-in page explains. */
async function refusal(
  db: Db,
  oidc: OidcSettings,
  claims: Claims,
  isNew: boolean,
): Promise<{ error: string } | undefined> {
  // A newcomer is checked inside better-auth's transaction, which holds the embedded store's one connection.
  const person = isNew ? undefined : await findPerson(db, String(claims.sub));
  if (person?.disabled) return { error: "disabled" };
  if (roleFor(oidc, claims)) return undefined;
  if (person) await signOutEverywhere(db, person.id);
  return { error: "no_role" };
}

/** An instance of its own, which waits for the provider's discovery, so that passwords work while that is down. */
const oidcAuth = lazily(async (services) => {
  const { oidc } = services.settings();
  if (!oidc) throw new Problem("not-found", "No OIDC provider is set up.");
  const { genericOAuth } = await import("better-auth/plugins/generic-oauth");
  const provider = genericOAuth({
    config: [
      {
        providerId: PROVIDER,
        discoveryUrl: `${oidc.issuer.replace(/\/(\.well-known\/openid-configuration)?$/, "")}/.well-known/openid-configuration`,
        clientId: oidc.clientId,
        clientSecret: oidc.clientSecret,
        // The one method that the standard obliges every provider to take.
        authentication: oidc.clientSecret ? "basic" : undefined,
        scopes: oidc.scopes,
        requireIdTokenVerification: true,
        overrideUserInfo: true,
        mapProfileToUser: (claims) => ({ role: roleFor(oidc, claims) ?? "viewer", image: undefined }),
      },
    ],
  });
  const noTokens = { accessToken: null, refreshToken: null, idToken: null };
  return createAuth(services, {
    plugins: [provider],
    user: {
      validateUserInfo: ({ source }) =>
        refusal(services.db, oidc, source.oauth?.profile ?? {}, source.action === "create-user"),
    },
    databaseHooks: {
      account: { create: { before: async (account) => ({ data: { ...account, ...noTokens } }) } },
      session: {
        create: {
          async after({ userId }) {
            for (const { email, role } of await listPeople(services.db, { id: userId }))
              await recordAudit(services.db, {
                actor: email,
                action: "sign-in",
                summary: `Sign in by OIDC as ${role}`,
              });
          },
        },
      },
    },
  });
});

/** Gives the provider's page to send the browser to. It comes back to `next`, if that is a page of ours. */
export async function startOidc(services: Services, visit: Visit, headers: Headers, next: string): Promise<string> {
  const home = services.publicUrl();
  const auth = await oidcAuth(services);
  // The provider returns to the public URL, and only there would the browser send back the cookie that we set now.
  if ((headers.get("origin") ?? home) !== home)
    throw new Problem("refused", `Open Cachescope at ${home} to sign in this way, or set its public URL.`);
  await spendAttempt(services.db, fromAddress(visit.address, "oidc"));
  const wanted = URL.parse(next, home);
  const body = { provider: PROVIDER, callbackURL: wanted?.origin === home ? wanted.href : home };
  const started = await auth.api.signInSocial({ body, headers, asResponse: true });
  if (!started.ok)
    throw new Problem(
      "unavailable",
      "The OIDC provider did not give its configuration; check that its issuer URL answers.",
    );
  keepCookies(visit, started.headers);
  return ((await started.json()) as { url: string }).url;
}

/** Takes the provider's answer, and gives the page to go on to: the one wanted, or sign-in with an error's code. */
export async function finishOidc(services: Services, visit: Visit, request: Request): Promise<string> {
  const url = `${services.publicUrl()}${CALLBACK_PATH}${new URL(request.url).search}`;
  const { headers } = await (await oidcAuth(services)).handler(new Request(url, { headers: request.headers }));
  // The provider sends the browser to the public URL, whatever a proxy has since done to the headers.
  keepCookies({ ...visit, secure: url.startsWith("https:") }, headers);
  return headers.get("location") ?? "/sign-in?error=failed";
}

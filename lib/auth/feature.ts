import { recordAudit } from "@/lib/activity/audit";
import type { authApi, NewPerson } from "@/lib/api/auth";
import { Problem } from "@/lib/errors/problem";
import type { Call, Feature, Handlers } from "@/lib/feature/feature";
import { atAccount, byPerson, fromAddress, limitGuesses } from "./attempts";
import { keepCookies } from "./cookies";
import { addAdminFromSettings, needsSetup, redeemSetupCode } from "./first-admin";
import { identify } from "./identify";
import { localAuth } from "./library";
import { startOidc } from "./oidc";
import { addPerson, changePerson, hashPassword, listPeople, removePerson } from "./people";
import { createToken, listTokens, revokeToken } from "./tokens";

function assertNotDemo({ services }: Call): void {
  if (services.demo) throw new Problem("refused", "The demo has no sign-in, so it keeps no accounts or tokens.");
}

/** Starts a session and sets its cookie, or throws `wrong`. */
async function signIn(call: Call, body: NewPerson, wrong = wrongPassword()): Promise<void> {
  const { services, request, visit } = call;
  const auth = await localAuth(services);
  const { ok, status, headers } = await auth.api.signInEmail({ body, headers: request.headers, asResponse: true });
  if (status >= 500)
    throw new Problem("unavailable", "The session could not be stored; Cachescope's log has the cause.");
  if (!ok) {
    services.log.warn(`A sign-in from ${visit.address} failed.`);
    throw wrong;
  }
  const [person] = await listPeople(services.db, { email: body.email });
  if (person?.disabled) throw new Problem("forbidden", "An admin has disabled this account.");
  keepCookies(visit, headers);
}

const wrongPassword = (): Problem => new Problem("unauthenticated", "The email address or the password is wrong.");

const handlers: Omit<Handlers<typeof authApi>, "GET /openapi.json"> = {
  async "GET /session"({ services, request }) {
    const actor = await identify(services, request);
    const [person] = actor && !services.demo ? await listPeople(services.db, { email: actor.name }) : [];
    return {
      user: actor && { name: actor.name, role: actor.role, hasPassword: person?.signsInWith === "password" },
      demo: services.demo,
      setupNeeded: !actor && (await needsSetup(services)),
      provider: services.settings().oidc?.label ?? null,
    };
  },
  async "POST /session"(call) {
    assertNotDemo(call);
    const { services, body } = call;
    const { address } = call.visit;
    await limitGuesses(services.db, [fromAddress(address), atAccount(body.email)], () => signIn(call, body));
    await recordAudit(services.db, { actor: body.email, action: "sign-in", summary: `Sign in from ${address}` });
  },
  async "DELETE /session"(call) {
    const auth = await localAuth(call.services);
    keepCookies(call.visit, (await auth.api.signOut({ headers: call.request.headers, asResponse: true })).headers);
  },
  async "POST /session/oidc"(call) {
    return { url: await startOidc(call.services, call.visit, call.request.headers, call.body.next) };
  },
  async "PUT /session/password"(call) {
    const { services, actor, body } = call;
    const [person] = await listPeople(services.db, { email: actor.name });
    if (person?.signsInWith !== "password") throw new Problem("refused", "You did not sign in with a password.");
    const { id, email } = person;
    const wrong = new Problem("invalid", "The current password is wrong.");
    await limitGuesses(services.db, [byPerson(id)], () =>
      signIn(call, { email, password: body.currentPassword }, wrong),
    );
    // This ends every session of theirs, so the browser that asked gets a new one.
    await changePerson(services.db, email, id, { password: body.password });
    await signIn(call, { email, password: body.password });
  },
  async "POST /setup"(call) {
    assertNotDemo(call);
    const { db } = call.services;
    const { code, ...person } = call.body;
    await limitGuesses(db, [fromAddress(call.visit.address)], () => redeemSetupCode(db, code, person));
    await signIn(call, person);
  },

  "GET /people": async ({ services }) => ({ people: await listPeople(services.db) }),
  async "POST /people"(call) {
    assertNotDemo(call);
    const { services, actor, body } = call;
    const hash = await hashPassword(body.password);
    const person = await services.db.transaction().execute((db) => addPerson(db, actor.name, { ...body, hash }));
    if (!person) throw new Problem("refused", `${body.email} already has an account.`);
    return person;
  },
  "PATCH /people/:id": ({ services, actor, params, body }) => changePerson(services.db, actor.name, params.id, body),
  async "DELETE /people/:id"({ services, actor, params }) {
    await removePerson(services.db, actor.name, params.id);
  },

  "GET /tokens": async ({ services }) => ({ tokens: await listTokens(services.db) }),
  "POST /tokens"(call) {
    assertNotDemo(call);
    return createToken(call.services, call.actor.name, call.body);
  },
  async "DELETE /tokens/:id"({ services, actor, params }) {
    await revokeToken(services.db, actor.name, params.id);
  },
};

/** A right token is never refused, so no limit on wrong ones can save a token that is short enough to guess. */
const SAFE_TOKEN_LENGTH = 16;

export const authFeature: Feature = {
  handlers,
  async start(services) {
    const { adminToken } = services.settings();
    if (adminToken && adminToken.length < SAFE_TOKEN_LENGTH)
      services.log.warn("The admin token is short enough to guess; make one with `openssl rand -hex 32`.");
    await addAdminFromSettings(services);
  },
};

import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
// @ts-expect-error It ships no types.
import Provider from "oidc-provider";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { createSetupLink, resetAdmin } from "@/lib/auth/first-admin";
import type { SettingsInput } from "@/lib/config/settings";
import { prune } from "@/lib/store/retention";
import { apiClient, startCachescope, type TestCachescope } from "../support/cachescope";
import { startPostgres } from "../support/postgres";
import { freePort } from "../support/redis";
import { PASSWORD, visitor } from "./visitor";

const postgres = await startPostgres();
afterAll(() => postgres.stop());

const STORES = {
  SQLite: async () => ({}),
  PostgreSQL: async () => ({ databaseUrl: await postgres.newDatabase() }),
};

describe.each(Object.entries(STORES))("on %s", (_name, newStore) => {
  let app: TestCachescope;
  /** Another process, where the store allows one. */
  let second: TestCachescope;
  const people: Record<string, object> = {
    ada: { email: "ada@corp.example", email_verified: true, groups: ["sre"] },
    bob: { email: "bob@corp.example", email_verified: true },
    eve: { email: "eve@corp.example", email_verified: false },
    twin: { email: "root@example.com", email_verified: true, groups: ["sre"] },
  };
  const identityServer = createServer();

  beforeAll(async () => {
    await once(identityServer.listen(0, "127.0.0.1"), "listening");
    const issuer = `http://127.0.0.1:${(identityServer.address() as AddressInfo).port}`;
    const store: SettingsInput = await newStore();
    const roles = { operator: ["sre"], viewer: ["@corp.example"] };
    const oidc = { issuer, clientId: "cachescope", clientSecret: "s3cr+t/", roles };
    const settings = { ...store, oidc, trustedProxies: ["loopback"] };
    app = await startCachescope(settings);
    second = store.databaseUrl ? await startCachescope({ ...settings, publicUrl: app.url }) : app;
    // It warns of every default that is meant for development.
    vi.spyOn(console, "warn").mockReturnValue();
    vi.spyOn(console, "info").mockReturnValue();
    const provider = new Provider(issuer, {
      clients: [
        { client_id: "cachescope", client_secret: "s3cr+t/", redirect_uris: [`${app.url}/auth/callback/oidc`] },
      ],
      claims: { email: ["email", "email_verified"], profile: ["groups"] },
      findAccount: (_context: unknown, sub: string) => ({ accountId: sub, claims: () => ({ sub, ...people[sub] }) }),
    });
    identityServer.on("request", provider.callback());
  });
  afterAll(async () => {
    identityServer.close().closeAllConnections();
    await Promise.all([...new Set([app, second])].map((it) => it.stop()));
  });

  let visitors = 0;
  const browser = (to = app, address = `192.0.2.${++visitors}`) => visitor(to.url, { "x-forwarded-for": address });
  async function newcomer(email: string, role: string) {
    const { id } = await app.post("/people", { email, role, password: PASSWORD });
    const person = browser();
    expect((await person.signIn(email)).status).toBe(204);
    return { ...person, id };
  }

  test("the one-time link creates the admin, signs them in, and then no link works", async () => {
    const [code, spare] = [await createSetupLink(app.services), await createSetupLink(second.services)].map(
      (link) => link?.split("#")[1],
    );
    const first = browser();
    const account = { email: " Root@Example.com ", password: PASSWORD };
    expect((await first.request("GET", "/session")).body).toMatchObject({ user: null, setupNeeded: true });
    expect((await first.request("POST", "/setup", { ...account, code: "guess" })).status).toBe(403);
    expect((await first.request("POST", "/setup", { ...account, code, password: "short" })).status).toBe(400);
    const { status, headers } = await first.request("POST", "/setup", { ...account, code });
    expect([status, headers.get("set-cookie")]).toEqual([204, expect.stringMatching(/HttpOnly; SameSite=Lax$/)]);
    expect(await first.user()).toEqual({ name: "root@example.com", role: "admin", hasPassword: true });
    expect(
      (await browser().request("POST", "/setup", { ...account, email: "b@example.com", code: spare })).status,
    ).toBe(403);
    expect(await createSetupLink(app.services)).toBeUndefined();
  });

  test("the only admin cannot be demoted, disabled or removed", async () => {
    const path = `/people/${(await app.get("/people")).people[0].id}`;
    expect((await app.request("PATCH", path, { role: "viewer" })).status).toBe(409);
    expect((await app.request("PATCH", path, { disabled: true })).status).toBe(409);
    expect((await app.request("DELETE", path)).status).toBe(409);
  });

  test("a new role, a disabled account and a removal apply at once, in every process", async () => {
    const vic = await newcomer("vic@example.com", "viewer");
    const elsewhere = async (path: string) =>
      (await apiClient(second.url, null).request("GET", path, undefined, { cookie: vic.cookie() })).status;
    expect([await elsewhere("/targets"), await elsewhere("/people")]).toEqual([200, 403]);
    await app.request("PATCH", `/people/${vic.id}`, { role: "admin" });
    expect(await elsewhere("/people")).toBe(200);
    await app.request("PATCH", `/people/${vic.id}`, { disabled: true });
    expect(await elsewhere("/targets")).toBe(401);
    expect((await vic.signIn("vic@example.com")).body.error.message).toContain("disabled");
    await app.request("PATCH", `/people/${vic.id}`, { disabled: false });
    await vic.signIn("vic@example.com");
    expect(await elsewhere("/targets")).toBe(200);
    await app.request("DELETE", `/people/${vic.id}`);
    expect(await elsewhere("/targets")).toBe(401);
  });

  test("a new password ends the other sessions, and signing out ends this one", async () => {
    const pat = await newcomer("pat@example.com", "viewer");
    const old = pat.cookie();
    const userOf = async (cookie: string) =>
      (await apiClient(app.url, null).request("GET", "/session", undefined, { cookie })).body.user;
    const change = (currentPassword: string) =>
      pat.request("PUT", "/session/password", { currentPassword, password: "another password" });
    expect((await change("not my password")).status).toBe(400);
    expect((await change(PASSWORD)).status).toBe(204);
    const current = pat.cookie();
    expect([await userOf(old), await userOf(current)]).toEqual([null, expect.objectContaining({ role: "viewer" })]);
    await pat.request("DELETE", "/session");
    expect(await userOf(current)).toBeNull();
    expect(JSON.stringify([await app.get("/audit"), app.logs])).not.toMatch(/another password|long enough/);
  });

  test("guesses are limited by the client's own address, and the command line lets an admin back in", async () => {
    // What a client puts before the proxy's own entry is its word only, and a /64 is one client.
    const guesses = Array.from({ length: 12 }, (_, n) =>
      browser(n % 2 ? app : second, `198.51.100.${n}, 2001:db8::${n}`).signIn("root@example.com", "x".repeat(200)),
    );
    const statuses = (await Promise.all(guesses)).map(({ status }) => status).sort();
    expect(statuses).toEqual([...Array(10).fill(401), 429, 429]);
    const locked = browser(app, "2001:db8::1");
    expect((await locked.signIn("root@example.com")).status).toBe(429);
    expect((await browser().signIn("root@example.com")).status).toBe(204);
    expect(
      (await locked.signIn("root@example.com", await resetAdmin(app.services.db, "root@example.com"))).status,
    ).toBe(204);
  });

  test("others' failures do not stop someone who is signed in from changing their password", async () => {
    await app.post("/people", { email: "kim@example.com", role: "viewer", password: PASSWORD });
    const kim = browser();
    await kim.signIn("kim@example.com");
    const guess = () => kim.signIn("kim@example.com", "x".repeat(200));
    await Promise.all(Array.from({ length: 10 }, guess));
    expect((await guess()).status).toBe(429);
    const body = { currentPassword: PASSWORD, password: "another password" };
    expect((await kim.request("PUT", "/session/password", body)).status).toBe(204);
    expect(await kim.user()).toMatchObject({ name: "kim@example.com" });
  });

  /** Signs in at the provider as a browser would, and gives the page that Cachescope sends it on to. */
  async function signInByOidc(login: string, next = "/t/shop") {
    const person = browser();
    let url: string = (await person.request("POST", "/session/oidc", { next })).body.url;
    while (!url.startsWith(app.url)) {
      let reply = await person.go(url);
      const [, prompt] = /name="prompt" value="(\w+)"/.exec(await reply.text()) ?? [];
      if (prompt) reply = await person.go(url, { prompt, login, password: "any" });
      url = new URL(reply.headers.get("location")!, url).href;
    }
    const back = await person.go(url.replace(app.url, second.url));
    return { ...person, landed: back.headers.get("location") };
  }

  test("the OIDC provider's groups and verified addresses give the role, anew at each sign-in", async () => {
    const ada = await signInByOidc("ada");
    expect(ada.landed).toBe(`${app.url}/t/shop`);
    expect(await ada.user()).toEqual({ name: "ada@corp.example", role: "operator", hasPassword: false });
    const bob = await signInByOidc("bob", "//other.example/");
    expect([bob.landed, (await bob.user()).role]).toEqual([app.url, "viewer"]);

    people.ada = { ...people.ada, groups: [] };
    expect((await (await signInByOidc("ada")).user()).role).toBe("viewer");
    people.ada = { email: "ada@elsewhere.example", email_verified: true };
    expect((await signInByOidc("ada")).landed).toContain("error=no_role");
    expect(await ada.user()).toBeNull();
    const kept = await app.services.db.selectFrom("credentials").select(["accessToken", "idToken"]).execute();
    expect(kept.flatMap(Object.values).filter(Boolean)).toEqual([]);
  });

  test("OIDC keeps out an unverified address, a disabled person, and the twin of a local account", async () => {
    const { people: known } = await app.get("/people");
    const path = `/people/${known.find(({ email }: { email: string }) => email === "bob@corp.example").id}`;
    expect((await app.request("PATCH", path, { role: "admin" })).status).toBe(409);
    await app.request("PATCH", path, { disabled: true });
    for (const [login, error] of Object.entries({ eve: "no_role", bob: "disabled", twin: "account_not_linked" })) {
      const person = await signInByOidc(login);
      expect([person.landed, await person.user()]).toEqual([expect.stringContaining(`/sign-in?error=${error}`), null]);
    }
  });

  test("retention keeps live sessions and drops expired ones", async () => {
    const { db, settings } = app.services;
    const left = async (now: number) => {
      await prune(db, settings().history, now);
      return (await db.selectFrom("signIns").select("id").execute()).length;
    };
    expect(await left(Date.now())).toBeGreaterThan(0);
    expect(await left(Date.now() + 8 * 86_400_000)).toBe(0);
  });
});

test("an admin from the settings needs no link, and signs in while the OIDC provider is down", async () => {
  const oidc = { issuer: `http://127.0.0.1:${await freePort()}`, clientId: "a", roles: { viewer: ["*"] } };
  const app = await startCachescope({ admin: { email: "root@example.com", password: PASSWORD }, oidc });
  onTestFinished(() => app.stop());
  expect(await createSetupLink(app.services)).toBeUndefined();
  const root = visitor(app.url);
  expect((await root.request("POST", "/session/oidc", {})).status).toBe(503);
  expect((await root.signIn("root@example.com")).status).toBe(204);

  // With no trusted proxy, the header changes nothing.
  const guesses = Array.from({ length: 11 }, (_, n) =>
    visitor(app.url, { "x-forwarded-for": `192.0.2.${n}` }).signIn("root@example.com", "x".repeat(200)),
  );
  expect((await Promise.all(guesses)).map(({ status }) => status)).toContain(429);
});

test("behind a proxy that ends TLS, the cookie is Secure", async () => {
  const admin = { email: "root@example.com", password: PASSWORD };
  const app = await startCachescope({
    admin,
    publicUrl: "https://cache.example.com/",
    trustedProxies: ["127.0.0.0/8"],
  });
  onTestFinished(() => app.stop());
  const proxied = { "x-forwarded-proto": "https", "x-forwarded-host": "cache.example.com" };
  const root = visitor(app.url, { ...proxied, origin: "https://cache.example.com" });
  expect((await root.signIn(admin.email)).headers.get("set-cookie")).toMatch(/; Secure$/);
  expect((await root.user()).role).toBe("admin");
});

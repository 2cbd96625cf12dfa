import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { hasRole, roleSchema } from "@/lib/api/common";
import type { Endpoint } from "@/lib/api/endpoint";
import { api } from "@/lib/api/index";
import { ADMIN_TOKEN, apiClient, startCachescope } from "../support/cachescope";
import { startRedis } from "../support/redis";
import { PASSWORD, rawGet, visitor } from "./visitor";

const redis = await startRedis();
const targets = ["shop", "blog"].map((id) => ({ id, url: redis.url, backgroundScans: false }));
const app = await startCachescope({
  targets,
  publicUrl: "https://cache.example.com",
  allowedHosts: ["cachescope.internal"],
});
afterAll(async () => {
  await app.stop();
  await redis.stop();
});

const routes = Object.entries<Endpoint>(api);
const bearer = { authorization: `Bearer ${ADMIN_TOKEN}` };
const tokenClient = async (token: object) => apiClient(app.url, (await app.post("/tokens", token)).secret);

/** The body is one that no route takes, so that a call that gets in changes nothing. */
function call(client: ReturnType<typeof apiClient>, route: string, target = "shop") {
  const [method = "", path = ""] = route.split(" ");
  return client.request(
    method,
    path.replace(":target", target).replace(/:\w+/g, "x"),
    method === "GET" ? undefined : 0,
  );
}

describe("every route", () => {
  test("needs credentials, but for those that signing in needs", async () => {
    const open = [];
    for (const [route] of routes) {
      const { status } = await call(apiClient(app.url, null), route);
      if (status !== 401) open.push(route);
      else expect((await call(apiClient(app.url, "cachescope_unknown"), route)).status, route).toBe(401);
    }
    expect(open).toEqual(["GET /session", "POST /session", "DELETE /session", "POST /session/oidc", "POST /setup"]);
    for (const path of ["/metrics", "/api/v1/nothing", "/api/v2/targets"])
      expect((await fetch(app.url + path)).status, path).toBe(401);
  });

  test.each(roleSchema.options)("lets a %s in exactly where its contract says", async (role) => {
    const client = await tokenClient({ name: role, role });
    for (const [route, { role: needed }] of routes) {
      const { status } = await call(client, route);
      expect(status === 403, route).toBe(needed !== "public" && !hasRole(role, needed));
      expect(status, route).not.toBe(401);
    }
  });

  test("that a viewer may call only reads, or concerns their own account", () => {
    const writes = routes.filter(([route, { role }]) => role === "viewer" && !route.startsWith("GET"));
    expect(writes.map(([route]) => route)).toEqual([
      "POST /targets/:target/keys/search",
      "POST /targets/:target/keys/inspect",
      "PUT /session/password",
    ]);
  });

  test("hides the targets that a token is not for", async () => {
    const client = await tokenClient({ name: "shop only", role: "operator", targets: ["shop"] });
    await app.post("/targets/blog/deploys", { label: "v2" });
    for (const [route] of routes) {
      const { status, text } = await call(client, route, "blog");
      if (route.includes(":target")) expect(status, route).toBe(404);
      expect(text, route).not.toMatch(/\bblog\b/);
    }
    expect((await client.request("GET", "/targets/shop/overview")).status).toBe(200);
  });

  test("is in the OpenAPI document, with its parameters and schemas", async () => {
    const { paths } = await app.get("/openapi.json");
    const operations = Object.values<object>(paths).flatMap(Object.values);
    expect(new Set(operations.map(({ operationId }) => operationId)).size).toBe(routes.length);
    const overview = paths["/targets/{target}/overview"].get;
    expect(overview.parameters).toContainEqual(expect.objectContaining({ name: "window", in: "query" }));
    expect(overview.responses[200].content["application/json"].schema.properties).toHaveProperty("hitRate");
    expect(paths["/tokens"].post.requestBody.content["application/json"].schema.required).toEqual(["name", "role"]);
  });
});

test("a page sends a stranger to sign in, and remembers where they were going", async () => {
  const reply = await fetch(`${app.url}/t/shop/keys?range=1h`, { redirect: "manual" });
  expect(reply.headers.get("location")).toBe("/sign-in?next=%2Ft%2Fshop%2Fkeys%3Frange%3D1h");
  expect((await fetch(`${app.url}/auth/sign-up/email`, { method: "POST", redirect: "manual" })).status).toBe(302);
});

test.each([
  ["localhost:4379", 200],
  ["[::1]:4379", 200],
  ["10.1.2.3", 200],
  ["Cache.Example.com", 200],
  ["cachescope.internal:4379", 200],
  ["other.example", 403],
  ["localhost.other.example", 403],
  ["127.0.0.1.other.example:4379", 403],
])("the Host %s gets %i, and the health check answers any", async (host, status) => {
  expect((await rawGet(`${app.url}/api/v1/targets`, { ...bearer, host })).status).toBe(status);
  expect((await rawGet(`${app.url}/healthz`, { host })).status).toBe(200);
});

test("a request from another site is refused, whatever its credentials", async () => {
  const statusFrom = async (headers: Record<string, string>) =>
    (await app.request("POST", "/targets/shop/deploys", { label: "v1" }, headers)).status;
  for (const origin of ["https://other.example", "null", "http://127.0.0.1:1", "http://cache.example.com"])
    expect(await statusFrom({ origin }), origin).toBe(403);
  expect(await statusFrom({ "sec-fetch-site": "same-site" })).toBe(403);
  for (const origin of [app.url, "https://cache.example.com"]) expect(await statusFrom({ origin })).toBe(204);
});

test("replies carry security headers, errors too, and HSTS only over HTTPS", async () => {
  const { headers } = await rawGet(`${app.url}/api/v1/targets`, {});
  expect(headers).toMatchObject({
    "x-content-type-options": "nosniff",
    "x-frame-options": "DENY",
    "cache-control": "no-store",
  });
  expect(headers["content-security-policy"]).toContain("default-src 'none'");
  expect(headers).not.toHaveProperty("strict-transport-security");
  const proxied = await rawGet(`${app.url}/api/v1/targets`, { ...bearer, host: "cache.example.com" });
  expect(proxied.headers["strict-transport-security"]).toContain("max-age");
});

test("only large replies are compressed", async () => {
  const encoding = async (path: string) => (await app.request("GET", path)).headers.get("content-encoding");
  expect(await encoding("/openapi.json")).toBe("gzip");
  expect(await encoding("/targets")).toBeNull();
});

test("a body past its limit is refused with that limit", async () => {
  const { status, body } = await app.request("POST", "/session", {
    email: "a@example.com",
    password: "x".repeat(9000),
  });
  expect([status, body.error.message]).toEqual([413, expect.stringContaining("8 KB")]);
});

test("a body sent in chunks is read, and limited, like any other", async () => {
  const send = async (label: string) => {
    const body = new Blob([JSON.stringify({ label })]).stream();
    const init = { method: "POST", headers: bearer, body, duplex: "half" };
    return (await fetch(`${app.url}/api/v1/targets/shop/deploys`, init)).status;
  };
  expect([await send("v3"), await send("x".repeat(2_000_000)), await send("v4")]).toEqual([204, 413, 204]);
});

test("a refusal is recorded without the session key that it named", async () => {
  const pattern = "*session:0123456789abcdef0123456789abcdef";
  expect((await app.request("POST", "/targets/shop/invalidations", { pattern })).status).toBe(409);
  const [entry] = (await app.get("/audit")).entries;
  expect(entry).toMatchObject({ outcome: "refused", detail: { pattern: expect.stringContaining("*session:••••") } });
  expect(JSON.stringify(entry)).not.toContain("0123456789abcdef");
});

test("a token is shown once, stored as a hash, and dead when revoked or expired", async () => {
  const { id, secret } = await app.post("/tokens", { name: "deploy", role: "viewer" });
  const client = apiClient(app.url, secret);
  expect((await client.get("/session")).user).toMatchObject({ name: "token deploy", role: "viewer" });
  const stored = await app.services.db.selectFrom("apiTokens").selectAll().execute();
  expect(JSON.stringify([stored, await app.get("/tokens"), await app.get("/audit"), app.logs])).not.toContain(secret);
  expect(stored.find((row) => row.id === id)?.lastUsedAt).toBeGreaterThan(0);
  expect((await app.request("POST", "/tokens", { name: "deploy", role: "admin" })).status).toBe(409);

  await app.request("DELETE", `/tokens/${id}`);
  expect((await client.request("GET", "/targets")).status).toBe(401);
  const brief = await tokenClient({ name: "brief", role: "viewer", expiresInDays: 1e-9 });
  expect((await brief.request("GET", "/targets")).status).toBe(401);
  for (const token of [
    { role: "admin", targets: ["shop"] },
    { role: "viewer", targets: ["shpo"] },
  ])
    expect((await app.request("POST", "/tokens", { name: "bad", ...token })).status).toBe(400);
});

test("wrong tokens from one address are limited, and a right token or a session from it still works", async () => {
  const other = await startCachescope({
    admin: { email: "ada@example.com", password: PASSWORD },
    trustedProxies: ["loopback"],
  });
  onTestFinished(() => other.stop());
  const { secret } = await other.post("/tokens", { name: "scraper", role: "viewer" });
  const statusOf = async (token: string, headers = {}) =>
    (await apiClient(other.url, token).request("GET", "/targets", undefined, headers)).status;

  const wrong = await Promise.all(Array.from({ length: 102 }, (_, n) => statusOf(`wrong-${n}`)));
  expect(wrong.sort()).toEqual([...Array(100).fill(401), 429, 429]);
  expect(await statusOf("wrong", { "x-forwarded-for": "192.0.2.1" })).toBe(401);
  expect([await statusOf(ADMIN_TOKEN), await statusOf(secret)]).toEqual([200, 200]);
  // As behind a proxy that adds a token of its own.
  const ada = visitor(other.url, { authorization: "Bearer wrong" });
  expect((await ada.signIn("ada@example.com")).status).toBe(204);
  expect((await ada.request("GET", "/targets")).status).toBe(200);
});

test.each(["x", "two words", "cachescope_mine", "clé"])("the admin token may be %j", async (adminToken) => {
  const other = await startCachescope({ adminToken });
  expect((await apiClient(other.url, adminToken).request("GET", "/people")).status).toBe(200);
  expect((await apiClient(other.url, `${adminToken}x`).request("GET", "/people")).status).toBe(401);
  expect(other.logs.join()).toContain("short enough to guess");
  await other.stop();
});

test("the demo needs no sign-in, checks Host and Origin, and calls no other server", async () => {
  const demo = await startCachescope({ targets: targets.slice(0, 1) }, { demo: {} });
  const stranger = apiClient(demo.url, null);
  expect(await stranger.get("/session")).toMatchObject({ demo: true, user: { role: "admin" } });
  expect((await rawGet(`${demo.url}/api/v1/targets`, { host: "other.example" })).status).toBe(403);
  expect((await stranger.request("GET", "/targets", undefined, { origin: "https://other.example" })).status).toBe(403);

  const lists = Object.keys(await stranger.get("/settings"));
  const calling = lists.filter((list) => !["namespaces", "protectionRules"].includes(list));
  for (const path of ["/connection-tests", ...calling.map((list) => `/settings/${list}`)])
    expect((await stranger.request("POST", path, { name: "a", url: redis.url })).status, path).toBe(409);
  expect((await stranger.request("PUT", "/settings/targets/fixed-0", { url: redis.url })).status).toBe(409);
  expect((await stranger.request("POST", "/settings/namespaces", { pattern: "a:*" })).status).toBe(200);
  await demo.stop();
});

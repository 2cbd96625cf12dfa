import { readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, test } from "vitest";
import type { SettingsInput } from "@/lib/config/settings";
import { startCachescope, type TestCachescope } from "../support/cachescope";
import { makeCertificates } from "../support/certificates";
import { startPostgres } from "../support/postgres";
import { freePort, startRedis, tempDir } from "../support/redis";

const SECRET = "hunter2/+=#@";
const [redis, other] = await Promise.all([
  startRedis([`requirepass "${SECRET}"`, "user watcher on >watching +info +ping +scan"], {
    client: { password: SECRET },
  }),
  startRedis(),
]);
const urlWithSecret = `redis://:${encodeURIComponent(SECRET)}@${redis.address}`;
const app = await startCachescope({ targets: [{ id: "fixed", url: `redis://:hunter2@${other.address}` }] });
afterAll(() => Promise.all([app.stop(), redis.stop(), other.stop()]));

async function start(settings: SettingsInput) {
  const started = await startCachescope(settings);
  onTestFinished(() => started.stop());
  return started;
}
const statuses = async (of: TestCachescope) =>
  (await of.get("/targets")).targets.map(({ status }: { status: string }) => status);

test("a connection test says what answered, or what failed", async () => {
  const attempt = (target: object) => app.post("/connection-tests", target);
  expect(await attempt({ url: urlWithSecret })).toEqual({
    ok: true,
    message: expect.stringMatching(/^Connected to \w+ \d/),
    warnings: [],
  });
  const failures: [object, string][] = [
    [{ url: redis.url }, "needs a password"],
    [{ url: redis.url, password: "wrong" }, "rejected the user name or password"],
    [{ url: `${urlWithSecret}/99` }, "SELECT"],
    [{ url: `127.0.0.1:${await freePort()}` }, "nothing is listening"],
  ];
  for (const [target, cause] of failures)
    expect(await attempt(target)).toMatchObject({ ok: false, message: expect.stringContaining(cause) });
  expect(await attempt({ url: redis.url, username: "watcher", password: "watching" })).toMatchObject({
    ok: true,
    warnings: [expect.stringContaining("MEMORY USAGE"), expect.stringContaining("SLOWLOG")],
  });
});

test("an added target is watched at once, and its password is neither shown, logged nor stored in clear", async () => {
  const item = await app.post("/settings/targets", { url: urlWithSecret, name: "Shop" });
  expect(item).toMatchObject({ value: { url: redis.url, name: "Shop" }, secrets: ["password"], fixed: false });
  await expect.poll(() => statuses(app)).toEqual(["up", "up"]);
  await app.post("/settings/alertChannels", {
    type: "slack",
    name: "ops",
    url: `${app.url}/hunter2`,
    targets: ["Shop"],
  });

  const audit = await app.get("/audit");
  expect(audit.entries[1]).toMatchObject({ actor: "admin", action: "settings.add", summary: "Add the target Shop" });
  const files = readdirSync(app.dataDir).map((name) => readFileSync(join(app.dataDir, name), "latin1"));
  expect(JSON.stringify([await app.get("/settings"), audit, app.logs, files])).not.toContain("hunter2");
  expect(statSync(join(app.dataDir, "encryption.key")).mode & 0o077).toBe(0);
});

test("an edit keeps a secret that it leaves out, but never for another server", async () => {
  const { id, value } = (await app.get("/settings")).targets[1];
  const save = (changes: object) => app.request("PUT", `/settings/targets/${id}`, { ...value, ...changes });
  expect((await save({ environment: "staging" })).body.secrets).toEqual(["password"]);
  expect((await app.post(`/connection-tests?item=${id}`, value)).ok).toBe(true);

  for (const changes of [{ url: other.url }, { addressMap: { [redis.address]: other.address } }]) {
    expect((await save(changes)).body.error.message).toContain("enter `password` again");
    expect((await app.request("POST", `/connection-tests?item=${id}`, { ...value, ...changes })).status).toBe(400);
  }
  expect((await save({ name: "Store" })).body.error.message).toContain(
    "alert channel ops refers to this target as Shop",
  );
  const moved = await save({ url: other.url, password: null, id: undefined });
  expect(moved.body).toMatchObject({ secrets: [], value: { id: value.id, url: other.url } });
  await app.request("DELETE", `/settings/targets/${id}`);
  expect(await statuses(app)).toHaveLength(1);
  expect((await app.get("/settings")).alertChannels[0].problem).toBe("No target has the id or name Shop.");
});

test("a target with a private CA and a client certificate is tested and added, and its key is a secret", async () => {
  const { redisConfig, ...tls } = makeCertificates();
  const port = await freePort();
  const secure = await startRedis([`tls-port ${port}`, ...redisConfig]);
  onTestFinished(() => secure.stop());
  const url = `rediss://127.0.0.1:${port}`;
  expect((await app.post("/connection-tests", { url })).message).toContain("unknown CA");
  const { id, value, secrets } = await app.post("/settings/targets", { url: `127.0.0.1:${port}`, tls });
  expect([value.url, value.tls, secrets]).toEqual([url, { ca: tls.ca, cert: tls.cert }, ["tls.key"]]);
  expect((await app.post(`/connection-tests?item=${id}`, value)).ok).toBe(true);
  await app.request("DELETE", `/settings/targets/${id}`);
});

test.each([
  ["PUT", "targets/fixed-0", { url: "a" }, 409, "change it there"],
  ["DELETE", "targets/fixed-0", undefined, 409, "change it there"],
  ["POST", "targets", { id: "fixed", url: other.url }, 409, "exists already"],
  ["POST", "targets", { url: "http://:hunter2@a" }, 400, "must start with redis://"],
  ["POST", "protectionRules", { pattern: "a:*", target: "fxied" }, 400, "No target has the id or name fxied"],
  ["POST", "namespaces", { patern: "a:*" }, 400, "`patern` is not a setting"],
  ["POST", "webhooks", { name: "cdn" }, 400, "`url` is missing"],
  ["POST", "adminToken", {}, 404, "no such list"],
])("%s %s with %j is refused, and changes nothing", async (method, path, body, status, cause) => {
  const before = app.services.settings();
  const reply = await app.request(method, `/settings/${path}`, body);
  expect([reply.status, reply.body.error.message]).toEqual([status, expect.stringContaining(cause)]);
  expect(app.services.settings()).toBe(before);
});

test("stored items outlast a restart, yield to the command line, and wait for the right key", async () => {
  const dataDir = tempDir();
  onTestFinished(() => rmSync(dataDir, { recursive: true }));
  async function during(settings: SettingsInput, check: (running: TestCachescope) => Promise<unknown>) {
    const running = await startCachescope({ dataDir, ...settings });
    await check(running).finally(() => running.stop());
  }
  await during({}, async ({ post }) => {
    await post("/settings/targets", { url: urlWithSecret });
    await post("/settings/protectionRules", { pattern: "cart:*" });
  });
  await during({ encryptionKey: "another key of thirty-two letters" }, async ({ get, services }) => {
    expect((await get("/settings")).targets[0].problem).toContain("another encryption key");
    expect(services.settings()).toMatchObject({ targets: [], protectionRules: [{ pattern: "cart:*" }] });
  });
  await during({ targets: [{ url: urlWithSecret }] }, async ({ get }) => {
    expect((await get("/settings")).targets).toMatchObject([
      { fixed: true },
      { problem: expect.stringContaining("also gives") },
    ]);
  });
  await during({}, (running) => expect.poll(() => statuses(running)).toEqual(["up"]));
});

test("a metrics endpoint's URL is a secret, even one that was stored in clear", async () => {
  const own = await startCachescope({ targets: [{ id: "shop", url: redis.url, backgroundScans: false }] });
  onTestFinished(() => own.stop());
  const { db } = own.services;
  const value = { name: "web", target: "shop" };
  const body = JSON.stringify({ ...value, url: `${own.url}/healthz?key=hunter2` });
  const row = { id: "old", list: "prometheusEndpoints", name: "web", body, secrets: null, revision: "1" };
  await db.insertInto("settingItems").values(row).execute();

  const [shown] = (await own.get("/settings")).prometheusEndpoints;
  expect(shown).toMatchObject({ address: own.url, secrets: ["url"], problem: null });
  expect((await own.request("PUT", "/settings/prometheusEndpoints/old", value)).status).toBe(200);
  expect(own.services.settings().prometheusEndpoints[0]?.url).toContain("hunter2");
  const stored = await db.selectFrom("settingItems").selectAll().execute();
  expect(JSON.stringify([shown, stored, await own.get("/audit")])).not.toContain("hunter2");
});

test("on PostgreSQL, a change in one process reaches the others, and a secret needs a shared key", async () => {
  const postgres = await startPostgres();
  onTestFinished(() => postgres.stop());
  const databaseUrl = await postgres.newDatabase();
  const keyless = await start({ databaseUrl });
  const refused = await keyless.request("POST", "/settings/targets", { url: urlWithSecret });
  expect(refused.body.error.message).toContain("CACHESCOPE_ENCRYPTION_KEY");

  const shared = { databaseUrl, encryptionKey: "0123456789abcdef".repeat(4) };
  const [first, second] = [await start(shared), await start(shared)];
  const { id } = await first.post("/settings/targets", { url: urlWithSecret });
  await expect.poll(() => statuses(second)).toEqual(["up"]);
  await second.request("DELETE", `/settings/targets/${id}`);
  await expect.poll(() => statuses(first)).toEqual([]);
});

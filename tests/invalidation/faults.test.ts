import { once } from "node:events";
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, describe, expect, it, onTestFinished, vi } from "vitest";
import type { SettingsInput } from "@/lib/config/settings";
import { Pacer } from "@/lib/keyspace/pacer";
import { serveBin } from "../support/bin";
import { apiClient, startCachescope, type TestCachescope } from "../support/cachescope";
import { startCluster, startRedis, type TestCluster, type TestRedis } from "../support/redis";
import { cache, fill, names, numbered, startRelay, startRelayed } from "./support";

const KEYS = 6000;
const quiet = { backgroundScans: false };

async function cachescope(settings: SettingsInput) {
  const app = await startCachescope(settings);
  onTestFinished(() => app.stop());
  return app;
}

async function relayTo(server: TestRedis) {
  const relay = await startRelay(server.port);
  onTestFinished(() => relay.stop());
  return relay;
}

describe("on one server", async () => {
  const { redis, relay, app } = await startRelayed();
  beforeEach(async () => {
    await redis.client.flushall();
    await fill(redis.url, "item:", KEYS);
    await cache(redis.client, ["item:lock", "other:1"]);
  });
  const left = async () => (await redis.client.dbsize()) - 2;

  async function deleteUntilHeld(api: Pick<TestCachescope, "post"> = app) {
    relay.hold(/UNLINK/, 2);
    const { id } = await api.post("T/invalidations", { pattern: "item:*" });
    await relay.held();
    return id as string;
  }

  async function stop(id: string, verb: string) {
    const stopping = app.post(`/jobs/${id}/${verb}`);
    await expect.poll(async () => (await app.get(`/jobs/${id}`)).state).not.toBe("running");
    relay.release();
    return stopping;
  }

  it("a delete pauses, resumes, and counts each key once", async () => {
    const id = await deleteUntilHeld();
    const paused = await stop(id, "pause");
    expect(await left()).toBeGreaterThan(0);
    expect(paused).toMatchObject({ state: "paused", result: { affected: KEYS - (await left()) } });
    await app.post(`/jobs/${id}/resume`);
    expect(await app.ended(id)).toMatchObject({ state: "done", result: { affected: KEYS, protected: 1 } });
    expect((await app.get("T/events")).events.filter(({ jobId }: { jobId: string }) => jobId === id)).toHaveLength(1);
  });

  it("a cancelled delete stops, says how far it got, and tells clients", async () => {
    const id = await deleteUntilHeld();
    const listener = redis.client.duplicate();
    onTestFinished(() => listener.disconnect());
    await listener.subscribe("cachescope:invalidate");
    const heard = once(listener, "message");
    const cancelled = await stop(id, "cancel");
    expect(await left()).toBeGreaterThan(0);
    expect(cancelled).toMatchObject({ state: "cancelled", result: { affected: KEYS - (await left()) } });
    expect(JSON.parse((await heard)[1])).toEqual({ db: 0, pattern: "item:*" });
  });

  it("gentle actions that run together share one part of the server's thread", async () => {
    const rests = vi.spyOn(Pacer.prototype, "rest");
    onTestFinished(() => rests.mockRestore());
    relay.hold(/SCAN/);
    const jobs = await Promise.all([1, 2].map(() => app.post("T/previews", { pattern: "item:*", db: 0 })));
    for (const { id } of jobs) await expect.poll(async () => (await app.get(`/jobs/${id}`)).note).toMatch(/Waiting/);
    relay.release();
    for (const { id } of jobs) expect((await app.ended(id)).result.matched).toBe(KEYS + 1);
    expect(rests.mock.calls.map(([, , sharedBy]) => sharedBy)).toContain(2);
  });

  it("a second pass takes entries that were refilled", async () => {
    const { id } = await app.post("T/invalidations", { pattern: "item:*", secondPassSeconds: 1 });
    await expect.poll(async () => (await app.get(`/jobs/${id}`)).note, { interval: 20 }).toMatch(/second pass/);
    await cache(redis.client, ["item:refilled"]);
    expect((await app.ended(id)).result).toMatchObject({ affected: KEYS + 1, protected: 1 });
  });

  it.each(["dropReplyTo", "dropRequest"] as const)("a delete reads back after a lost connection (%s)", async (rule) => {
    relay.rules[rule] = /UNLINK/;
    expect((await app.run("T/invalidations", { key: "item:7" })).result.affected).toBe(1);
    relay.rules[rule] = /UNLINK/;
    expect((await app.run("T/invalidations", { pattern: "item:*" })).result).toMatchObject({
      affected: KEYS - 1,
      protected: 1,
    });
    expect(await left()).toBe(0);
  });

  it("a job goes on past an empty page, a repeated key, a key that has gone and a 64-bit cursor", async () => {
    const bulk = (text: string) => `$${text.length}\r\n${text}\r\n`;
    const pages: Record<string, [string, ...string[]]> = {
      "0": ["9286422431637966426"],
      "9286422431637966426": ["5", "item:1", "item:lock", "item:gone"],
      "5": ["0", "item:1", "item:lock", "item:2", "item:2"],
    };
    relay.rules.answer = (request) => {
      const [next, ...keys] = pages[/SCAN\r\n\$\d+\r\n(\d+)/.exec(request)?.[1] ?? ""] ?? [];
      return next && `*2\r\n${bulk(next)}*${keys.length}\r\n${keys.map(bulk).join("")}`;
    };
    onTestFinished(() => void (relay.rules.answer = () => undefined));
    expect((await app.run("T/previews", { pattern: "item:*" })).result).toMatchObject({ matched: 3, protected: 1 });
    expect((await app.run("T/invalidations", { pattern: "item:*" })).result).toMatchObject({
      affected: 2,
      protected: 1,
    });
  });

  it("a delete carries on through a restart of Redis, which brings deleted keys back", async () => {
    await redis.client.save();
    const id = await deleteUntilHeld();
    await redis.kill();
    relay.release();
    await expect.poll(async () => (await app.get(`/jobs/${id}`)).note).toMatch(/Waiting for Redis/);
    await redis.restart();
    expect(await app.ended(id)).toMatchObject({ state: "done", result: { protected: 1 } });
    expect(await names(redis.client)).toEqual(["item:lock", "other:1"]);
  });

  it("after Cachescope is killed, a delete comes back paused and a bump is not doubled", async () => {
    await redis.client.set("shop:version:list", 4);
    const args = [relay.url, "--data-dir", join(redis.dir, "store")];
    const first = await serveBin(args);
    onTestFinished(async () => void (await first.stop()));
    // The bump has been applied, and is held before it can say so.
    relay.hold(/PUBLISH/);
    const bump = await first.post("T/bumps", { namespace: "shop:list" });
    await relay.held();
    await first.stop("SIGKILL");
    relay.forget();

    const second = await serveBin(args);
    onTestFinished(async () => void (await second.stop()));
    expect(await second.ended(bump.id)).toMatchObject({ state: "done", result: { from: 4, to: 5 } });
    expect(await redis.client.get("shop:version:list")).toBe("5");
    const large = await deleteUntilHeld(second);
    await second.stop("SIGKILL");
    relay.forget();

    const before = await left();
    const third = await serveBin(args);
    onTestFinished(async () => void (await third.stop()));
    await expect.poll(() => third.get(`/jobs/${large}`)).toMatchObject({ state: "paused", interrupted: true });
    expect(await left()).toBe(before);
    await third.post(`/jobs/${large}/resume`);
    expect((await third.ended(large)).state).toBe("done");
    expect(await names(redis.client)).toEqual(["item:lock", "other:1", "shop:version:list"]);
  });

  it("a user who may not read TTLs gets a failure, never an unguarded delete", async () => {
    await redis.client.acl("SETUSER", "blind", "on", ">pw", "~*", "+@all", "-pttl");
    const blind = await cachescope({ targets: [{ url: redis.url, username: "blind", password: "pw", ...quiet }] });
    expect((await blind.run("T/invalidations", { pattern: "item:*" })).error).toMatch(/PTTL/);
    expect(await left()).toBe(KEYS);
  });

  it("a user without MEMORY or PUBLISH loses only sizes and the message to clients, and is told", async () => {
    await redis.client.acl("SETUSER", "plain", "on", ">pw", "~*", "+@all", "-memory", "-publish");
    const plain = await cachescope({ targets: [{ url: redis.url, username: "plain", password: "pw", ...quiet }] });
    expect((await plain.run("T/previews", { pattern: "item:*" })).result).toMatchObject({
      matched: KEYS + 1,
      bytes: null,
    });
    const { result } = await plain.run("T/invalidations", { namespace: "item" });
    expect(result).toMatchObject({ affected: KEYS, publishError: expect.stringMatching(/PUBLISH/) });
  });

  it("only an admin can lift a rule, and a viewer can change nothing", async () => {
    const as = async (role: string) => apiClient(app.url, (await app.post("/tokens", { name: role, role })).secret);
    const lift = { pattern: "item:*", lift: ["lock"], reason: "stuck" };
    expect((await (await as("operator")).request("POST", "T/invalidations", lift)).status).toBe(403);
    expect((await (await as("viewer")).request("POST", "T/invalidations", { pattern: "item:*" })).status).toBe(403);
    expect(await left()).toBe(KEYS);
  });
});

describe("on a cluster", () => {
  let cluster: TestCluster;
  beforeAll(async () => {
    cluster = await startCluster({ replicas: true });
  });
  afterAll(() => cluster.stop());
  const keysOn = async (nodes: TestRedis[]) =>
    (await Promise.all(nodes.map(({ client }) => names(client)))).flat().sort();
  const idOf = async ({ client }: TestRedis) => String(await client.call("CLUSTER", "MYID"));

  /** A delete that is held on the first shard, part of the way through. */
  async function deleteUntilHeld() {
    await fill(cluster.url, "item:", KEYS);
    const relay = await relayTo(cluster.primaries[0]!);
    const addressMap = { [cluster.primaries[0]!.address]: relay.address };
    const app = await cachescope({ targets: [{ url: cluster.primaries[1]!.url, addressMap, ...quiet }] });
    relay.hold(/UNLINK/, 1);
    const { id } = await app.post("T/invalidations", { pattern: "item:*" });
    await relay.held();
    return { app, relay, id };
  }

  async function startMigration(key: string, from: TestRedis, to: TestRedis) {
    const slot = Number(await from.client.call("CLUSTER", "KEYSLOT", key));
    await to.client.call("CLUSTER", "SETSLOT", slot, "IMPORTING", await idOf(from));
    await from.client.call("CLUSTER", "SETSLOT", slot, "MIGRATING", await idOf(to));
    return {
      move: (keys: string[]) => from.client.call("MIGRATE", "127.0.0.1", to.port, "", 0, 5000, "KEYS", ...keys),
      async finish() {
        for (const { client } of [to, ...cluster.primaries])
          await client.call("CLUSTER", "SETSLOT", slot, "NODE", await idOf(to));
      },
    };
  }

  it("previews, fades, deletes and bumps on every shard, and refuses another database", async () => {
    await fill(cluster.url, "shop:v1:page:", 900);
    await cache(cluster.client, ["shop:v1:page:lock"]);
    await cluster.client.set("shop:version:page", 1);
    const app = await cachescope({ targets: [{ url: cluster.replicas[0]!.url }] });
    const pattern = "shop:v1:*";
    expect((await app.run("T/bumps", { namespace: "shop:page" })).result).toMatchObject({ from: 1, to: 2 });
    expect((await app.run("T/previews", { pattern })).result).toMatchObject({ matched: 901, protected: 1 });
    expect((await app.run("T/invalidations", { pattern, db: 1 })).state).toBe("failed");
    expect((await app.run("T/invalidations", { key: "shop:v1:page:7" })).result.affected).toBe(1);
    expect((await app.run("T/invalidations", { namespace: "shop:page", version: "old" })).result.affected).toBe(899);
    await fill(cluster.url, "shop:v1:page:", 90);
    expect((await app.run("T/invalidations", { pattern, mode: "fade", fadeSeconds: 1 })).result.affected).toBe(90);
    await expect.poll(() => keysOn(cluster.primaries)).toEqual(["shop:v1:page:lock", "shop:version:page"]);
    await Promise.all(cluster.primaries.map(({ client }) => client.flushall()));
  });

  it("follows a slot that moves, in the middle of a delete, to a shard that has been scanned", async () => {
    const [from, to] = cluster.primaries as [TestRedis, TestRedis];
    const { app, relay, id } = await deleteUntilHeld();
    await expect.poll(() => to.client.dbsize()).toBe(0);
    // {b} is in the first shard's range.
    const moved = numbered("item:{b}:", 50);
    await cache(from.client, moved);
    const migration = await startMigration("{b}", from, to);
    const slot = Number(await from.client.call("CLUSTER", "KEYSLOT", "{b}"));
    await migration.move((await from.client.call("CLUSTER", "GETKEYSINSLOT", slot, 1000)) as string[]);
    await migration.finish();
    relay.release();
    expect(await app.ended(id)).toMatchObject({ state: "done", result: { affected: KEYS + 50 } });
    expect(await keysOn(cluster.primaries)).toEqual([]);
  });

  it("clears what it can while a slot is left half moved, and does not say done", async () => {
    const [to, from] = cluster.primaries as [TestRedis, TestRedis];
    const stuck = numbered("item:{b}:", 10);
    await fill(cluster.url, "item:", 300);
    await cache(from.client, stuck);
    const migration = await startMigration("{b}", from, to);
    await migration.move(stuck.slice(5));
    const app = await cachescope({ targets: [{ url: cluster.url, ...quiet }], actionPatienceSeconds: 1 });
    const job = await app.run("T/invalidations", { pattern: "item:*" });
    expect(job).toMatchObject({
      state: "failed",
      error: expect.stringMatching(/Slots are still moving/),
      result: { affected: 305 },
    });
    await migration.finish();
    expect((await app.run("T/invalidations", { pattern: "item:*" })).result.affected).toBe(5);
  });

  it("follows a failover in the middle of a delete", async () => {
    const [old, heir] = [cluster.primaries[0]!, cluster.replicas[0]!];
    const { app, relay, id } = await deleteUntilHeld();
    await expect.poll(() => heir.client.dbsize()).toBeGreaterThan(0);
    await old.kill();
    relay.release();
    await heir.client.call("CLUSTER", "FAILOVER", "TAKEOVER");
    expect((await app.ended(id)).state).toBe("done");
    expect(await keysOn([heir, ...cluster.primaries.slice(1)])).toEqual([]);
  });

  it("waits for a shard that has no primary, and then fails", async () => {
    const app = await cachescope({ targets: [{ url: cluster.primaries[1]!.url, ...quiet }], actionPatienceSeconds: 1 });
    await cluster.replicas[0]!.kill();
    expect(await app.run("T/invalidations", { pattern: "item:*", db: 0 })).toMatchObject({ state: "failed" });
  });
});

it("follows a Sentinel failover that turns the primary into a replica in the middle of a delete", async () => {
  const primary = await startRedis(["repl-diskless-sync-delay 0"]);
  const replica = await startRedis([`replicaof 127.0.0.1 ${primary.port}`]);
  await fill(primary.url, "item:", KEYS);
  await primary.client.set("shop:version:list", 1);
  await expect.poll(() => replica.client.dbsize()).toBe(KEYS + 1);
  const sentinel = await startRedis([`sentinel monitor main 127.0.0.1 ${primary.port} 1`], { sentinel: true });
  const relay = await relayTo(primary);
  const url = `redis+sentinel://${sentinel.address}/main`;
  const app = await startCachescope({ targets: [{ url, addressMap: { [primary.address]: relay.address }, ...quiet }] });
  onTestFinished(() => app.stop().finally(() => Promise.all([primary, replica, sentinel].map((it) => it.stop()))));

  relay.hold(/UNLINK/, 2);
  const { id } = await app.post("T/invalidations", { pattern: "item:*" });
  await relay.held();
  await expect.poll(() => sentinel.client.call("SENTINEL", "FAILOVER", "main").catch(String)).toBe("OK");
  await expect.poll(() => replica.client.info("replication")).toContain("role:master");
  await primary.client.replicaof("127.0.0.1", replica.port);
  relay.release();
  expect((await app.ended(id)).state).toBe("done");
  expect(await names(replica.client)).toEqual(["shop:version:list"]);
  expect((await app.run("T/bumps", { namespace: "shop:list" })).state).toBe("done");
  expect(await replica.client.get("shop:version:list")).toBe("2");
});

import { describe, test } from "vitest";
import { findingsOfCensus } from "@/lib/findings/one-pass";
import { readCensus } from "@/lib/keyspace/stored";
import { RedisTarget } from "@/lib/redis/target";
import { HEALTHY, itemsOf, send, serve, stage, watch } from "./stage";

const MB = 2 ** 20;

describe.concurrent("findings that rest on a census", () => {
  test("a big key is named, with its pattern alone in the title, and closes once its button has deleted it", async (context) => {
    const { redis, app, expect } = await stage(context);
    await send(redis, 50, (p, n) => p.set(`shop:page:${n}`, "x", "EX", 3600));
    await redis.client.set("shop:page:900", "x".repeat(0.7 * MB), "EX", 3600);
    await redis.client.set("cachescope:bloom:shop", "x".repeat(2 * MB));
    await app.census();
    await app.staysQuiet(2);

    await redis.client.set("shop:page:4711", "x".repeat(2 * MB), "EX", 3600);
    await app.census();
    const first = await app.opens("big-key", { severity: "warning", subject: "shop:page:4711" });
    expect(first.title).toContain("shop:page:*");
    expect(JSON.stringify([first.title, first.publicSubject, first.evidence.facts, first.remedy.advice])).not.toContain(
      "4711",
    );

    await redis.client.set("shop:page:4711", "x".repeat(11 * MB), "EX", 3600);
    await app.census();
    const { remedy } = await app.opens("big-key", { id: first.id, severity: "critical" });
    expect(remedy.actions).toEqual([{ do: "delete-key", key: "shop:page:4711", db: 0 }]);
    await app.run("T/invalidations", { key: "shop:page:4711", db: 0 });
    await app.closes("big-key");
    expect(await app.history()).toMatchObject([{ id: first.id, severity: "critical", closedAt: expect.any(Number) }]);
  });

  test("a big key with no namespace keeps its name out of what alerts carry", async (context) => {
    const { redis, app, expect } = await stage(context);
    await redis.client.set("acmeexport", "x".repeat(2 * MB), "EX", 3600);
    await app.census();
    const { title, publicSubject } = await app.opens("big-key", { subject: "acmeexport" });
    expect(title + publicSubject).not.toContain("acme");
  });

  test("a huge queue is a big key with no Delete button", async (context) => {
    const { redis, app, expect } = await stage(context, ["maxmemory 64mb"]);
    await redis.client.rpush("celery", ...Array.from({ length: 12_000 }, (_, n) => `job ${n}`.padEnd(120, ".")));
    await app.census();
    expect((await app.opens("big-key", { subject: "celery" })).remedy.actions).toEqual([]);
  });

  test("a cliff is forecast and spread, while jittered and steadily short TTLs are none", async (context) => {
    const { redis, app, expect } = await stage(context);
    await send(redis, 4000, (p, n) => p.set(`shop:detail:${n}`, "x", "EX", 3000 + (n % 600)));
    await send(redis, 12_000, (p, n) => p.set(`shop:tick:${n}`, "x", "PX", 1 + n * 3));
    await app.census();
    await app.staysQuiet(2);

    await send(redis, 3000, (p, n) => p.set(`shop:offer:${n}`, "x", "EX", 900));
    const due = Date.now() + 900_000;
    await app.census();
    const { remedy } = await app.opens("expiry-cliff", { subject: "shop:offer", severity: "warning" });
    const [action] = remedy.actions;
    if (action?.do !== "spread-ttls") throw new Error("There is no Spread TTLs button.");
    const { from, to, namespace, db, seconds } = action;
    expect([from < due, due < to]).toEqual([true, true]);
    const job = await app.run("T/invalidations", {
      namespace,
      db,
      mode: "fade",
      fadeSeconds: seconds,
      expiring: { from, to },
    });
    expect(job.result.affected).toBe(3000);
    await app.closes("expiry-cliff");
  });

  test("queues are at risk under allkeys only, in any database, and share a database only with cache", async (context) => {
    const { redis, app, expect } = await stage(context, ["maxmemory 64mb", "maxmemory-policy volatile-lru"]);
    await send(redis, 50, (p, n) => p.set(`tv:schedule:${n}`, "x", "EX", 3600));
    await redis.client.pipeline().select(3).rpush("bull:mail:wait", "1").set("bull:mail:id", 1).select(0).exec();
    await app.census();
    await app.staysQuiet(2);
    expect(await app.open()).toEqual([]);

    await redis.client.config("SET", "maxmemory-policy", "allkeys-lfu");
    const { remedy } = await app.opens("evictable-queue", { severity: "critical", db: 3 });
    expect(remedy.snippets[0]?.code).toBe("CONFIG SET maxmemory-policy volatile-lru");
    await redis.client.rpush("celery", "job");
    await app.census();
    expect(itemsOf(await app.opens("shared-database", { severity: "info", db: 0 }))).toEqual(["celery", "tv:schedule"]);
  });

  test("old versions count only under a version key, and a lost version key is repaired", async (context) => {
    const { redis, app, expect } = await stage(context);
    await send(redis, 200, (p, n) => p.set(`api:v${1 + (n % 2)}:users:${n}`, "x", "EX", 3600));
    await send(redis, 100, (p, n) => p.set(`shop:v7:detail:${n}`, "x", "EX", 3600));
    await redis.client.set("shop:version:detail", 7);
    await app.census();
    await app.judged(2);
    expect(await app.history()).toEqual([]);

    await send(redis, 300, (p, n) => p.set(`shop:v6:detail:${n}`, "x", "EX", 3600));
    await app.census();
    await app.opens("old-versions", { subject: "shop:detail", severity: "info" });
    await app.run("T/invalidations", { namespace: "shop:detail", db: 0, version: "old" });
    await app.closes("old-versions");

    await redis.client.del("shop:version:detail");
    const { title } = await app.opens("version-reset", { subject: "shop:detail", severity: "critical" });
    expect(title).toContain("vanished at 7");
    await app.run("T/bumps", { namespace: "shop:detail", db: 0, repair: true });
    await app.closes("version-reset");
  });

  test("missing and long TTLs are pointed out, unless the namespace stays the same size", async (context) => {
    const redis = await serve(context);
    await send(redis, 200, (p, n) => p.set(`geo:country:${n}`, "x").set(`shop:price:${n}`, "x", "EX", 50));
    await redis.client.set("lock:import", "1", "EX", 600);
    const app = await watch(context, redis.url, { namespaces: [{ pattern: "shop:price:*", maxStalenessSeconds: 60 }] });
    await app.census();
    await app.census();
    await app.judged(2);
    context.expect(await app.history()).toEqual([]);

    await send(redis, 200, (p, n) => p.set(`shop:view:${n}`, "x").set(`shop:price:${n}`, "x", "EX", 3600));
    await redis.client.persist("lock:import");
    await app.census();
    await app.opens("no-ttl", { subject: "shop:view", severity: "info" });
    await app.opens("no-ttl", { title: context.expect.stringContaining("A lock in lock") });
    await app.opens("long-ttl", { subject: "shop:price", severity: "info" });
    context.expect(await app.open("no-ttl")).toHaveLength(2);
  });

  test("each fault of key design is named once", async (context) => {
    const { redis, app, expect } = await stage(context);
    await send(redis, 100, (p, n) => {
      for (const key of [`${n * 7919}`, `q:${"x".repeat(300)}${n}`, `search:red shoes ${n}`]) p.set(key, 1, "EX", 3600);
      for (const field of ["name", "email", "age"]) p.set(`user:${n}:${field}`, 1, "EX", 3600);
    });
    await app.census();
    await expect
      .poll(async () => (await app.open("key-design")).map(({ title }) => title).sort())
      .toEqual([
        "100 keys have names of over 256 bytes.",
        "100 keys have no prefix.",
        "100 keys have spaces in their names.",
        "Each user:* is stored as 3 small strings, one for each field.",
      ]);
  });

  test("a flush says what vanished, and is critical once that includes sessions", async (context) => {
    const { redis, app, expect } = await stage(context);
    await send(redis, 100, (p, n) => p.set(`shop:v3:detail:${n}`, "x", "EX", 3600));
    await redis.client.set("shop:version:detail", 3);
    await app.census();
    await app.judged(2);
    await redis.client.flushdb();
    const first = await app.opens("flush", { severity: "warning" });
    expect(itemsOf(first)).toEqual(["shop:detail"]);

    await send(redis, 100, (p, n) => p.set(`session:${n}`, "x", "EX", 3600));
    await app.census();
    await app.judged(2);
    await redis.client.flushall();
    expect(itemsOf(await app.opens("flush", { id: first.id, severity: "critical" }))[0]).toBe("session");
    await app.opens("version-reset", { subject: "shop:detail" });
    expect((await app.history()).map(({ kind }) => kind).sort()).toEqual(["flush", "version-reset"]);
  });

  test("a version key that goes in a restart with every entry is no reset", async (context) => {
    const { redis, app, expect } = await stage(context);
    await send(redis, 100, (p, n) => p.set(`shop:v3:detail:${n}`, "x", "EX", 3600));
    await redis.client.set("shop:version:detail", 3);
    await app.census();
    await expect.poll(() => app.check("version-reset")).toMatchObject({ state: "passing" });
    await redis.restart();
    await app.opens("restarted");
    await app.judged(12);
    expect((await app.history()).map(({ kind }) => kind)).not.toContain("version-reset");
  });

  test("a server that refuses MEMORY and SLOWLOG says so, and one that refuses CONFIG gets parameters", async (context) => {
    const refused = ["MEMORY", "SLOWLOG", "CONFIG"].map((command) => `rename-command ${command} ""`);
    const { redis, app, expect } = await stage(context, refused);
    await redis.client.set("shop:page:1", "x".repeat(2 * MB));
    await app.census();
    for (const [kind, cause] of [
      ["big-key", "MEMORY USAGE"],
      ["blocking-command", "SLOWLOG"],
      ["penetration", "counters"],
    ] as const)
      await expect
        .poll(() => app.check(kind))
        .toMatchObject({ state: "not-checkable", reason: expect.stringContaining(cause) });
    await expect
      .poll(async () => (await app.open("no-maxmemory"))[0]?.remedy.snippets[0]?.code)
      .toMatch(/^maxmemory-policy allkeys-lru\nmaxmemory \d+mb$/);
  });

  test("one pass finds what needs no history", async (context) => {
    const { redis, app, expect } = await stage(context, HEALTHY);
    await redis.client
      .pipeline()
      .set("shop:page:1", "x".repeat(2 * MB), "EX", 600)
      .rpush("celery", "job")
      .exec();
    await app.census();
    const census = await readCensus({ services: app.services, target: [...app.services.targets.values()][0]! });
    const target = new RedisTarget({ url: redis.url });
    await target.refresh();
    const found = await findingsOfCensus(census!, target).finally(() => target.close());
    expect(found.map(({ kind }) => kind)).toEqual(["evictable-queue", "big-key", "shared-database"]);
  });
});

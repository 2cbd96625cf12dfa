import { describe, test } from "vitest";
import { HEALTHY, itemsOf, reads, report, send, serve, stage, traffic, watch } from "./stage";

const together =
  (...steps: (() => Promise<unknown>)[]) =>
  () =>
    Promise.all(steps.map((step) => step()));

describe.concurrent("findings that rest on traffic", () => {
  test("penetration hides the low hit rate that it causes, and closes once a filter answers", async (context) => {
    const { redis, app, expect } = await stage(context);
    const change = traffic(context, report(redis, { "shop:isbn": { hit: 400, miss: 50, load: 50, absent: 10 } }));
    await app.staysQuiet(5);
    await expect.poll(() => app.check("penetration")).toMatchObject({ state: "passing" });

    change(report(redis, { "shop:isbn": { hit: 10, miss: 1000, load: 1000, absent: 950 } }));
    await app.opens("penetration", { subject: "shop:isbn", severity: "critical", explains: ["Low hit rate"] });
    change(report(redis, { "shop:isbn": { hit: 400, miss: 1000, filtered: 999, load: 1, absent: 1 } }));
    await app.closes("penetration");
    await app.judged(3);
    expect((await app.history()).map(({ kind }) => kind)).toEqual(["penetration"]);
  });

  test("a stampede is duplicates that make up half the loads", async (context) => {
    const { redis, app } = await stage(context);
    const change = traffic(context, report(redis, { "shop:chart": { hit: 100, miss: 10, load: 10, duplicate: 3 } }));
    await app.staysQuiet(5);
    change(report(redis, { "shop:chart": { hit: 100, miss: 10, load: 10, duplicate: 9 } }));
    const { id } = await app.opens("stampede", { subject: "shop:chart", severity: "warning" });
    change(report(redis, { "shop:chart": { hit: 1000, miss: 100, load: 100, duplicate: 99 } }));
    await app.opens("stampede", { id, severity: "critical" });
  });

  test("a low hit rate needs 1,000 reads, and is expected after an invalidation", async (context) => {
    const { redis, app, expect } = await stage(context);
    await send(redis, 100, (p, n) => p.set(`shop:detail:${n}`, "x", "EX", 3600));
    await app.census();
    await app.run("T/invalidations", { namespace: "shop:detail" });
    await app.post("T/counters", { counters: [{ namespace: "shop:rare", hit: 10, miss: 900 }] });
    traffic(context, report(redis, { "shop:detail": { hit: 20, miss: 100 }, "shop:list": { hit: 70, miss: 30 } }));
    await app.staysQuiet(8);

    await app.post("T/counters", { counters: [{ namespace: "shop:rare", hit: 10, miss: 100 }] });
    const { remedy } = await app.opens("low-hit-rate", { subject: "shop:rare" });
    expect(remedy.advice).toContain("consider not caching");
    expect(await app.open()).toHaveLength(1);
  });

  test("a drop in hit rate names the namespace and the deploy, and outlasts the median; more traffic is none", async (context) => {
    const { redis, app, expect } = await stage(context);
    await redis.client.set("shop:detail:0", "x", "EX", 3600);
    const shop = (hit: number, miss: number) =>
      together(reads(redis, hit, miss), report(redis, { "shop:list": { hit, miss } }));
    const change = traffic(context, shop(38, 2));
    await app.judged(10);
    change(shop(190, 10));
    await app.staysQuiet(4);

    await app.post("T/deploys", { label: "Release 42" });
    change(shop(130, 70));
    const { id } = await app.opens("hit-rate-drop", { title: expect.stringMatching(/from 95% to .*shop:list/) });
    await app.judged(22);
    expect(itemsOf(await app.opens("hit-rate-drop", { id }))).toEqual(["shop:list", "Release 42"]);
  });

  test("a cache that warms up after an invalidation raises nothing", async (context) => {
    const { redis, app } = await stage(context);
    await send(redis, 100, (p, n) => p.set(`shop:detail:${n}`, "x", "EX", 3600));
    traffic(context, reads(redis, 190, 10));
    await app.judged(12);
    await app.run("T/invalidations", { pattern: "shop:*" });
    await app.staysQuiet(9);
  });

  test("an avalanche is misses that follow a mass expiry, and hides the drop; the expiry alone is none", async (context) => {
    const redis = await serve(context);
    const app = await watch(context, redis.url, { targets: [{ url: redis.url, backgroundScans: false }] });
    await redis.client.set("shop:detail:0", "x", "EX", 3600);
    const change = traffic(context, reads(redis, 95, 3));
    await app.judged(10);
    await send(redis, 2000, (p, n) => p.set(`shop:offer:${n}`, "x", "PX", 200));
    await app.staysQuiet(3);

    change(reads(redis, 95, 200));
    await app.opens("avalanche", { severity: "critical", explains: ["Hit rate drop"] });
    context.expect((await app.history()).map(({ kind }) => kind)).toEqual(["avalanche"]);
  });

  test("an avalanche at a forecast cliff names its namespace", async (context) => {
    const { redis, app } = await stage(context, HEALTHY, { thresholds: { avalancheExpiredKeys: 1e6 } });
    const keys = Array.from({ length: 1500 }, (_, n) => `shop:offer:${n}`);
    await send(redis, keys.length, (p, n) => p.set(keys[n]!, "x", "EX", 16));
    await app.census();
    traffic(context, () => redis.client.mget(keys.slice(0, 100)));
    await app.opens("expiry-cliff", { subject: "shop:offer" });
    await app.opens("avalanche", { subject: "shop:offer" });
    await app.closes("expiry-cliff");
  });

  test("a full LRU cache that evicts steadily is healthy, until evictions and misses climb together", async (context) => {
    const { redis, app, expect } = await stage(context, ["maxmemory 4mb", "maxmemory-policy allkeys-lru"]);
    let written = 0;
    const fill = (count: number) => () => send(redis, count, (p) => p.set(`shop:page:${written++}`, "x".repeat(2000)));
    const warm = () => redis.client.set("shop:detail:0", "x");
    for (let batch = 0; batch < 120; batch++) await fill(20)();
    const change = traffic(context, together(warm, reads(redis, 95, 5), fill(20)));
    await app.staysQuiet(14);
    expect((await app.get("T/overview?window=5")).evictionsPerSec).toBeGreaterThan(0);

    change(together(warm, reads(redis, 50, 50), fill(100)));
    const { remedy } = await app.opens("eviction-churn", { severity: "warning" });
    expect(remedy.snippets[0]?.code).toBe("CONFIG SET maxmemory-policy allkeys-lfu");
    await app.judged(4);
    expect(await app.open("hit-rate-drop")).toEqual([]);
  });

  test("a sample shows a hot key and misses that are never filled, but not spread reads or locks", async (context) => {
    const { redis, app, expect } = await stage(context, HEALTHY, { thresholds: { hotKeyPerSec: 100 } });
    await send(redis, 100, (p, n) => p.set(`shop:detail:${n}`, "x", "EX", 3600));
    await app.census();
    let next = 0;
    const get = (key: (n: number) => string) => () => send(redis, 10, (p) => p.get(key(next++)));
    const change = traffic(
      context,
      get((n) => (n % 2 ? `shop:detail:${n % 100}` : `lock:${n}`)),
      10,
    );
    await app.run("T/traffic-samples", { seconds: 3 });
    await app.staysQuiet(2);

    change(get((n) => (n % 2 ? "shop:detail:7" : `shop:isbn:${n}`)));
    await app.samplesUntil("hot-key", "penetration");
    const { title } = await app.opens("hot-key", { subject: "shop:detail:7", publicSubject: "shop:detail:*" });
    expect(title).not.toContain("detail:7");
    await app.opens("penetration", { subject: "shop:isbn" });
  });

  test("a sample shows one key filled by many callers at once", async (context) => {
    const { redis, app } = await stage(context);
    const callers = Array.from({ length: 25 }, () => redis.client.duplicate());
    context.onTestFinished(() => callers.forEach((caller) => caller.disconnect()));
    traffic(
      context,
      async () => {
        await redis.client.del("shop:chart:1");
        await Promise.all(callers.map((caller) => caller.get("shop:chart:1")));
        await Promise.all(callers.map((caller) => caller.set("shop:chart:1", "x", "EX", 60)));
      },
      100,
    );
    await app.samplesUntil("stampede");
    context.expect(itemsOf(await app.opens("stampede"))).toEqual(["shop:chart:1"]);
  });

  test("KEYS and a whole read are named with their client, and a whole read of a small collection is only a note", async (context) => {
    const { redis, app, expect } = await stage(
      context,
      [...HEALTHY, "slowlog-log-slower-than 0", "slowlog-max-len 2000"],
      {
        thresholds: { bigKeyElements: 1e6, bigKeyBytes: 1e8 },
      },
    );
    await redis.client.client("SETNAME", "shop-admin");
    await redis.client.eval(`for n = 1, 40000 do redis.call("HSET", KEYS[1], n, n) end`, 1, "shop:stock:1");
    await redis.client.pipeline().rpush("shop:list:1", "a").lrange("shop:list:1", 0, 9).hscan("shop:stock:1", 0).exec();
    await app.staysQuiet(4);
    expect(await app.open("blocking-command")).toEqual([]);
    await redis.client.xrange("shop:events:1", "-", "+");
    const note = await app.opens("blocking-command", { subject: "XRANGE shop:events:1" });
    const { durationUs } = (await app.get("T/slowlog?command=xrange")).entries[0];
    expect(note.severity).toBe(durationUs < 100 ? "info" : "warning");
    expect(note.remedy.snippets[0]?.code).toBe("XRANGE <key> - + COUNT 500");

    await redis.client.keys("shop:*");
    const keys = await app.opens("blocking-command", { publicSubject: "KEYS" });
    expect(itemsOf(keys)).toEqual(["shop-admin at 127.0.0.1"]);
    expect(keys.remedy.snippets[0]?.code).toMatch(/^SCAN /);
    await redis.client.hvals("shop:stock:1");
    await app.opens("blocking-command", { subject: "HVALS shop:stock:1" });
  });
});

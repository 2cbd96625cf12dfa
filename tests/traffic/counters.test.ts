import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { describe, test } from "vitest";
import { startCachescope } from "../support/cachescope";
import { startCluster, startRedis, tempDir } from "../support/redis";
import { fill, HASH, PATIENTLY, rowOf } from "./support";

describe.concurrent("reported counters", () => {
  test("the hash counts from its baseline, through resets, and joins the census", async ({
    expect,
    onTestFinished,
  }) => {
    const redis = await startRedis();
    const { client } = redis;
    await fill(client, "shop:v7:detail", 50);
    await client.set("shop:version:detail", 7);
    await client.hset(HASH, { "hit:shop:detail": 1_000_000, "miss:shop:detail": 5000, "hit:quiet": 3, junk: "x" });
    const dataDir = tempDir();
    let app = await startCachescope({ targets: [{ url: redis.url }], dataDir });
    onTestFinished(async () => void (await Promise.all([app.stop(), redis.stop()])));
    await app.run("T/scans", { pace: "full" });
    const detail = (query?: string) => rowOf(app, "shop:detail", query);
    await expect.poll(() => detail(), PATIENTLY).toMatchObject({ source: "app", hits: 0, hitRate: null, db: 0 });
    expect(await detail()).toMatchObject({ version: 7, versionKey: "shop:version:detail", via: "hash" });

    const report = client.multi().hincrby(HASH, "hit:shop:detail", 90).hincrby(HASH, "miss:shop:detail", 10);
    await report.hset(HASH, { "load:shop:detail": 8, "loadMs:shop:detail": 400, "miss:new:one": 7 }).exec();
    await expect.poll(() => detail(), PATIENTLY).toMatchObject({ hits: 90, misses: 10, hitRate: 0.9 });
    expect(await detail()).toMatchObject({ meanLoadMs: 50, savedMs: 4500, loadsEstimated: false });
    expect(await rowOf(app, "new:one")).toMatchObject({ misses: 7, hitRate: 0, loadsEstimated: true, version: null });
    expect((await app.get("T/namespaces?mostMisses=2")).namespaces).toMatchObject([{ misses: 10 }, { misses: 7 }]);
    expect((await app.get("T/namespace-traffic?name=shop:detail")).counters).toMatchObject({ load: 8, absent: null });

    await client.multi().del(HASH).hincrby(HASH, "hit:shop:detail", 10).exec();
    await expect.poll(() => detail(), PATIENTLY).toMatchObject({ hits: 100, misses: 10 });
    const series = await app.get("T/traffic-series?name=shop:detail&db=0");
    expect(series.hitRate.flatMap(({ value }: { value: number | null }) => value ?? [])).toEqual([0.9, 1]);
    await app.nextPolls();
    expect(await app.get("T/overview")).toMatchObject({ hitRate: null });

    await app.stop();
    await client.hincrby(HASH, "hit:shop:detail", 500);
    app = await startCachescope({ targets: [{ url: redis.url }], dataDir });
    await app.watching();
    for (const window of [300, 7200, 86_400 * 40])
      expect(await detail(`?window=${window}`)).toMatchObject({ hits: 100, misses: 10 });
    const stored = await app.get("T/traffic-series?name=shop:detail&window=3600");
    expect(stored.missesPerSec.some(({ peak }: { peak: number }) => peak > 0)).toBe(true);
  });

  test("a server that comes back with an older hash gives no spike", async ({ expect, onTestFinished }) => {
    const redis = await startRedis();
    await redis.client.hset(HASH, "hit:books", 1_000_000);
    await redis.client.save();
    const app = await startCachescope(redis.url);
    onTestFinished(async () => void (await Promise.all([app.stop(), redis.stop()])));
    await expect.poll(() => rowOf(app, "books"), PATIENTLY).toBeDefined();
    await redis.client.hincrby(HASH, "hit:books", 40);
    await expect.poll(() => rowOf(app, "books"), PATIENTLY).toMatchObject({ hits: 40 });
    await redis.restart();
    await redis.client.hset(HASH, "hit:after", 1);
    await expect.poll(() => rowOf(app, "after"), PATIENTLY).toBeDefined();
    expect(await rowOf(app, "books")).toMatchObject({ hits: 40 });
  });

  test("every database's hash is read, and one of the wrong type is named", async ({ expect, onTestFinished }) => {
    const redis = await startRedis();
    const app = await startCachescope(redis.url);
    onTestFinished(async () => void (await Promise.all([app.stop(), redis.stop()])));
    await app.watching();
    await redis.client.pipeline().set(HASH, "text").select(3).hset(HASH, "hit:热词", 5, "miss:热词", 15).exec();
    await expect.poll(() => rowOf(app, "热词"), PATIENTLY).toMatchObject({ db: 3, hits: 5, hitRate: 0.25 });
    expect((await app.get("T/namespaces")).notes).toEqual([expect.stringContaining("WRONGTYPE")]);
  });

  test("a cluster's hash is read from the shard that holds it", async ({ expect, onTestFinished }) => {
    const cluster = await startCluster();
    const app = await startCachescope(cluster.url);
    onTestFinished(async () => void (await Promise.all([app.stop(), cluster.stop()])));
    await app.watching();
    await cluster.client.hset(HASH, "hit:books", 3, "miss:books", 1);
    await expect.poll(() => rowOf(app, "books"), PATIENTLY).toMatchObject({ hits: 3, misses: 1, source: "app" });
  });

  test("posts add up at once, are capped, and keep ids of sessions out", async ({ expect, onTestFinished }) => {
    const redis = await startRedis();
    const app = await startCachescope({ targets: [{ url: redis.url }], maxReportedNamespaces: 3 });
    onTestFinished(async () => void (await Promise.all([app.stop(), redis.stop()])));
    const post = (...counters: object[]) => app.request("POST", "T/counters", { counters });
    expect((await post({ namespace: "books", hit: 30, miss: 5 }, { namespace: "books", miss: 5 })).status).toBe(204);
    await expect.poll(() => rowOf(app, "books"), PATIENTLY).toMatchObject({ hits: 30, hitRate: 0.75, db: null });

    for (const bad of [{ hit: -1 }, { hit: "3" }, { hits: 3 }, { namespace: "" }])
      expect((await post({ namespace: "books", hit: 1 }, { namespace: "books", ...bad })).status).toBe(400);
    expect(await rowOf(app, "books")).toMatchObject({ hits: 30 });

    await post({ namespace: "session:4f9a1c0de2b7785590ab", hit: 1 });
    await post(...Array.from({ length: 100 }, (_, n) => ({ namespace: `user:${n}`, hit: 2 })));
    const { namespaces, notes } = await app.get("T/namespaces");
    expect(namespaces).toHaveLength(4);
    expect(await rowOf(app, "(other namespaces)")).toMatchObject({ hits: 198 });
    expect(notes).toEqual([expect.stringContaining("More than 3 namespaces")]);
    expect(JSON.stringify(namespaces)).not.toContain("4f9a1c0de2b7785590ab");
    await expect.poll(() => app.get("T/origin"), PATIENTLY).toMatchObject({ hits: 231, loadsEstimated: true });
  });

  test("a server with no writes is asked for no counters", async ({ expect, onTestFinished }) => {
    const redis = await startRedis();
    await redis.client.hset(HASH, "hit:books", 1);
    const app = await startCachescope(redis.url);
    onTestFinished(async () => void (await Promise.all([app.stop(), redis.stop()])));
    await expect.poll(() => rowOf(app, "books"), PATIENTLY).toBeDefined();
    for (let polls = 0; polls < 3; polls++) await app.nextPolls();
    expect(await redis.client.info("commandstats")).toContain("cmdstat_hscan:calls=1,");
  });

  test("Prometheus pages are scraped, and one that fails says why", async ({ expect, onTestFinished }) => {
    let hits = 7000;
    const metrics = createServer((request, response) => {
      response.statusCode = request.headers.authorization === "Bearer s3cret" ? 200 : 401;
      response.end(
        [
          "# TYPE cache_gets_total counter",
          `cache_gets_total{cache="products",result="hit",} ${hits}.0`,
          `cache_gets_total{cache="products",result="miss",} ${hits / 4}`,
          `cache_gets_total{cache="products",result="pending",} ${hits}`,
          `django_cache_get_hits_total{backend="redis"} ${hits}`,
          `lookups{outcome="found",area="tiles"} ${hits}`,
          `lookups{outcome="lost",area="tiles"} ${hits}`,
        ].join("\n"),
      );
    }).listen(0, "127.0.0.1");
    await once(metrics, "listening");
    const redis = await startRedis();
    await fill(redis.client, "products:", 30);
    const url = `http://127.0.0.1:${(metrics.address() as AddressInfo).port}/metrics`;
    const mapping = { hitMetric: 'lookups{outcome="found"}', missMetric: 'lookups{outcome="lost"}' };
    const app = await startCachescope({
      targets: [{ url: redis.url, name: "main" }],
      prometheusEndpoints: [
        { name: "site", target: "main", url, token: "s3cret", ...mapping, namespaceLabel: "area" },
        { name: "locked", target: "main", url },
      ],
    });
    onTestFinished(async () => void (await Promise.all([app.stop(), redis.stop(), metrics.close()])));
    await expect.poll(() => rowOf(app, "products"), PATIENTLY).toMatchObject({ via: "prometheus", hits: 0, db: 0 });
    hits += 400;
    await expect.poll(() => rowOf(app, "products"), PATIENTLY).toMatchObject({ hits: 400, hitRate: 0.8 });
    expect(await rowOf(app, "site")).toMatchObject({ hits: 400, source: "app" });
    expect(await rowOf(app, "tiles")).toMatchObject({ hitRate: 0.5 });
    expect((await app.get("T/namespaces")).notes).toEqual([
      "The metrics endpoint “locked” cannot be read: it answered HTTP 401.",
    ]);
  });

  test("credentials in an endpoint's URL are sent to it, and reach no store, log or reply", async (context) => {
    const { expect, onTestFinished } = context;
    const basic = `Basic ${btoa("reader:pass/w0rd")}`;
    const metrics = createServer(({ headers, url }, response) => {
      response.statusCode = headers.authorization === basic && url === "/metrics?key=t0ken" ? 200 : 401;
      response.end("django_cache_get_hits_total 1");
    }).listen(0, "127.0.0.1");
    await once(metrics, "listening");
    const redis = await startRedis();
    const app = await startCachescope({ targets: [{ url: redis.url, name: "main" }] });
    onTestFinished(async () => void (await Promise.all([app.stop(), redis.stop(), metrics.close()])));
    const url = `http://reader:pass%2Fw0rd@127.0.0.1:${(metrics.address() as AddressInfo).port}/metrics?key=t0ken`;
    const add = (name: string, url: string) =>
      app.request("POST", "/settings/prometheusEndpoints", { name, target: "main", url });
    const replies = [await add("site", url), await add("locked", `${url}x`), await add("typo", url.slice(7))];
    expect(replies.map(({ status }) => status < 300)).toEqual([true, true, false]);
    await expect.poll(() => rowOf(app, "site"), PATIENTLY).toMatchObject({ via: "prometheus" });
    await expect.poll(async () => (await app.get("T/namespaces")).notes, PATIENTLY).toHaveLength(1);

    for (const path of ["/settings", "/audit", "T/namespaces"]) replies.push(await app.get(path));
    const stored = readdirSync(app.dataDir).map((file) => readFileSync(join(app.dataDir, file), "latin1"));
    expect([JSON.stringify(replies), ...stored, ...app.logs].join()).not.toMatch(/w0rd|t0ken/);
  });
});

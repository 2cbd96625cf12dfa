import { createReporter } from "cachescope-client";
import { describe, test } from "vitest";
import { startCachescope } from "../support/cachescope";
import { startRedis, type TestRedis } from "../support/redis";
import { during, fill, PATIENTLY } from "./support";

function readMany({ client }: TestRedis, reads: Record<string, number>) {
  const pipeline = client.pipeline();
  for (const [key, count] of Object.entries(reads)) for (let n = 0; n < count; n++) pipeline.get(key);
  return pipeline.exec();
}

const WITHOUT_HOTKEYS = "user default on nopass ~* &* +@all -@admin +slowlog";

describe.concurrent("hot keys", () => {
  test("HOTKEYS runs by itself on a busy server, and leaves another user's run alone", async (context) => {
    const { expect, onTestFinished, skip } = context;
    const redis = await startRedis();
    onTestFinished(() => redis.stop());
    if (!(await redis.has("hotkeys")) || (await redis.client.info()).includes("valkey_version")) skip();
    await fill(redis.client, "book", 10);
    await redis.client.set("poster:1", "x".repeat(100_000));
    const app = await startCachescope(redis.url);
    onTestFinished(() => app.stop());
    const top = async () => (await app.get("T/hot-keys")).keys[0];

    await during(
      () => readMany(redis, { "book:1": 140, "book:2": 50, "book:3": 9, "poster:1": 1 }),
      () => expect.poll(top, PATIENTLY).toMatchObject({ key: "book:1", db: 0, source: "hotkeys" }),
      40,
    );
    expect((await app.get("T/hot-keys")).search).toBe("hotkeys");
    await expect.poll(() => redis.client.call("HOTKEYS", "GET"), PATIENTLY).toBeNull();

    await redis.client.call("HOTKEYS", "START", "METRICS", 1, "CPU");
    await redis.client.call("HOTKEYS", "STOP");
    // The server's own CPU totals go on rising after a run has stopped.
    const held = async () =>
      String(await redis.client.call("HOTKEYS", "GET")).replace(/total-cpu-time-\w+-ms,\d+/g, "");
    const theirs = await held();
    expect(await app.run("T/hot-key-searches")).toMatchObject({ error: expect.stringContaining("someone else") });
    expect(await held()).toBe(theirs);
  });

  test("a small, full cache gets HOTKEYS only on a click, and is told why", async (context) => {
    const { expect, onTestFinished, skip } = context;
    const redis = await startRedis(["maxmemory 4mb", "maxmemory-policy allkeys-lru"]);
    onTestFinished(() => redis.stop());
    if (!(await redis.has("hotkeys")) || (await redis.client.info()).includes("valkey_version")) skip();
    const app = await startCachescope(redis.url);
    onTestFinished(() => app.stop());
    await during(
      () => readMany(redis, { "page:1": 100 }),
      async () => {
        await expect.poll(async () => (await app.get("T/hot-keys")).paused, PATIENTLY).toContain("nearly full");
        expect(await redis.client.info("commandstats")).not.toContain("hotkeys|start");
        expect((await app.run("T/hot-key-searches")).result).toEqual({ source: "hotkeys", keys: 1 });
      },
      20,
    );
  });

  test("LFU counters are read on a click, without counting as hits", async ({ expect, onTestFinished }) => {
    const redis = await startRedis(["maxmemory-policy allkeys-lfu", "lfu-log-factor 0", WITHOUT_HOTKEYS]);
    await fill(redis.client, "book", 2000);
    await readMany(redis, { "book:7": 200, "book:8": 100, "book:9": 50 });
    const app = await startCachescope(redis.url);
    onTestFinished(async () => void (await Promise.all([app.stop(), redis.stop()])));
    await app.watching();
    expect((await app.run("T/hot-key-searches")).result).toEqual({ source: "lfu", keys: 3 });
    const { keys, search } = await app.get("T/hot-keys");
    expect(search).toBe("lfu");
    expect(keys).toMatchObject([
      { key: "book:7", source: "lfu", opsPerSec: null },
      { key: "book:8" },
      { key: "book:9" },
    ]);
    await app.nextPolls();
    expect((await app.get("T/overview")).hitRate).toBeNull();
  });

  test("a server with neither says what to do, and clients' reports still show", async ({ expect, onTestFinished }) => {
    const redis = await startRedis([WITHOUT_HOTKEYS]);
    await fill(redis.client, "book", 10);
    const app = await startCachescope(redis.url);
    const reporters = [createReporter({ redis: redis.client }), createReporter({ redis: redis.client })];
    onTestFinished(async () => {
      await Promise.all([app.stop(), ...reporters.map((reporter) => reporter.close())]);
      await redis.stop();
    });
    expect((await app.run("T/hot-key-searches")).error).toContain("a traffic sample finds hot keys");
    expect(await redis.client.info("commandstats")).not.toContain("object|freq");

    await redis.client.xadd("cachescope:top-keys", "*", "source", "faulty", "ms", "2000", "keys", "[[");
    const step = async () => {
      for (const reporter of reporters) for (const n of [1, 1, 1, 1, 2]) reporter.hit("book", `book:${n}`);
    };
    const keys = async () => (await app.get("T/hot-keys")).keys;
    const expected = [{ key: "book:1", db: 0, source: "clients", bytes: expect.any(Number) }, { key: "book:2" }];
    await during(step, () => expect.poll(keys, PATIENTLY).toMatchObject(expected), 20);
    const night = `from=${Date.now() - 3_600_000}&to=${Date.now() + 3_600_000}`;
    expect((await app.get(`T/hot-keys?${night}`)).history[0]).toMatchObject({ key: "book:1", namespace: "book" });
    expect((await app.get(`T/hot-keys?to=${Date.now() - 3_600_000}`)).keys).toEqual([]);
  });
});

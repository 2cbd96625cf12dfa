import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { loadKeyspace, reference } from "@/bench/keyspaces";
import { keyspaceSchema, type Keyspace } from "@/lib/api/keyspace";
import { Classifier } from "@/lib/keyspace/classifier";
import { censusNow } from "@/lib/keyspace/collector";
import { searchKeys } from "@/lib/keyspace/keys/search";
import { readUsedNames } from "@/lib/keyspace/stored";
import { keyText } from "@/lib/redis/key-text";
import { RedisTarget } from "@/lib/redis/target";
import { startCachescope, type TestCachescope } from "../support/cachescope";
import { farAway } from "../support/far-away";
import { startRedis, type TestRedis } from "../support/redis";

const ODD_KEYS = [
  "a\x9b",
  "\xac\xed\x00\x05t\x00\x01k",
  Buffer.from("热词:书").toString("latin1"),
  "",
  "k".repeat(65_536),
  "=1+1",
  "<img src=x>:1",
];
const SESSION_ID = "Zq8kPw3mN5vB7xC1aS9dF2gH";
const KEYS = 60_000;

let redis: TestRedis;
let scope: TestCachescope;
let census: Keyspace;
let cliffAt: number;
let lookups: number;
let canCountQuietly: boolean;
const row = (pattern: string) => census.namespaces.find((found) => found.pattern === pattern)!;
const watch = () => [...scope.services.targets.values()][0]!.watch!;
const scan = async () => {
  expect(await scope.run("T/scans", { pace: "full" })).toMatchObject({ state: "done" });
  return (await scope.get("T/keyspace")) as Keyspace;
};

beforeAll(async () => {
  redis = await startRedis(["maxmemory-policy allkeys-lfu", "lfu-log-factor 0", "lfu-decay-time 0"]);
  const { client, url } = redis;
  cliffAt = Math.floor(Date.now() / 1000) + 9000;
  await loadKeyspace(url, reference, KEYS);
  await loadKeyspace(
    url,
    (index) => [
      ["SET", `shop:warm:${index}`, 1],
      ["EXPIREAT", `shop:warm:${index}`, cliffAt],
    ],
    3000,
  );
  await loadKeyspace(
    url,
    (index) => [index < 30 ? ["SET", `shop:tag:${index}`, 1, "EX", 500] : ["SADD", `shop:tag:${index}`, 1]],
    40,
  );
  await loadKeyspace(url, (index) => [["SET", `shop:v${6 + (index % 2)}:list:${index}`, 1]], 20);
  await loadKeyspace(url, (index) => [["RPUSH", "shop:log:all", index]], 12_000);
  await loadKeyspace(url, (index) => [["SET", ODD_KEYS[index]!, "odd"]], ODD_KEYS.length, 2);
  await client.set("shop:version:list", 7);
  await client.set(`sess:${SESSION_ID}`, "x".repeat(200_000));
  await client.mset("books/4/dune", 1, "books/5/dune", 1, "books:generation", 5);
  canCountQuietly = await client.call("CLIENT", "NO-TOUCH", "OFF").then(
    () => true,
    () => false,
  );

  scope = await startCachescope({
    targets: [{ url, backgroundScans: false }],
    namespaces: [{ pattern: "books/{version}/*", versionKey: "books:generation" }],
  });
  await scope.watching();
  const before = await redis.stat("keyspace_hits");
  census = await scan();
  lookups = (await redis.stat("keyspace_hits")) - before;
});
afterAll(async () => {
  await scope.stop();
  await redis.stop();
});

describe("a census", () => {
  test("counts and sizes every key of every database", async () => {
    const tags = await Promise.all(
      Array.from({ length: 40 }, (_, index) => redis.client.memory("USAGE", `shop:tag:${index}`)),
    );
    expect(keyspaceSchema.parse(census)).toEqual(census);
    expect(census).toMatchObject({ complete: true, scannedKeys: (await redis.client.dbsize()) + ODD_KEYS.length });
    expect(row("shop:detail:*")).toMatchObject({
      name: "shop:detail",
      db: 0,
      keys: KEYS / 2,
      keysMargin: 0,
      ttl: { coverage: 1 },
    });
    expect(row("shop:tag:*").bytes).toBe(tags.reduce((sum, bytes) => sum! + bytes!));
    expect(census.databases.map(({ db }) => db)).toEqual([0, 2]);
  });

  test("is exact about the types and TTLs of a small namespace", () => {
    expect(row("shop:tag:*")).toMatchObject({
      probedKeys: 40,
      ttl: { coverage: 0.75 },
      types: [
        { type: "string", keys: 30, noTtlKeys: 0 },
        { type: "set", keys: 10, noTtlKeys: 10 },
      ],
    });
  });

  test("lists big keys, with their elements where counting does not touch them", () => {
    expect(census.bigKeys.slice(0, 5).map(({ type, namespace }) => `${type} ${namespace}`)).toEqual(
      Array(5).fill("string shop:big"),
    );
    expect(census.bigKeys.find(({ key }) => key === "shop:log:all")).toMatchObject({
      type: "list",
      elements: canCountQuietly ? 12_000 : null,
    });
    expect(census.elementsMissing === null).toBe(canCountQuietly);
  });

  test("adds few false hits, shows none of them as reads, and leaves LFU counters alone", async () => {
    expect(lookups).toBeLessThan(census.scannedKeys * 0.1 + 5000);
    await scope.nextPolls();
    expect((await scope.get("T/overview")).hitRate).toBeNull();
    const keys = ["shop:big:0", "shop:log:all", "shop:tag:35"];
    const counters = () => Promise.all(keys.map((key) => redis.client.object("FREQ", key)));
    const before = await counters();
    await scan();
    await scope.post("T/keys/inspect", { key: "shop:log:all", db: 0 });
    expect(await counters()).toEqual(before);
  });

  test("finds 3,000 keys that are due in the same second", () => {
    const [peak] = row("shop:warm:*").expiryPeaks;
    expect(Math.abs(peak!.at - cliffAt * 1000)).toBeLessThanOrEqual(1000);
    expect(peak).toMatchObject({ keys: 3000, keysAround: 0 });
    expect(Math.max(...census.expiry.map(({ peakKeys }) => peakKeys))).toBeGreaterThan(1400);
    expect(row("shop:detail:*").expiryPeaks.filter(({ keys }) => keys >= 1000)).toEqual([]);
  });

  test("gives each version a row, and finds the version keys", async () => {
    const { rows } = await scope.get("T/keyspace/namespace?name=shop:list&db=0");
    expect(rows).toMatchObject([7, 6].map((version) => ({ version, keys: 10, versionKey: "shop:version:list" })));
    expect(row("books/4/*")).toMatchObject({ name: "books", declared: true, versionKey: "books:generation" });
    expect(census.versionKeys).toEqual(
      expect.arrayContaining([
        { key: "shop:version:list", db: 0, namespace: "shop:list", value: 7 },
        { key: "books:generation", db: 0, namespace: "books", value: 5 },
      ]),
    );
  });

  test("neither shows nor stores a session's id", async () => {
    expect(census.bigKeys.find(({ namespace }) => namespace === "sess")).toMatchObject({ masked: true });
    const stored = await scope.services.db.selectFrom("documents").select("body").execute();
    expect(JSON.stringify(stored)).toContain("shop:detail");
    expect(JSON.stringify(stored)).not.toContain(SESSION_ID.slice(0, 8));
  });

  test("exports text that a spreadsheet will not run", async () => {
    const csv = await scope.get("T/keyspace/export");
    expect(csv).toContain("shop:detail,shop:detail:*,0,,30000,");
    expect(csv).toContain("'=");
    expect(csv).not.toMatch(/(^|,)=/m);
    expect(await scope.get("T/keyspace/export?table=big-keys&format=json")).toHaveLength(census.bigKeys.length);
  });

  test("records growth, and keeps names from one census to the next", async () => {
    await loadKeyspace(redis.url, (index) => [["SET", `shop:tag:${100 + index}`, 1]], 60);
    const next = await scan();
    const patterns = ({ namespaces }: Keyspace) => namespaces.map(({ pattern }) => pattern).sort();
    expect(patterns(next)).toEqual(patterns(census));
    expect((await scope.get("T/keyspace/growth")).namespaces).toContainEqual(
      expect.objectContaining({ name: "shop:tag", keysChange: 60 }),
    );
    const { points } = await scope.get("T/keyspace/history?name=shop:tag");
    expect([points[0].keys, points.at(-1).keys]).toEqual([40, 100]);
  });

  test("ends a versioned name where the application's counters do", async () => {
    await redis.client.mset("blog:v1:feed:fiction:1", 1, "blog:v1:feed:poetry:1", 1);
    await scope.post("T/counters", { counters: [{ namespace: "blog:feed", hit: 1, miss: 1 }] });
    await expect.poll(() => readUsedNames(watch()), { timeout: 30_000 }).toContain("blog:feed");
    expect((await scan()).namespaces).toContainEqual(expect.objectContaining({ name: "blog:feed", keys: 2 }));
  });

  test("can be cancelled, and is replaced by a later one", async () => {
    const running = async () => (await scope.get("T/keyspace/status")).running?.jobId;
    const first = await scope.post("T/scans");
    await expect.poll(running, { interval: 10 }).toBe(first.id);
    await scope.post("T/scans/cancel");
    expect((await scope.ended(first.id)).state).toBe("cancelled");
    const second = await scope.post("T/scans");
    await scan();
    expect((await scope.ended(second.id)).state).toBe("cancelled");
  });

  test("that an action takes serves the scan job which it replaces", async () => {
    const job = await scope.post("T/scans");
    await expect.poll(async () => (await scope.get("T/keyspace/status")).running?.jobId, { interval: 10 }).toBe(job.id);
    const { census, classifier } = await censusNow(watch(), {
      duty: 1,
      fresh: true,
      signal: new AbortController().signal,
    });
    expect(classifier.rowOf(0, "shop:detail:123456789")?.name).toBe("shop:detail");
    expect(await scope.ended(job.id)).toMatchObject({ state: "done", result: { scannedKeys: census.scannedKeys } });
  });
});

describe("single keys", () => {
  async function search(pattern: string) {
    const found: string[] = [];
    for (let cursor: string | undefined | null; cursor !== null;) {
      const reply = await scope.post("T/keys/search", { pattern, cursor });
      found.push(...reply.keys.map(({ key }: { key: string }) => key));
      cursor = reply.cursor;
    }
    return found;
  }

  test("a search goes on from its cursor until it has every match", async () => {
    expect((await search("shop:warm:1??")).sort()).toEqual(
      Array.from({ length: 100 }, (_, index) => `shop:warm:${100 + index}`),
    );
    expect(await search("shop:warm:1???")).toHaveLength(1000);
    expect(await search("a\\x9b")).toEqual(["a\\x9b"]);
    expect((await scope.request("POST", "T/keys/search", { pattern: "*", cursor: "no" })).status).toBe(400);
  });

  test("a search of a distant server skips no key between its stretches", async () => {
    const far = await farAway(redis.port, 10);
    const target = new RedisTarget({ url: far.url });
    const found = new Set<string>();
    for (let cursor: string | undefined | null; cursor !== null;) {
      const query = { pattern: "shop:warm:1???", db: 0, cursor };
      const reply = await searchKeys(target, new Classifier(), query, new AbortController().signal);
      for (const { key } of reply.keys) found.add(key);
      cursor = reply.cursor;
    }
    target.close();
    far.close();
    expect(found.size).toBe(1000);
  });

  test("a search does not confirm a guess at part of a masked id", async () => {
    expect(await search("sess:*")).toEqual([expect.stringMatching(/^sess:••••/)]);
    expect(await search(`sess:${SESSION_ID[0]}*`)).toEqual([]);
  });

  test.each(ODD_KEYS.map((key, index) => [index, keyText(key)]))(
    "odd name %i is inspected like any other",
    async (_, key) => {
      expect(await scope.post("T/keys/inspect", { key, db: 2 })).toMatchObject({
        key,
        type: "string",
        expiresAt: null,
        namespace: expect.any(String),
      });
    },
  );

  test("a missing key is not found", async () => {
    expect((await scope.request("POST", "T/keys/inspect", { key: "absent", db: 0 })).status).toBe(404);
  });

  test("a revealed value is capped and audited, under a masked name", async () => {
    const reveal = (key: string) => scope.post("T/keys/reveal", { key, db: 0 });
    expect(await reveal(`sess:${SESSION_ID}`)).toEqual({
      type: "string",
      length: 200_000,
      truncated: true,
      entries: [{ label: null, value: "x".repeat(4096) }],
    });
    expect((await reveal("shop:user:10")).entries).toContainEqual({ label: "city", value: "Leeds" });
    expect((await reveal("shop:ranking:19")).entries[0]).toEqual({ label: "1", value: "dune" });
    expect((await reveal("shop:tag:35")).entries).toEqual([{ label: null, value: "1" }]);
    expect(await reveal("shop:log:all")).toMatchObject({ length: 12_000, truncated: true, entries: { length: 20 } });
    await redis.client.xadd("shop:feed:1", "1-1", "kind", "sale");
    expect((await reveal("shop:feed:1")).entries).toEqual([{ label: "1-1", value: "kind sale" }]);
    const audit = JSON.stringify(await scope.get("/audit"));
    expect(audit).toContain("Reveal the value of sess:••••");
    expect(audit).not.toContain(SESSION_ID);
  });
});

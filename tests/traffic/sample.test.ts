import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { RedisTarget } from "@/lib/redis/target";
import { runBurst } from "@/lib/traffic/sample/burst";
import { Capture } from "@/lib/traffic/sample/capture";
import { startCachescope, type TestCachescope } from "../support/cachescope";
import { farAway } from "../support/far-away";
import { startCluster, startRedis, type TestRedis } from "../support/redis";
import { during, fill, PATIENTLY, rowOf } from "./support";

const sample = (app: TestCachescope, seconds = 1) => app.run("T/traffic-samples", { seconds });

async function watched(config: string[] = [], url = (redis: TestRedis) => redis.url) {
  const redis = await startRedis(config);
  const app = await startCachescope(url(redis));
  onTestFinished(async () => void (await Promise.all([app.stop(), redis.stop()])));
  return { redis, app };
}

describe("a sample of one server", () => {
  let redis: TestRedis;
  let app: TestCachescope;
  const BINARY = Buffer.from('bin:\xac\xed "q"\\\n', "latin1");
  const SESSION = "session:9f8e7d6c5b4a39281706f5e4";

  beforeAll(async () => {
    redis = await startRedis();
    const { client } = redis;
    const other = client.duplicate({ db: 2 });
    await Promise.all(["always", "half", "lua", "filled"].map((prefix) => fill(client, prefix, 200)));
    await Promise.all([fill(other, "always", 100), client.set(BINARY, "x"), client.set(SESSION, "x")]);
    for (let n = 0; n < 50; n++) await client.hset(`user:${n}`, "name", "x");
    app = await startCachescope(redis.url);
    await app.run("T/scans", { pace: "full" });

    const step = async (turn: number) => {
      const n = turn % 50;
      const reads = client
        .pipeline()
        .get(`always:${n}`)
        .mget(`half:${n}`, `half:${1000 + n}`)
        .hgetall(`user:${n}`);
      reads.eval("return redis.call('get', KEYS[1])", 1, `lua:${n}`).get(`crawler:${turn}`);
      reads.get(BINARY).get(BINARY).get(BINARY).get(SESSION).get(SESSION);
      // The fill beats any probe.
      reads.get(`filled:${1000 + turn}`).set(`filled:${1000 + turn}`, "top-secret-value", "EX", 600);
      if (turn % 10 === 0) {
        reads.del("crowd:1");
        for (let caller = 0; caller < 25; caller++) reads.get("crowd:1");
        for (let caller = 0; caller < 25; caller++) reads.set("crowd:1", "x");
      }
      await Promise.all([reads.exec(), other.get(`always:${1000 + n}`)]);
    };
    expect(await during(step, () => sample(app, 2))).toMatchObject({ state: "done" });
    other.disconnect();
  });
  afterAll(async () => {
    await app.stop();
    await redis.stop();
  });

  test("infers hit rates for GET, MGET, hashes and scripts, in every database", async () => {
    const { namespaces } = await app.get("T/namespaces");
    const rateOf = (name: string, db = 0) =>
      namespaces.find((row: { name: string; db: number }) => row.name === name && row.db === db).hitRate;
    expect(["always", "user", "lua", "crawler", "filled"].map((name) => rateOf(name))).toEqual([1, 1, 1, 0, 0]);
    expect(rateOf("half")).toBeCloseTo(0.5, 1);
    expect(rateOf("always", 2)).toBe(0);
    expect(await rowOf(app, "filled")).toMatchObject({ source: "sampled", loadsEstimated: true });
    expect((await rowOf(app, "filled")).writesPerSec).toBeGreaterThan(0);
    expect((await app.get("T/traffic-series?name=lua")).hitRate.at(-1).value).toBe(1);
  });

  test("tells misses that are never filled, and keys that many fill at once", async () => {
    const { latest } = await app.get("T/traffic-samples");
    const named = (name: string) => latest.namespaces.find((row: { name: string }) => row.name === name);
    expect(named("crawler").unfilledMisses).toBeCloseTo(named("crawler").reads);
    expect(named("filled").unfilledMisses).toBe(0);
    expect(latest.crowdedKeys).toMatchObject([{ key: "crowd:1", fills: 25 }]);
  });

  test("ranks hot keys, binary ones too, and keeps them for later", async () => {
    const { keys, history } = await app.get("T/hot-keys");
    expect(keys.slice(0, 3)).toMatchObject([
      { key: "crowd:1", db: 0, source: "sample", node: redis.address },
      { key: 'bin:\\xac\\xed "q"\\\\\\x0a', bytes: expect.any(Number) },
      { key: expect.stringMatching(/^session:••••/) },
    ]);
    expect(history.map(({ key }: { key: string }) => key)).toContain("crowd:1");
  });

  test("stores no value and no session's id", () => {
    const stored = readdirSync(app.dataDir).map((file) => readFileSync(join(app.dataDir, file), "latin1"));
    expect(stored.join() + app.logs.join()).not.toMatch(/top-secret-value|9f8e7d6c5b4a39281706f5e4/);
  });

  test("sees none of our own commands, and leaves no MONITOR behind", async () => {
    const job = await during(
      () => app.run("T/scans", { pace: "full" }),
      () => sample(app),
    );
    expect(job.result.commands).toBe(0);
    expect(await redis.client.client("LIST")).not.toMatch(/flags=O/);
  });

  test("is refused for a length that makes no sense", async () => {
    for (const seconds of [0, -1, 61, "5"])
      expect((await app.request("POST", "T/traffic-samples", { seconds })).status).toBe(400);
  });

  test("recurs only once the switch is on, which is recorded", async () => {
    const before = await app.get("T/traffic-samples");
    expect(before.recurring.enabled).toBe(false);
    await app.request("PUT", "T/recurring-sample", { enabled: true });
    await expect.poll(async () => (await app.get("T/traffic-samples")).latest.at, PATIENTLY).not.toBe(before.latest.at);
    expect((await app.get("/audit")).entries[0]).toMatchObject({ action: "recurring-sample" });
  });
});

test("the server ends a burst by itself while we are frozen, on a replica too", async () => {
  const primary = await startRedis(["repl-diskless-sync-delay 0"]);
  const replica = await startRedis([`replicaof 127.0.0.1 ${primary.port}`]);
  const target = new RedisTarget({ url: replica.url });
  onTestFinished(async () => void (await Promise.all([target.close(), primary.stop(), replica.stop()])));
  await expect.poll(() => replica.client.info("replication"), PATIENTLY).toContain("master_link_status:up");
  await target.refresh();

  for (const node of target.nodes) {
    const server = node.role === "primary" ? primary : replica;
    const { own } = await node.info();
    const missesBefore = await server.stat("keyspace_misses");
    const guard = await node.connect({ purpose: "guard" });
    // Nothing on our side ends this burst or reads it: the timer and the socket are both held still.
    const connect = node.connect.bind(node);
    let thaw = () => {};
    node.connect = async (options) => {
      const connection = await connect(options);
      const takeOver = connection.takeOver.bind(connection);
      connection.takeOver = () => {
        const socket = takeOver();
        const destroy = socket.destroy.bind(socket);
        socket.destroy = () => socket;
        thaw = () => void destroy();
        return socket.pause();
      };
      return connection;
    };
    const plan = { ms: 100, maxBytes: 1e6, maxKeys: 1e6, duty: 1, gatherMs: 0 };
    const burst = runBurst(node, guard, { probe: async () => {} }, new Capture(() => false), plan);
    await expect.poll(() => server.client.info("commandstats"), PATIENTLY).toContain("cmdstat_monitor");
    await expect.poll(() => server.client.client("LIST"), PATIENTLY).not.toMatch(/flags=O/);
    thaw();
    await burst;
    expect((await server.stat("keyspace_misses")) - missesBefore).toBe((await node.info()).own.misses - own.misses);
  }
});

test("sampling a full cache of large values evicts nothing extra", async () => {
  const { redis, app } = await watched(["maxmemory-policy allkeys-lru"]);
  const value = "v".repeat(20_000);
  await fill(redis.client, "page", 1500, value);
  await app.run("T/scans", { pace: "full" });
  // The server allocates a latency histogram for each command that it runs for the first time.
  await sample(app, 0.2);
  // Room for connections, and for less than a tenth of what the sample is sent.
  await redis.client.config("SET", "maxmemory", (await redis.stat("used_memory")) + 300_000);
  const job = await during(
    (turn) => redis.client.set(`page:${turn % 1500}`, value, "EX", 3600),
    () => sample(app, 1.5),
  );
  expect(job.result.commands).toBeGreaterThan(0);
  expect(await redis.stat("evicted_keys")).toBe(0);

  await redis.client.config("SET", "maxmemory", (await redis.stat("used_memory")) + 3_000_000);
  await redis.client.setrange("video:1", 2_000_000, "x");
  await app.run("T/scans", { pace: "full" });
  expect(await sample(app)).toMatchObject({ state: "failed", error: expect.stringContaining("could evict keys") });
});

test.each([
  ["monitor", /MONITOR/],
  ["client", /CLIENT KILL.*end each burst/],
])("a user without %s gets the reason, and nothing is monitored", async (command, reason) => {
  const { redis, app } = await watched(
    [`user watcher on >pw ~* +@all -${command}`],
    ({ address }) => `redis://watcher:pw@${address}`,
  );
  expect(await sample(app)).toMatchObject({ state: "failed", error: expect.stringMatching(reason) });
  expect(await redis.client.info("commandstats")).not.toMatch(/cmdstat_monitor:calls=[1-9]/);
});

test("keys that our user may not look at get no hit rate, and the others keep theirs", async () => {
  const { redis, app } = await watched(
    ["user watcher on >pw ~open:* +@all"],
    ({ address }) => `redis://watcher:pw@${address}`,
  );
  await Promise.all([fill(redis.client, "open", 10), fill(redis.client, "closed", 10)]);
  await during(
    () => redis.client.pipeline().get("closed:1").get("closed:2").set("closed:2", "x").get("open:1").exec(),
    () => sample(app),
  );
  expect(await rowOf(app, "open")).toMatchObject({ hitRate: 1 });
  expect((await rowOf(app, "closed"))?.hitRate ?? null).toBeNull();
});

test("a replica's reads are sampled, and sampling it adds no miss of our own", async () => {
  const { redis, app } = await watched(["repl-diskless-sync-delay 0"]);
  await fill(redis.client, "book", 10);
  const replica = await startRedis([`replicaof 127.0.0.1 ${redis.port}`]);
  onTestFinished(() => replica.stop());
  await expect.poll(() => replica.client.dbsize().catch(() => 0), PATIENTLY).toBe(10);
  await expect.poll(async () => (await app.get("T/overview")).nodes[1]?.up, PATIENTLY).toBe(true);
  await during(
    () => replica.client.get("book:1"),
    () => sample(app, 1.5),
  );
  await app.nextPolls();
  expect((await app.get("T/hot-keys")).keys).toMatchObject([{ key: "book:1", node: replica.address }]);
  expect((await app.get("T/overview")).missesPerSec).toBe(0);
});

test("hot keys with long names are told apart, and kept whole up to 2 KB", async () => {
  const { redis, app } = await watched();
  const keys = [1000, 5000].flatMap((length) => [1, 2].map((id) => `page:${"p".repeat(length)}:${id}`));
  await during(
    () => redis.client.mget(keys),
    () => sample(app, 0.5),
  );
  const shown = (await app.get("T/hot-keys")).keys.map(({ key }: { key: string }) => key);
  expect(shown).toHaveLength(4);
  expect(shown).toEqual(expect.arrayContaining(keys.slice(0, 2)));
});

test("prefixes that are each read once share one row", async () => {
  const { redis, app } = await watched();
  const word = (n: number) => n.toString(26).replace(/\d/g, (digit) => "qrstuvwxyz"[Number(digit)]!);
  await during(
    (turn) => redis.client.mget(Array.from({ length: 150 }, (_, n) => `${word(1e6 + turn * 150 + n)}:item:1`)),
    () => sample(app, 0.5),
    20,
  );
  expect((await app.get("T/namespaces")).namespaces[0]).toMatchObject({ name: "(other namespaces)", hitRate: 0 });
  expect((await app.get("T/traffic-samples")).latest.namespaces.length).toBeLessThan(100);
});

test("a server at a distance gets hit rates from its very first burst", async () => {
  const redis = await startRedis();
  const far = await farAway(redis.port, 40);
  await fill(redis.client, "book", 10);
  const app = await startCachescope(far.url);
  onTestFinished(() => app.stop().finally(far.close).finally(redis.stop));
  const step = (turn: number) => redis.client.mget(`book:${turn % 10}`, `gone:${turn}`);
  const hitRates = async () => {
    await sample(app, 0.1);
    return [(await rowOf(app, "book"))?.hitRate, (await rowOf(app, "gone"))?.hitRate];
  };
  await during(step, () => expect.poll(hitRates, PATIENTLY).toEqual([1, 0]), 1);
});

test("a cluster is sampled on every shard", async () => {
  const cluster = await startCluster();
  await fill(cluster.client, "book", 300);
  const app = await startCachescope(cluster.url);
  onTestFinished(async () => void (await Promise.all([app.stop(), cluster.stop()])));
  const step = (turn: number) =>
    Promise.all([0, 1, 2].flatMap((n) => [`book:${n}`, `gone:${turn * 3 + n}`].map((key) => cluster.client.get(key))));
  await during(step, () => sample(app, 1.5));
  expect(await rowOf(app, "book")).toMatchObject({ hitRate: 1, source: "sampled" });
  expect(await rowOf(app, "gone")).toMatchObject({ hitRate: 0 });
  const { keys } = await app.get("T/hot-keys");
  expect(keys.map(({ key }: { key: string }) => key).sort()).toEqual(["book:0", "book:1", "book:2"]);
  expect(new Set(keys.map(({ node }: { node: string }) => node)).size).toBeGreaterThan(1);
});

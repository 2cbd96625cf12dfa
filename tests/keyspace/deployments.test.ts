import { once } from "node:events";
import { createServer, type AddressInfo } from "node:net";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { loadKeyspace, reference } from "@/bench/keyspaces";
import { CensusRun, type CensusOptions } from "@/lib/keyspace/census/census";
import { ReplyReader } from "@/lib/redis/bulk-replies";
import { RedisTarget } from "@/lib/redis/target";
import { startCachescope } from "../support/cachescope";
import { startCluster, startRedis, type TestCluster, type TestRedis } from "../support/redis";
import { word } from "./layouts";

const KEYS = 20_000;
const items = (index: number) => [["SET", `item:${index}`, 1] as const];

function begin(url: string, options: Partial<CensusOptions> = {}) {
  const target = new RedisTarget({ url });
  onTestFinished(() => target.close());
  const run = new CensusRun({ target, duty: 1, ...options });
  return { run, census: run.run().then(({ census }) => census) };
}
const underWay = (run: CensusRun) => expect.poll(() => run.scannedKeys, { interval: 1 }).toBeGreaterThan(2000);

describe("on one server", () => {
  let redis: TestRedis;
  beforeAll(async () => {
    redis = await startRedis(["repl-diskless-sync-delay 0"]);
    await loadKeyspace(redis.url, reference, KEYS);
    await loadKeyspace(redis.url, items, 3000, 5);
  });
  afterAll(() => redis.stop());

  async function asUser(...rules: string[]) {
    await redis.client.call("ACL", "SETUSER", "limited", "reset", "on", ">secret", "+@all", ...rules);
    return `redis://limited:secret@${redis.address}`;
  }

  test("a running census estimates every database, with a margin", async () => {
    const { run, census } = begin(redis.url, { duty: 0.1 });
    await underWay(run);
    const estimate = run.estimate().census;
    const detail = estimate.namespaces.find(({ name }) => name === "shop:detail")!;
    expect(estimate).toMatchObject({ complete: false, keys: KEYS + 3005 });
    expect(detail.keysMargin).toBeGreaterThan(0);
    expect(Math.abs(detail.keys / (KEYS / 2) - 1)).toBeLessThan(detail.keysMargin * 2.5);
    expect((await census).keys).toBe(KEYS + 3005);
  });

  test("each of very many small namespaces has a type", async () => {
    const own = await startRedis();
    onTestFinished(() => own.stop());
    await loadKeyspace(own.url, (index) => [["SET", `${word(index % 1000)}:${index}`, 1]], KEYS);
    const { namespaces, types } = await begin(own.url).census;
    expect(namespaces).toHaveLength(1000);
    expect(types).toMatchObject([{ type: "string", keys: KEYS }]);
  });

  test("a census runs unasked, and again soon after the keys have changed much", async () => {
    const own = await startRedis();
    const scope = await startCachescope({ targets: [{ url: own.url }], censusRestSeconds: 3600 });
    onTestFinished(() => scope.stop().then(() => own.stop()));
    await expect.poll(() => scope.get("T/keyspace")).toMatchObject({ complete: true, scannedKeys: 0 });
    await loadKeyspace(own.url, items, 50);
    await expect.poll(() => scope.get("T/keyspace")).toMatchObject({ complete: true, scannedKeys: 50 });
  });

  test("without MEMORY USAGE it still counts keys, and says why sizes are missing", async () => {
    const census = await begin(await asUser("~*", "-memory")).census;
    expect(census).toMatchObject({
      keys: KEYS + 3005,
      bytes: null,
      bigKeys: [],
      sizesMissing: expect.stringMatching(/MEMORY USAGE/),
    });
    expect(census.namespaces[0]).toMatchObject({ name: "shop:detail", bytes: null, types: [{ type: "string" }] });
  });

  test("keys that the user may not read are counted, and their sizes are unknown", async () => {
    const { namespaces, sizesMissing } = await begin(await asUser("~shop:*")).census;
    expect(namespaces.find(({ name }) => name === "item")).toMatchObject({ keys: 3000, bytes: null, ttl: null });
    expect(namespaces[0]!.bytes).toBeGreaterThan(0);
    expect(sizesMissing).toMatch(/that key/);
  });

  test("a database that cannot be selected is left out and named", async () => {
    const census = await begin(await asUser("~*", "-select")).census;
    expect(census).toMatchObject({ keys: KEYS + 5, caveats: [expect.stringMatching(/^Database 5 is left out/)] });
  });

  test("without SCAN it fails with the reason", async () => {
    await expect(begin(await asUser("~*", "-scan")).census).rejects.toThrow(/does not allow this user to run SCAN/);
  });

  test("a replica is scanned in place of its primary", async () => {
    const replica = await startRedis([`replicaof 127.0.0.1 ${redis.port}`]);
    onTestFinished(() => replica.stop());
    await expect.poll(() => replica.client.info("replication")).toContain("master_link_status:up");
    await redis.client.config("RESETSTAT");
    const census = await begin(redis.url, { onReplicas: true }).census;
    expect(census).toMatchObject({ keys: KEYS + 3005, shards: [{ node: replica.address }] });
    expect(await redis.client.info("commandstats")).not.toContain("cmdstat_scan");
  });
});

test("an empty page, a repeated key, a key that has gone and a cursor beyond 2^63 upset nothing", async () => {
  const bulk = (text: string) => `$${text.length}\r\n${text}\r\n`;
  const page = (cursor: string, ...keys: string[]) =>
    `*2\r\n${bulk(cursor)}*${keys.length}\r\n${keys.map(bulk).join("")}`;
  const replies: Record<string, string> = {
    "INFO ": bulk("role:master\r\n# Keyspace\r\ndb0:keys=3\r\n"),
    "SCAN 0": page("9286422431637966426", "item:1", "item:2"),
    "SCAN 9286422431637966426": page("7"),
    "SCAN 7": page("0", "item:2", "item:gone"),
    "MEMORY USAGE": ":50\r\n",
  };
  const server = createServer((socket) => {
    const answer = ([name, first = "", second]: string[]) =>
      socket.write(second === "item:gone" ? "$-1\r\n" : (replies[`${name} ${first}`] ?? "-ERR unknown command\r\n"));
    const reader = new ReplyReader(
      (command) => answer(command as string[]),
      () => expect.unreachable(),
    );
    socket.on("error", () => {}).on("data", (chunk) => reader.read(chunk));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const { census } = begin(`redis://127.0.0.1:${(server.address() as AddressInfo).port}`);
  expect(await census).toMatchObject({
    namespaces: [{ pattern: "item:*", keys: 2, bytes: 100, ttl: null }],
    probesMissing: expect.stringMatching(/TYPE/),
  });
});

describe("on a cluster", () => {
  let cluster: TestCluster;
  beforeAll(async () => {
    cluster = await startCluster({ replicas: true });
    await loadKeyspace(cluster.url, items, KEYS);
    await loadKeyspace(cluster.url, (index) => [["SET", `{hot}:part:${index}`, "x".repeat(1000)]], 500);
    for (const { client } of cluster.primaries) await client.wait(1, 0);
  });
  afterAll(() => cluster.stop());
  const counts = { complete: true, keys: KEYS + 500, caveats: [] };
  const idOf = async (node: TestRedis) => String(await node.client.call("CLUSTER", "MYID"));

  test.each([false, true])("every shard is counted, with its largest hash tag (replicas: %s)", async (onReplicas) => {
    const census = await begin(cluster.url, { onReplicas }).census;
    expect(census).toMatchObject(counts);
    expect(census.shards.map(({ node }) => node).sort()).toEqual(
      (onReplicas ? cluster.replicas : cluster.primaries).map(({ address }) => address).sort(),
    );
    expect(census.shards.flatMap(({ hashTags }) => hashTags)).toMatchObject([{ tag: "hot", keys: 500 }]);
  });

  test("a slot that moves in mid-census is counted once", async () => {
    const slot = Number(await cluster.client.call("CLUSTER", "KEYSLOT", "hot"));
    const from = cluster.primaries[Math.floor((slot * 3) / 16384)]!;
    const to = cluster.primaries.find((node) => node !== from)!;
    const [fromId, toId] = [await idOf(from), await idOf(to)];
    const keys = (await from.client.call("CLUSTER", "GETKEYSINSLOT", slot, 1000)) as string[];
    await to.client.call("CLUSTER", "SETSLOT", slot, "IMPORTING", fromId);
    await from.client.call("CLUSTER", "SETSLOT", slot, "MIGRATING", toId);
    const { run, census } = begin(cluster.url, { duty: 0.1 });
    await underWay(run);
    await from.client.call("MIGRATE", "127.0.0.1", to.port, "", 0, 30_000, "KEYS", ...keys);
    for (const node of [to, ...cluster.primaries.filter((other) => other !== to)])
      await node.client.call("CLUSTER", "SETSLOT", slot, "NODE", toId);
    expect(await census).toMatchObject(counts);
    await to.client.wait(1, 0);
  });

  test("a shard whose primary dies in mid-census is counted again on its successor", async () => {
    const { run, census } = begin(cluster.url, { duty: 0.05 });
    await underWay(run);
    await cluster.primaries[2]!.kill();
    await cluster.replicas[2]!.client.call("CLUSTER", "FAILOVER", "TAKEOVER");
    expect(await census).toMatchObject(counts);
    expect((await census).shards.map(({ node }) => node)).toContain(cluster.replicas[2]!.address);
  });
});

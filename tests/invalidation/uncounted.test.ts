import { expect, it, onTestFinished } from "vitest";
import { sureKeys } from "@/lib/invalidation/sure-keys";
import { Classifier } from "@/lib/keyspace/classifier";
import { Grouper } from "@/lib/keyspace/grouper";
import { LAYOUTS, range, shuffled, slug } from "../keyspace/layouts";
import { startCachescope } from "../support/cachescope";
import { startRedis } from "../support/redis";
import { cache, fill, names, numbered, startRelay } from "./support";

/** A Cachescope that has taken no census. */
async function firstStart() {
  const redis = await startRedis();
  const relay = await startRelay(redis.port);
  const app = await startCachescope({ targets: [{ url: relay.url, name: "shop", backgroundScans: false }] });
  onTestFinished(async () => {
    await app.stop();
    relay.stop();
    await redis.stop();
  });
  const scans: string[] = [];
  relay.rules.answer = (request) => void (/SCAN\r\n\$1\r\n0\r\n/.test(request) && scans.push(request));
  return { redis, relay, app, scans };
}

it("a key that is cleared ahead of the grouping is one that the row counts, in every layout", () => {
  const keys = shuffled(LAYOUTS.flatMap(([, key]) => range(40).map(key)));
  const grouper = new Grouper<null>(0, [], (parts) => parts);
  for (const key of keys) grouper.add(key).parts.push(null);
  const { rows, tree } = grouper.group();
  const census = new Classifier({ declared: [], trees: [{ db: 0, tree }] });
  const known = { declared: [], usedNames: [], census: null, classifier: new Classifier() };
  let early = 0;
  for (const { name } of rows.map(({ identity }) => identity)) {
    const sure = keys.filter(sureKeys({ db: 0, name, inVersion: () => true }, known));
    expect(sure.filter((key) => census.rowOf(0, key)?.name !== name)).toEqual([]);
    early += sure.length;
  }
  expect(early).toBeGreaterThan(400);
});

it("a delete before any census takes one scan, and leaves the rows beside its own", async () => {
  const { redis, app, scans } = await firstStart();
  const others = [...numbered("user:", 40, ":profile"), ...numbered("users:", 40), ...numbered("user:admin:", 40)];
  await cache(redis.client, [...numbered("user:", 300), ...others]);
  expect((await app.run("T/invalidations", { namespace: "user" })).result.affected).toBe(300);
  expect(await names(redis.client)).toEqual(others.sort());
  expect(scans).toHaveLength(1);
  expect(await app.run("T/invalidations", { namespace: "user" })).toMatchObject({ result: { affected: 0 } });
  expect((await app.run("T/invalidations", { namespace: "users:*" })).error).toMatch(/as in users\./);
  expect(await names(redis.client)).toEqual(others);
});

it("keys that only the grouping places go in a second scan, and count toward maxKeys", async () => {
  const { redis, app } = await firstStart();
  const others = range(40).map((index) => `post:${slug(index)}:comments`);
  await cache(redis.client, [...numbered("post:", 30), ...range(70).map((index) => `post:${slug(index)}`), ...others]);
  expect((await app.run("T/invalidations", { namespace: "post", maxKeys: 99 })).error).toMatch(/maxKeys/);
  expect((await app.run("T/invalidations", { namespace: "post", maxKeys: 100 })).result.affected).toBe(100);
  expect(await names(redis.client)).toEqual(others.sort());
});

it("a row of the first census's estimate is cleared in one scan, whatever its ids", async () => {
  const { redis, app, scans } = await firstStart();
  await cache(
    redis.client,
    range(5000).map((index) => `post:${slug(index)}`),
  );
  await fill(redis.url, "shop:v1:item:", 100_000);
  const census = await app.post("T/scans");
  await expect.poll(async () => (await app.get("T/keyspace")).scannedKeys, { interval: 10 }).toBeGreaterThan(2000);
  await app.post(`/jobs/${census.id}/cancel`);
  expect((await app.get("T/keyspace")).complete).toBe(false);
  scans.length = 0;
  expect((await app.run("T/invalidations", { namespace: "post", pace: "full" })).result.affected).toBe(5000);
  expect([scans.length, await redis.client.dbsize()]).toEqual([1, 100_000]);
  await redis.client.set("shop:version:item", 1);
  const preview = await app.run("T/previews", { namespace: "shop:item", pace: "full" });
  expect(preview.result).toMatchObject({ matched: 100_000, recommended: "bump" });
});

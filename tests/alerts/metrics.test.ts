import { spawnSync } from "node:child_process";
import { afterAll, beforeAll, expect, it } from "vitest";
import { apiClient, ADMIN_TOKEN, startCachescope, type TestCachescope } from "../support/cachescope";
import { freePort, startRedis, type TestRedis } from "../support/redis";

let redis: TestRedis;
let app: TestCachescope;

async function scrape(token = ADMIN_TOKEN) {
  return (await fetch(`${app.url}/metrics`, { headers: { authorization: `Bearer ${token}` } })).text();
}

beforeAll(async () => {
  redis = await startRedis();
  for (let id = 0; id < 30; id++) await redis.client.mset(`book:${id}`, "x", `a"b\\c:${id}`, "x");
  const gone = `redis://127.0.0.1:${await freePort()}`;
  app = await startCachescope({
    targets: [
      { url: redis.url, id: "shop" },
      { url: gone, id: "gone" },
    ],
  });
  await app.watching();
  await app.run("T/scans", { pace: "full" });
});
afterAll(async () => {
  await app.stop();
  await redis.stop();
});

it("gives no hit ratio for a server that only Cachescope has read, and then the application's", async () => {
  await app.nextPolls();
  expect(await scrape()).toContain('cachescope_hits_per_second{target="shop"} 0\n');
  expect(await scrape()).not.toContain("cachescope_hit_ratio");
  await redis.client.mget("book:1", "book:2", "book:3", "book:none");
  await expect.poll(() => scrape()).toContain('cachescope_hit_ratio{target="shop"} 0.75\n');
});

it("gives namespaces, findings and its own health, in a form that promtool accepts", async () => {
  await app.post("T/counters", { counters: [{ namespace: "book", hit: 9, miss: 1 }] });
  for (const line of [
    'namespace_keys{target="shop",db="0",namespace="book"} 30',
    'namespace_hit_ratio{target="shop",db="0",namespace="book",source="app"} 0.9',
    'finding_open{target="shop",kind="no-maxmemory",severity="warning"',
    'target_up{target="gone"} 0',
    "store_up 1",
  ])
    await expect.poll(() => scrape()).toContain(`\ncachescope_${line}`);
  const check = spawnSync("promtool", ["check", "metrics"], { input: await scrape(), encoding: "utf8" });
  expect([check.error, check.stderr + check.stdout, check.status]).toEqual([undefined, "", 0]);
});

it("never starts a scan", async () => {
  const scans = async () => /cmdstat_scan:calls=\d+/.exec(await redis.client.info("commandstats"))?.[0];
  const before = await scans();
  for (let count = 0; count < 5; count++) await scrape();
  expect(await scans()).toBe(before);
});

it("needs a token, and shows only that token's targets", async () => {
  expect((await apiClient(app.url, null).request("GET", "/metrics")).status).toBe(401);
  const { secret } = await app.post("/tokens", { name: "prometheus", role: "viewer", targets: ["gone"] });
  const text = await scrape(secret);
  expect(text).toContain('target="gone"');
  expect(text).not.toContain("shop");
});

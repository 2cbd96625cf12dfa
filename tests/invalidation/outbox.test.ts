import { expect, it, onTestFinished } from "vitest";
import { deliverFor } from "@/lib/webhooks/courier";
import { enqueue, readDeliveries } from "@/lib/webhooks/outbox";
import { startCachescope } from "../support/cachescope";
import { startPostgres } from "../support/postgres";
import { startRedis } from "../support/redis";
import { cache, numbered, startReceiver } from "./support";

it("two processes on PostgreSQL send each message once and in order, and either takes an action", async () => {
  const [postgres, redis] = await Promise.all([startPostgres(), startRedis()]);
  const settings = { databaseUrl: await postgres.newDatabase(), targets: [{ url: redis.url }] };
  const apps = [await startCachescope(settings), await startCachescope(settings)] as const;
  onTestFinished(async () => {
    await Promise.all(apps.map((app) => app.stop()));
    await Promise.all([postgres.stop(), redis.stop()]);
  });
  const { requests, url } = await startReceiver((_, seen) => (seen === 1 ? 500 : 200));
  for (const { services } of apps) deliverFor(services, "test", () => ({ url: url.replace("//", "//user:p%40ss@") }));
  const { db, store } = apps[0].services;
  const states = async () => new Set((await readDeliveries(db, { limit: 99 })).map(({ state }) => state));
  async function send(payloads: string[], series?: string) {
    for (const payload of payloads) await enqueue(db, { source: "test", destination: "hook", payload, series });
    store.notify("deliveries");
    await expect.poll(states).toEqual(new Set(["sent"]));
    return requests.splice(0).map(({ body, headers }) => {
      expect(headers.authorization).toBe(`Basic ${btoa("user:p@ss")}`);
      return JSON.parse(body);
    });
  }
  expect(await send(["opened", "closed"], "finding")).toEqual(["opened", "opened", "closed"]);
  expect((await send(numbered("m", 30))).sort()).toEqual(numbered("m", 30).sort());

  await redis.client.set("shop:version:list", 1_798_899_000_000);
  for (const [index, app] of apps.entries()) {
    await cache(redis.client, numbered("shop:detail:", 20));
    await app.post("T/cache-marks", { namespace: "shop:detail", db: 0, cache: true });
    expect((await app.run("T/invalidations", { namespace: "shop:detail" })).result.affected).toBe(20);
    expect((await app.run("T/bumps", { namespace: "shop:list" })).result.to).toBe(1_798_899_000_001 + index);
  }
  expect((await apps[0].get("T/versions")).versions).toMatchObject([{ highest: 1_798_899_000_002 }]);
  expect((await apps[1].get("T/invalidations?namespace=shop:detail")).invalidations).toHaveLength(2);
  expect((await apps[1].get("/audit?search=BUMP shop")).entries).toHaveLength(2);
});

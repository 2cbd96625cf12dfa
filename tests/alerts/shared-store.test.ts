import { expect, it, onTestFinished } from "vitest";
import { startCachescope } from "../support/cachescope";
import { startPostgres } from "../support/postgres";
import { startRedis } from "../support/redis";
import { startReceiver } from "./receiver";

it("sends each alert once from two processes on PostgreSQL, which both serve the slow log and reports", async () => {
  const [postgres, redis, receiver] = await Promise.all([
    startPostgres(),
    startRedis(["slowlog-log-slower-than 0"], { client: { connectionName: "web" } }),
    startReceiver(),
  ]);
  const settings = {
    databaseUrl: await postgres.newDatabase(),
    encryptionKey: "0123456789abcdef0123456789abcdef",
    targets: [{ url: redis.url }],
    alertAfterSeconds: 1,
    alertChannels: [
      { type: "webhook" as const, name: "hook", url: receiver.url, secret: "a-signing-secret-for-tests" },
    ],
  };
  const apps = [await startCachescope(settings), await startCachescope(settings)];
  onTestFinished(async () => {
    await Promise.all(apps.map((app) => app.stop()));
    await Promise.all([postgres.stop(), redis.stop(), receiver.stop()]);
  });
  const told = () => receiver.at("/").flatMap(({ body }) => (body.data.kind === "no-maxmemory" ? body.type : []));
  await expect.poll(told).toEqual(["finding.opened"]);
  await redis.client.incr("visits:1");
  await redis.client.config("SET", "maxmemory", "64mb");
  await expect.poll(told).toEqual(["finding.opened", "finding.closed"]);

  for (const app of apps) {
    const groups = async () => (await app.get("T/slowlog/summary?command=incr")).groups;
    await expect.poll(groups).toMatchObject([{ pattern: "visits:*", count: 1, total: expect.any(Number) }]);
    const web = expect.objectContaining({ name: "web", host: "127.0.0.1", connections: 1 });
    expect((await app.get("T/clients")).clients).toContainEqual(web);
    expect(await app.get("T/report")).toContain("Closed: No memory limit");
    expect(await app.get("/metrics")).toContain("cachescope_store_up 1");
  }
});

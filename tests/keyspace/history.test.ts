import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { hadKeys } from "@/lib/keyspace/history";
import { DAY_MS, HOUR_MS } from "@/lib/store/table";
import { startCachescope } from "../support/cachescope";
import { startPostgres, type TestPostgres } from "../support/postgres";
import { startRedis, type TestRedis } from "../support/redis";
import { range } from "./layouts";

let redis: TestRedis;
let postgres: TestPostgres;
beforeAll(async () => void ([redis, postgres] = await Promise.all([startRedis(), startPostgres()])));
afterAll(async () => void (await Promise.all([redis.stop(), postgres.stop()])));

describe.each(["SQLite", "PostgreSQL"])("on %s", (dialect) => {
  test("a long history is thinned to a few hundred points, and a short one has every census", async () => {
    const scope = await startCachescope({
      databaseUrl: dialect === "SQLite" ? undefined : await postgres.newDatabase(),
      targets: [{ id: "main", url: redis.url, backgroundScans: false }],
    });
    onTestFinished(() => scope.stop());
    const now = Date.now();
    const size = (hoursAgo: number, db: number, name: string, keys: number) =>
      ({ target: "main", step: 3600, t: now - hoursAgo * HOUR_MS, db, name, keys, bytes: keys * 10 }) as const;
    const rows = range(1000).flatMap((ago) => [
      size(ago, 0, "books", ago),
      size(ago, 2, "books", 1),
      size(ago, -1, "", 0),
    ]);
    await scope.services.db
      .insertInto("namespaceSizes")
      .values([...rows, size(998, 0, "brief", 5)])
      .execute();
    const keysOver = async (query: string) =>
      (await scope.get(`T/keyspace/history?${query}`)).points.map(({ keys }: { keys: number }) => keys);

    const long = await keysOver(`name=books&db=0&window=${50 * 86_400}`);
    expect([long[0], long.at(-1)]).toEqual([1000, 1]);
    expect(long.length).toBeGreaterThan(200);
    expect(long.length).toBeLessThanOrEqual(402);
    const few = `from=${now - 3.5 * HOUR_MS}&to=${now - 1.5 * HOUR_MS}`;
    expect(await keysOver(`name=books&${few}`)).toEqual([5, 4, 3]);
    expect(await keysOver(`name=brief&${few}`)).toEqual([0, 0, 0]);

    const subject = { services: scope.services, target: scope.services.targets.get("main")! };
    expect(await hadKeys(subject, "brief", undefined, now - 50 * DAY_MS)).toBe(true);
    expect(await hadKeys(subject, "brief", 2, now - 50 * DAY_MS)).toBe(false);
    expect(await hadKeys(subject, "brief", 0, now - DAY_MS)).toBe(false);
  });
});

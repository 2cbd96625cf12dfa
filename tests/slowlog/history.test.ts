import { rmSync } from "node:fs";
import { afterAll, beforeAll, expect, it, vi } from "vitest";
import { saveTally } from "@/lib/slowlog/tallies";
import { openStore } from "@/lib/store/store";
import { DAY_MS, HOUR_MS } from "@/lib/store/table";
import { startCachescope, type TestCachescope } from "../support/cachescope";
import { freePort, tempDir } from "../support/redis";

const dataDir = tempDir();
const start = Math.floor(Date.now() / DAY_MS - 50) * DAY_MS;
let app: TestCachescope;

const between = (path: string, fromHour: number, toHour: number) =>
  app.get(`T/${path}?from=${start + fromHour * HOUR_MS}&to=${start + toHour * HOUR_MS}`);

beforeAll(async () => {
  const store = await openStore({ dataDir });
  await store.db.transaction().execute(async (db) => {
    for (let hour = 0; hour < 240; hour++)
      await saveTally(db, "shop", "commands", start + hour * HOUR_MS, new Map([["get", [10, 1]]]));
    for (const [minute, connections] of [5, 900, 7].entries())
      await saveTally(
        db,
        "shop",
        "connections",
        start + 30 * HOUR_MS + minute * 60_000,
        new Map([["web a", [connections]]]),
      );
  });
  await store.close();
  app = await startCachescope({ dataDir, targets: [{ id: "shop", url: `redis://127.0.0.1:${await freePort()}` }] });
  const days = app.services.db.selectFrom("tallies").select("t").where("kind", "like", "%/day");
  await vi.waitUntil(async () => (await days.execute()).length === 11, { timeout: 45_000 });
});
afterAll(async () => {
  await app.stop();
  rmSync(dataDir, { recursive: true });
});

it.each([
  [0, 240],
  [5, 200],
  [24, 48],
  [30, 40],
  [23, 49],
])("counts each hour once from hour %i to hour %i, with days in place of their hours", async (from, to) => {
  expect((await between("commands", from, to)).commands).toMatchObject([{ command: "GET", calls: to - from }]);
});

it("keeps a short flood of connections as the peak of its hour and day, and not as the level afterwards", async () => {
  const most = async (from: number, to: number) => (await between("clients", from, to)).clients[0].connections;
  expect([await most(29, 32), await most(0, 240), await most(31, 240)]).toEqual([900, 900, 7]);
});

import { writeFileSync } from "node:fs";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import type { Finding } from "@/lib/api/findings";
import { send } from "../findings/stage";
import { serveBin } from "../support/bin";
import { openPage } from "../support/browser";
import { ADMIN_TOKEN } from "../support/cachescope";
import { startRedis, type TestRedis } from "../support/redis";

let redis: TestRedis;
let scope: Awaited<ReturnType<typeof serveBin>>;

const open = async (kind: string): Promise<Finding | undefined> =>
  (await scope.get("T/findings")).findings.find((finding: Finding) => finding.kind === kind);

beforeAll(async () => {
  redis = await startRedis(["maxmemory 256mb", "maxmemory-policy allkeys-lru"]);
  const settings = `${redis.dir}/settings.yaml`;
  const thresholds = { fragmentationBytes: 1, slowResponseMs: 5000 };
  writeFileSync(settings, JSON.stringify({ targets: [{ id: "shop", url: redis.url }], thresholds }));
  const start = () => serveBin(["--config", settings, "--data-dir", `${redis.dir}/data`]);

  await send(redis, 100, (p, n) => p.set(`shop:list:${n}`, "x", "EX", 3600 + n));
  scope = await start();
  await scope.post("T/invalidations", { pattern: "shop:list:*", secondPassSeconds: 8 });
  await vi.waitUntil(async () => (await redis.client.dbsize()) === 0, { timeout: 45_000 });
  await scope.stop();

  await send(redis, 1500, (p, n) => p.set(`shop:offer:${n}`, "x", "EX", 900));
  await send(redis, 600, (p, n) => p.set(`shop:v${6 + (n % 2)}:detail:${n}`, "x".repeat(500), "EX", 3600 + n));
  await redis.client.set("shop:version:detail", 7);
  scope = await start();
  await scope.run("T/scans", { pace: "full" });
});
afterAll(async () => {
  await scope.stop();
  await redis.stop();
});

test("each remedy takes two clicks and closes its finding, and its dialog stays to show the outcome", async () => {
  const page = await openPage(scope.url, { token: ADMIN_TOKEN });
  await page.goto("/t/shop");
  const dialog = page.getByRole("dialog").last();
  async function mend(kind: string, button: string, confirm: RegExp, outcome: RegExp) {
    await expect.poll(() => open(kind)).toBeDefined();
    const finding = page.getByRole("article", { name: (await open(kind))!.name });
    await finding.getByRole("button", { name: button }).click();
    await dialog.getByRole("button", { name: confirm }).click();
    await finding.waitFor({ state: "detached" });
    await dialog.getByText(outcome).first().waitFor();
    await page.keyboard.press("Escape");
  }

  await mend("expiry-cliff", "Spread TTLs", /^Spread ~?1,500 keys/, /1,500 keys/);
  await page.getByRole("article", { name: "Invalidation interrupted" }).getByRole("button", { name: "Resume" }).click();
  await expect.poll(() => open("job-interrupted")).toBeUndefined();
  await mend("old-versions", "Delete old versions", /^Delete ~?300 keys/, /300 keys/);
  expect(await redis.client.keys("shop:v6:*")).toEqual([]);

  await redis.client.del("shop:version:detail");
  await mend("version-reset", "Repair version", /^Repair/, /\b8\b/);
  expect(await redis.client.get("shop:version:detail")).toBe("8");
});

test("an alert's link opens its finding, from which memory is purged", async ({ skip }) => {
  skip(!(await redis.client.info("memory")).includes("mem_allocator:jemalloc"));
  await expect.poll(() => open("fragmentation")).toBeDefined();
  const page = await openPage(scope.url, { token: ADMIN_TOKEN });
  await page.goto(`/t/shop?finding=${(await open("fragmentation"))!.id}`);
  await page.getByRole("dialog", { name: "Fragmentation" }).getByRole("button", { name: "Purge memory" }).click();
  const dialog = page.getByRole("dialog", { name: "Purge memory" });
  await dialog.getByRole("button", { name: "Purge memory" }).click();
  await dialog.getByText("What is still wasted").waitFor();
  expect((await scope.get("/audit")).entries[0]).toMatchObject({ action: "purge", outcome: "done" });
});

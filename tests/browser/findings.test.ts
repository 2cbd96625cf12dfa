import { afterAll, beforeAll, expect, test } from "vitest";
import { serveBin } from "../support/bin";
import { axeViolations, NARROW, openPage, overflow, settled } from "../support/browser";
import { ADMIN_TOKEN } from "../support/cachescope";
import { startRedis, type TestRedis } from "../support/redis";

const BIG_KEY = "<img src=x>:1";

let redis: TestRedis;
let scope: Awaited<ReturnType<typeof serveBin>>;
let path: string;
beforeAll(async () => {
  redis = await startRedis(["maxmemory 64mb", "maxmemory-policy allkeys-lru"]);
  scope = await serveBin([redis.url, "--data-dir", `${redis.dir}/data`]);
  path = `/t/${(await scope.get("/targets")).targets[0].id}`;
});
afterAll(async () => {
  await scope.stop();
  await redis.stop();
});

test("a finding appears on a calm Overview, its button mends it, and Activity keeps its evidence", async () => {
  const page = await openPage(scope.url, { token: ADMIN_TOKEN });
  await page.goto(path);
  await page.getByText("No problems found").click();
  await page.getByText("Needs a replica.").waitFor();

  await redis.client.set(BIG_KEY, "x".repeat(2 ** 21), "EX", 3600);
  await scope.post("T/scans");
  const finding = page.getByRole("article", { name: "Big key" });
  await finding.getByText("Split it into pages").waitFor();
  expect(await axeViolations(page)).toEqual([]);
  await finding.getByRole("button", { name: "Delete" }).click();
  await page
    .getByRole("dialog")
    .getByRole("button", { name: /^Delete/ })
    .click();
  await finding.waitFor({ state: "detached" });
  expect(await redis.client.exists(BIG_KEY)).toBe(0);
  expect(await page.getByRole("dialog").innerText()).toContain("1 key deleted");

  await page.goto(`${path}/activity`);
  await page.getByRole("table", { name: "Findings" }).getByRole("button", { name: "Big key" }).click();
  await page
    .getByRole("dialog")
    .getByText(/closed after/)
    .waitFor();
  await page.getByRole("dialog").getByText(BIG_KEY, { exact: true }).waitFor();
});

test("on a phone, a finding is acknowledged and silenced, and leads to its runbook entry", async () => {
  await redis.client.config("SET", "maxmemory", "0");
  const page = await openPage(scope.url, { token: ADMIN_TOKEN, viewport: NARROW, colorScheme: "dark" });
  await page.goto(path);
  const finding = page.getByRole("article", { name: "No memory limit" });
  await finding.getByRole("button", { name: "Acknowledge" }).click();
  await finding.getByText(/Acknowledged by/).waitFor();
  expect(await overflow(page)).toBe(0);
  await finding.getByRole("button", { name: "Silence" }).click();
  await page.getByLabel("Reason").fill("A test box");
  await page.keyboard.press("Enter");
  await page.getByText("No problems but silenced ones").waitFor();

  await finding.getByRole("link", { name: "Runbook" }).click();
  const heading = page.getByRole("heading", { name: "No memory limit", level: 2 });
  await expect.poll(async () => (await heading.boundingBox())?.y).toBeLessThan(NARROW.height / 2);
  await settled(page);
  expect([await overflow(page), await axeViolations(page)]).toEqual([0, []]);
});

import { readFileSync } from "node:fs";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { loadKeyspace, reference } from "@/bench/keyspaces";
import { runBin, serveBin } from "../support/bin";
import { axeViolations, NARROW, openPage, overflow, settled } from "../support/browser";
import { ADMIN_TOKEN } from "../support/cachescope";
import { startRedis, type TestRedis } from "../support/redis";

let redis: TestRedis;
let scope: Awaited<ReturnType<typeof serveBin>>;
let path: string;
beforeAll(async () => {
  redis = await startRedis();
  const due = Math.floor(Date.now() / 1000) + 8000;
  await loadKeyspace(redis.url, reference, 40_000);
  await loadKeyspace(
    redis.url,
    (index) => [
      ["SET", `shop:warm:${index}`, 1],
      ["PEXPIREAT", `shop:warm:${index}`, due * 1000 + 500],
    ],
    3000,
  );
  await loadKeyspace(redis.url, () => [["MSET", "blog:title", 1, "blog:v1:feed:1", 1]], 1, 3);
  await redis.client.set("<img src=x>:1", "<b>bold</b>".repeat(9000), "EX", 9000);
  scope = await serveBin([redis.url, "--data-dir", `${redis.dir}/data`]);
  await scope.run("T/scans", { pace: "full" });
  path = `/t/${(await scope.get("/targets")).targets[0].id}/keys`;
});
afterAll(async () => {
  await scope.stop();
  await redis.stop();
});

test("the Keys page shows big keys and the cliff, and a key's drawer reveals its value as text", async () => {
  const page = await openPage(scope.url, { token: ADMIN_TOKEN });
  await page.goto(path);
  await page.getByText(/3,000 keys of shop:warm:\* in db 0 expire within 5 s/).waitFor();
  await page.getByRole("table", { name: "Big keys" }).getByRole("button", { name: "<img src=x>:1" }).click();
  await page.getByRole("button", { name: "Reveal value" }).click();
  await page.getByRole("dialog").getByText("<b>bold</b>").waitFor();
  expect(await page.locator("img[src=x], dialog b").count()).toBe(0);
  expect(await axeViolations(page)).toEqual([]);
  await page.keyboard.press("Escape");

  await page.getByRole("button", { name: "Export" }).click();
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("button", { name: "CSV" }).click(),
  ]);
  expect(readFileSync(await download.path(), "utf8")).toContain("shop:big:0,0,string");
});

test("on a phone, a search finds keys and a census can be started", async () => {
  const page = await openPage(scope.url, { token: ADMIN_TOKEN, viewport: NARROW, colorScheme: "dark" });
  await page.goto(path);
  await settled(page);
  await page.getByRole("searchbox", { name: "Find keys" }).fill("warm:120?");
  await page.keyboard.press("Enter");
  await page.getByRole("button", { name: "Look inside names" }).click();
  await expect.poll(() => page.getByRole("table", { name: "Search results" }).getByRole("row").count()).toBe(11);
  expect([await overflow(page), await axeViolations(page)]).toEqual([0, []]);

  await page.getByRole("button", { name: "Scan now" }).click();
  await page.getByRole("button", { name: /^Gently/ }).click();
  await expect
    .poll(async () => (await scope.get("T/jobs?kind=scan")).jobs.map(({ params }: { params: object }) => params))
    .toContainEqual({ pace: "gentle" });
});

test("on a phone, a census shows its progress without moving the page, and can be cancelled", async () => {
  const large = await startRedis();
  onTestFinished(() => large.stop());
  await loadKeyspace(large.url, reference, 1_000_000);
  const app = await serveBin([large.url, "--data-dir", `${large.dir}/data`]);
  onTestFinished(async () => void (await app.stop()));
  const page = await openPage(app.url, { token: ADMIN_TOKEN, viewport: NARROW });
  await page.goto(`/t/${(await app.get("/targets")).targets[0].id}/keys`);
  const search = page.getByRole("searchbox", { name: "Find keys" });

  await page.getByRole("button", { name: /^Scanning \d+%/ }).click();
  const during = await search.boundingBox();
  await page.getByRole("button", { name: /^Cancel census \d+% of 1M keys/ }).click();
  await page.getByRole("button", { name: "Scan now" }).waitFor();

  expect(await search.boundingBox()).toEqual(during);
  expect((await app.get("T/keyspace")).complete).toBe(false);
});

test("on a phone, the Memory page leads to a database's namespaces, and a row's menu offers a first bump", async () => {
  const page = await openPage(scope.url, { token: ADMIN_TOKEN, viewport: NARROW });
  await page.goto(path.replace(/keys$/, "memory"));
  await page.getByRole("table", { name: "Memory by namespace" }).getByRole("link", { name: "shop:big" }).waitFor();
  await page.getByRole("link", { name: "db 3" }).click();
  await page.getByRole("heading", { name: /^2 of \d+ namespaces/ }).waitFor();
  await page.getByRole("button", { name: "Actions for blog:feed" }).click();
  expect([await overflow(page), await axeViolations(page)]).toEqual([0, []]);
  await page.getByRole("button", { name: "Invalidate", exact: true }).waitFor();
  await page.getByRole("button", { name: "Bump", exact: true }).click();
  await page.getByRole("dialog").getByText("blog:feed").first().waitFor();
});

test("`cachescope scan` prints a report with findings, or what the API serves", async () => {
  const report = await runBin(["scan", redis.url, "--pace", "full"]);
  expect(report).toMatchObject({ code: 0, stderr: "" });
  expect(report.stdout).toMatch(/^43,008 keys, /);
  expect(report.stdout).toMatch(/20,000 .* shop:detail:\*\n/);
  expect(report.stdout).toMatch(/Findings\n[^]*shop:warm/);
  expect(report.stdout).not.toContain("\x1b");

  const printed = JSON.parse((await runBin(["scan", redis.url, "--json", "--pace", "full"])).stdout);
  const served = await scope.get("T/keyspace");
  const rows = ({ namespaces }: typeof served) =>
    namespaces.map(({ pattern, keys, bytes }: typeof served) => [pattern, keys, bytes]);
  expect(Object.keys(printed).sort()).toEqual(Object.keys(served).sort());
  expect(rows(printed)).toEqual(rows(served));
});

test("`cachescope scan` says in one sentence why it cannot start", async () => {
  const { code, stderr } = await runBin(["scan", `redis://nobody:wrong@${redis.address}`]);
  expect([code, stderr]).toEqual([1, expect.stringMatching(/^[^\n]*rejected the user name or password[^\n]*\n$/)]);
});

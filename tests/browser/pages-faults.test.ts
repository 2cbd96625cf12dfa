import type { Route } from "playwright-core";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { serveBin } from "../support/bin";
import { axeViolations, NARROW, openPage, overflow, settled } from "../support/browser";
import { ADMIN_TOKEN as token } from "../support/cachescope";
import { startRedis, type TestRedis } from "../support/redis";

const HOSTILE = "<img src=x onerror=alert(1)>";

let odd: TestRedis;
let restricted: TestRedis;
let app: Awaited<ReturnType<typeof serveBin>>;
let ids: string[];

beforeAll(async () => {
  [odd, restricted] = await Promise.all([startRedis(), startRedis(['rename-command MEMORY ""'])]);
  for (let id = 0; id < 50; id++) {
    for (const prefix of [HOSTILE, "a&db=x+y%", "w".repeat(200)])
      await odd.client.set(`${prefix}:${id}`, "x".repeat(500));
    await restricted.client.set(`app:user:${id}`, "x");
  }
  app = await serveBin([odd.url, restricted.url, "--data-dir", `${odd.dir}/cachescope`]);
  ids = (await app.get("/targets")).targets.map(({ id }: { id: string }) => id);
  for (const id of ids) await vi.waitUntil(async () => (await app.get(`/targets/${id}/keyspace`)).complete, 60_000);
});
afterAll(async () => {
  await app.stop();
  await Promise.all([odd.stop(), restricted.stop()]);
});

test("hostile and long names stay text, fit a phone, and lead to their own page", async () => {
  const page = await openPage(app.url, { token, viewport: NARROW });
  for (const name of [HOSTILE, "a&db=x+y%"]) {
    await page.goto(`/t/${ids[0]}/namespaces`);
    const link = page.getByRole("table").getByRole("link", { name, exact: true });
    await link.waitFor();
    expect(await overflow(page)).toBe(0);
    await link.click();
    await page.getByRole("heading", { level: 1, name }).waitFor();
    await page.getByRole("table", { name: "Sample keys" }).getByText(`${name}:`).first().waitFor();
    expect(await page.locator("main img").count()).toBe(0);
  }
});

test("of two thousand namespaces only those in view are drawn, and any can be reached", async () => {
  const counters = Array.from({ length: 1990 }, (_, index) => ({
    namespace: `many:n${index}`,
    hit: index + 1,
    miss: 1,
  }));
  await app.post("T/counters", { counters });
  const page = await openPage(app.url, { token });
  await page.goto(`/t/${ids[0]}/namespaces?sort-namespaces=name`);
  await page.getByRole("heading", { name: "1,993 namespaces" }).waitFor();
  const table = page.getByRole("table", { name: "Namespaces" });
  expect(await table.getByRole("row").count()).toBeLessThan(60);
  await table.locator("..").evaluate((scroller) => scroller.scrollTo(0, scroller.scrollHeight));
  await table.getByRole("link", { name: "many:n1989" }).waitFor();

  await page.getByRole("searchbox").fill("n1234");
  await expect.poll(() => table.getByRole("link").allInnerTexts()).toEqual(["many:n1234"]);
  await page.waitForURL(/q=n1234/);
});

test("a server that refuses MEMORY still shows its keys, and says why sizes are missing", async () => {
  const page = await openPage(app.url, { token });
  await page.goto(`/t/${ids[1]}/namespaces`);
  await page
    .getByRole("status")
    .getByText(/MEMORY/)
    .first()
    .waitFor();
  expect(await page.getByRole("row", { name: /^app:user/ }).innerText()).toMatch(/\b50\s+–/);
  await page.getByRole("link", { name: "Nodes" }).click();
  await page
    .getByRole("listitem")
    .filter({ hasText: /^MEMORY USAGE.*Refused/ })
    .waitFor();
});

test("with Redis down the pages stay up and say why, the fleet lists it first, and all recovers", async () => {
  const page = await openPage(app.url, { token });
  await page.goto(`/t/${ids[1]}`);
  await settled(page);
  await restricted.kill();
  const banner = page.getByRole("alert").filter({ hasText: "is down" });
  await expect.poll(() => banner.innerText()).toContain("refused the connection");

  await page.getByRole("link", { name: "Fleet" }).click();
  await expect.poll(() => page.getByRole("row").nth(1).innerText()).toMatch(new RegExp(`${restricted.port}[^]*Down`));
  await expect.poll(() => page.getByRole("row").nth(2).innerText()).toContain("No memory limit");
  expect(await axeViolations(page)).toEqual([]);
  await page.getByRole("row").nth(1).getByRole("link").click();
  await banner.waitFor();
  await restricted.restart();
  await banner.waitFor({ state: "hidden" });
});

test("an unknown target or page says so, and a mangled range is ignored", async () => {
  const page = await openPage(app.url, { token, expectedErrors: /status of 404/ });
  await page.goto("/t/nowhere/memory");
  await page.getByText("There is no such target").waitFor();
  expect((await page.goto("/nowhere"))?.status()).toBe(404);
  await page.getByText("There is no page at this address").waitFor();
  await page.goto(`/t/${ids[0]}/nodes?window=9999999999999&from=99999999999999999999&to=soon`);
  await page.getByRole("button", { name: "Last 5 min" }).click();
  await page.getByLabel("From").waitFor();
  await page.getByRole("table", { name: "Nodes" }).waitFor();
});

test("charts stay while another range loads, and one failing route is named with its age", async () => {
  const page = await openPage(app.url, { token, expectedErrors: /status of 500/ });
  await page.goto(`/t/${ids[0]}/nodes`);
  const charts = page.locator("[aria-roledescription=chart]");
  await expect.poll(() => charts.count()).toBe(7);

  const held: Route[] = [];
  await page.route(/series\?.*window=900/, (route) => void held.push(route));
  await page.getByRole("button", { name: "Time range" }).click();
  await page.getByRole("button", { name: "Last 15 min" }).click();
  await expect.poll(() => held.length).toBe(7);
  expect(await charts.count()).toBe(7);
  const answered = page.waitForResponse(/nodes\?window=900/);
  await Promise.all(held.map((route) => route.continue()));
  await answered;

  const error = { code: "internal", message: "The store is locked." };
  await page.route(/api.*\/nodes\?/, (route) => route.fulfill({ status: 500, json: { error } }), { times: 1 });
  const banner = page.getByRole("status").filter({ hasText: /The store is locked.*last updated/ });
  await banner.waitFor();
  await banner.waitFor({ state: "hidden" });
});

test("when Cachescope itself stops, the figures stay and the page says how old they are", async () => {
  const page = await openPage(app.url, { token, expectedErrors: /net::ERR_|status of 503/ });
  await page.goto(`/t/${ids[0]}/memory`);
  const used = page.getByRole("group", { name: "Used" });
  await expect.poll(() => used.innerText()).toMatch(/\d [KM]B/);
  await page.locator(".recharts-surface").first().waitFor();
  await app.stop();
  await page.getByText(/last updated \d+ s ago/).waitFor();
  expect(await used.innerText()).toMatch(/\d [KM]B/);
  await page.getByRole("banner").getByText("Not updating").waitFor();
  await page.keyboard.press("Control+k");
  await page.getByRole("dialog", { name: "Command palette" }).waitFor();
});

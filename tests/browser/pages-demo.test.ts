import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { serveBin } from "../support/bin";
import { axeViolations, NARROW, openPage, overflow, settled, WIDE } from "../support/browser";

let demo: Awaited<ReturnType<typeof serveBin>>;
beforeAll(async () => {
  demo = await serveBin(["demo"]);
  await vi.waitUntil(async () => (await demo.get("T/keyspace")).complete, 60_000);
});
afterAll(() => demo.stop());

const HOME = "/t/bookshop";

test.each([
  ["wide and light", WIDE, "light"],
  ["narrow and dark", NARROW, "dark"],
] as const)("every page fits and is accessible, %s", async (_, viewport, colorScheme) => {
  const page = await openPage(demo.url, { viewport, colorScheme });
  async function check(heading: string) {
    await page.getByRole("heading", { level: 1, name: heading }).waitFor();
    await settled(page);
    expect.soft(await overflow(page), heading).toBe(0);
    expect.soft(await axeViolations(page), heading).toEqual([]);
  }
  await page.goto(`${HOME}/namespace?name=shop:list&db=0`);
  await check("shop:list");
  for (const name of [
    "Overview",
    "Namespaces",
    "Keys",
    "Memory",
    "Slow log",
    "Nodes",
    "Activity",
    "Runbook",
    "Settings",
  ]) {
    await page.getByRole("navigation", { name: "Pages" }).getByRole("link", { name }).click();
    await check(name);
  }
});

test("a newcomer sees the hit rate, invalidates a namespace, and sees it fall and recover", async () => {
  const page = await openPage(demo.url);
  await page.goto("/");
  await expect.poll(() => page.getByRole("group", { name: "Hit rate" }).first().innerText()).toMatch(/\d%/);

  await page.getByRole("link", { name: "Namespaces", exact: true }).click();
  await expect.poll(() => page.getByRole("row", { name: /^shop:detail/ }).innerText()).toMatch(/app\s+[\d.]+%/);
  await page.getByRole("button", { name: "Protected: bull:emails" }).waitFor();
  await page.getByRole("button", { name: "Invalidate shop:detail" }).click();
  await page.getByText("Recommended").waitFor();
  await page.getByRole("radio", { name: /^Delete/ }).check();
  await page.getByRole("button", { name: /^Delete [\d,]+ keys/ }).click();

  const recovery = page.getByRole("region", { name: "Recovery" });
  async function isClimbing() {
    const [, lowest, back, last] =
      /Fell from \S+ to <?(\d+)%(?:(, and was back)|; last at (\d+)%)/.exec(await recovery.innerText()) ?? [];
    return Boolean(back) || Number(last) > Number(lowest) + 10;
  }
  await expect.poll(isClimbing).toBe(true);
});

test("a range dragged on one chart is shared by all, follows links, and is undone by Back", async () => {
  const page = await openPage(demo.url);
  const now = Date.now();
  await page.goto(`${HOME}/memory?from=${now - 900_000}&to=${now}`);
  const charts = page.locator("[aria-roledescription=chart]");
  await expect.poll(() => charts.count()).toBe(3);
  const box = (await charts.first().boundingBox())!;
  await page.mouse.move(box.x + box.width / 2, box.y + 40);
  await page.mouse.down();
  await page.mouse.move(box.x + box.width + 5, box.y + 40);
  await expect.poll(() => charts.last().innerText()).toMatch(/\d [KM]?B/);
  await page.mouse.up();

  await page.waitForURL((url) => url.searchParams.get("from") !== String(now - 900_000));
  const dragged = new URL(page.url()).searchParams;
  expect((Number(dragged.get("to")) - Number(dragged.get("from"))) / 450_000).toBeCloseTo(1, 1);
  const nodes = page.getByRole("link", { name: "Nodes" });
  await expect.poll(() => nodes.getAttribute("href")).toBe(`${HOME}/nodes?${dragged}`);
  await page.goBack();
  await expect.poll(() => nodes.getAttribute("href")).toContain(`from=${now - 900_000}`);
});

test("a new target's charts start where its history does, not an hour ago", async () => {
  const page = await openPage(demo.url);
  await page.goto(`${HOME}/memory?window=3600`);
  const chart = page.getByRole("group", { name: "Memory over time" });
  await expect
    .poll(
      async () => (
        await chart.hover({ position: { x: 2, y: 40 } }),
        Date.parse((await chart.locator("time").getAttribute("datetime"))!)
      ),
    )
    .toBeGreaterThan(Date.now() - 1_800_000);
});

test("a range can be read in UTC and compared with the day before", async () => {
  const page = await openPage(demo.url);
  // Tomorrow's range has today's samples as its day before.
  const to = Date.now() + 86_400_000;
  await page.goto(`${HOME}/memory?from=${to - 120_000}&to=${to}&tz=utc`);
  await page.getByRole("button", { name: `${new Date(to).toISOString().slice(11, 19)} UTC` }).click();
  await page.getByRole("button", { name: "Day", exact: true }).click();
  await page.keyboard.press("Escape");
  await page.getByRole("group", { name: "Memory over time" }).press("ArrowLeft");
  await expect
    .poll(() => page.getByRole("status").filter({ hasText: "Used" }).innerText())
    .toMatch(/Used\s+was [\d.]+ MB\s+–\s+Resident \(RSS\)\s+was [\d.]+ MB/);
});

test("the command palette reaches a namespace and the theme from the keyboard", async () => {
  const page = await openPage(demo.url);
  await page.goto(`${HOME}/nodes?window=60`);
  await page.getByRole("table", { name: "Nodes" }).waitFor();
  async function choose(text: string) {
    await page.keyboard.press("Control+k");
    await page.getByRole("combobox").fill(text);
    await page.getByRole("option", { name: new RegExp(`^${text}`), selected: true }).waitFor();
    await page.keyboard.press("Enter");
  }
  await choose("shop:reviews");
  await page.waitForURL(/namespace\?window=60&name=shop%3Areviews&db=0/);
  await choose("Dark theme");
  await page.reload();
  expect(await page.locator("html").getAttribute("data-theme")).toBe("dark");
});

test("the keyboard alone picks a range, leaves its menu, and zooms a chart", async () => {
  const page = await openPage(demo.url);
  await page.goto(`${HOME}/nodes`);
  const chart = page.getByRole("group", { name: "Commands", exact: true });
  await chart.waitFor();
  const picker = page.getByRole("button", { name: "Time range" });
  const preset = page.getByRole("button", { name: "Last 1 h" });
  async function press(...keys: string[]) {
    for (const key of keys) await page.keyboard.press(key);
  }
  await picker.press("Enter");
  await preset.waitFor();
  await press("ArrowDown", "Enter");
  await page.waitForURL(/window=60$/);
  await press("Enter");
  await preset.waitFor();
  await press("Shift+Tab");
  await preset.waitFor({ state: "hidden" });

  await chart.focus();
  await press("Shift+ArrowLeft", "Shift+ArrowLeft", "Shift+ArrowLeft", "Enter");
  await page.waitForURL(/from=\d+&to=\d+/);
});

test("a hidden tab stops polling, and starts again when shown", async () => {
  const page = await openPage(demo.url);
  await page.clock.install();
  await page.goto(HOME);
  await settled(page);
  const show = (state: string) =>
    page.evaluate(`
      Object.defineProperty(document, "visibilityState", { value: "${state}", configurable: true });
      Object.defineProperty(document, "hidden", { value: ${state === "hidden"}, configurable: true });
      document.dispatchEvent(new Event("visibilitychange", { bubbles: true }));`);
  await page.getByRole("button", { name: "Drills" }).waitFor();
  await show("hidden");
  // Replies already on their way may still bring up a panel, which asks once.
  await page.waitForLoadState("networkidle");
  await page.evaluate(
    `{ window.asked = 0; const real = fetch; window.fetch = (...args) => (asked++, real(...args)); }`,
  );
  await page.clock.runFor(20_000);
  expect(await page.evaluate("asked")).toBe(0);
  await show("visible");
  await expect.poll(() => page.evaluate("asked")).toBeGreaterThan(0);
});

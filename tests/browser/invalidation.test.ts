import { beforeAll, expect, it } from "vitest";
import { describeRecovery } from "@/components/invalidation/recovery-summary";
import { cache, fill, names, numbered, startRelayed } from "../invalidation/support";
import { axeViolations, NARROW, openPage, overflow, settled } from "../support/browser";
import { ADMIN_TOKEN } from "../support/cachescope";

const { redis, relay, app } = await startRelayed({}, { pages: "built" });

beforeAll(async () => {
  await cache(redis.client, [...numbered("shop:detail:", 200), "shop:detail:lock", ...numbered("shop:v3:list:", 40)]);
  await redis.client.mset("shop:detail:900", "x", "shop:version:list", 3);
  await app.run("T/scans", { pace: "full" });
});

it("a namespace's row previews, marks as cache and deletes, and another bumps", async () => {
  await app.watching();
  await app.post("T/counters", { counters: [{ namespace: "shop:detail", hit: 90_000, miss: 100 }] });
  await expect
    .poll(async () => (await app.run("T/previews", { namespace: "shop:detail" })).result.recommended)
    .toBe("fade");
  const page = await openPage(app.url, { token: ADMIN_TOKEN });
  await page.goto("/t/shop/namespaces");
  await page.getByRole("button", { name: "Invalidate shop:detail", exact: true }).click();
  const dialog = page.getByRole("dialog");
  await dialog.getByRole("button", { name: "Fade 200 keys" }).waitFor();
  expect(await dialog.getByRole("group", { name: "Extra origin loads" }).innerText()).toMatch(/~[\d.]+k?\/s/);
  expect(await dialog.getByRole("region", { name: "Protected, and will stay" }).innerText()).toContain(
    "shop:detail:900",
  );
  expect(await axeViolations(page)).toEqual([]);
  await dialog.getByRole("checkbox", { name: /is cache/ }).click();
  await dialog.getByRole("radio", { name: /^Delete/ }).check();
  await dialog.getByLabel("Reason").fill("wrong prices");
  await dialog.getByRole("button", { name: "Delete 201 keys" }).dblclick();
  await dialog.getByText(/^201 keys deleted/).waitFor();
  expect(await names(redis.client, "shop:detail:*")).toEqual(["shop:detail:lock"]);
  expect((await app.get("T/jobs?kind=invalidation")).jobs).toHaveLength(1);
  await page.keyboard.press("Escape");

  await page.getByRole("button", { name: "Bump shop:list", exact: true }).click();
  await dialog.getByRole("button", { name: "Bump the version" }).click();
  await dialog.getByText("Version 3 → 4").waitFor();
  await cache(redis.client, ["shop:v4:list:1"]);
  await dialog.getByText("The application writes under the new version.").waitFor();

  await page.goto("/t/shop/namespace?name=shop:detail&db=0");
  await page.getByRole("button", { name: /Delete shop:detail.*201 keys deleted/ }).waitFor();
});

it("on a phone, a leading wildcard needs the target's name, and Activity resumes a paused job", async () => {
  await fill(redis.url, "<img src=x>:", 3000);
  const page = await openPage(app.url, { token: ADMIN_TOKEN, viewport: NARROW, colorScheme: "dark" });
  await page.goto("/t/shop/namespaces");
  await page.getByRole("button", { name: "Invalidate by pattern" }).click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Pattern").fill("?img*");
  await page.keyboard.press("Enter");
  const confirm = dialog.getByRole("button", { name: "Delete 3,000 keys" });
  expect(await confirm.isDisabled()).toBe(true);
  expect(await dialog.getByRole("list", { name: "Some of the keys" }).innerText()).toContain("<img src=x>:");
  await dialog.getByLabel(/Type shop/).fill("shop");
  relay.hold(/UNLINK/);
  await confirm.click();
  await relay.held();
  await dialog.getByRole("button", { name: "Pause" }).click();
  await expect.poll(async () => (await app.get("T/jobs?kind=invalidation")).jobs[0].state).toBe("paused");
  relay.release();

  await page.goto("/t/shop/activity");
  await settled(page);
  expect([await overflow(page), await axeViolations(page)]).toEqual([0, []]);
  await page.getByRole("button", { name: "Resume", exact: true }).click();
  await page.getByText("Nothing is running or paused.").waitFor();
  expect(await names(redis.client, "<img*")).toEqual([]);
  await page.getByRole("button", { name: "Delete ?img*", exact: true }).click();
  await dialog.getByText("3,000 keys deleted", { exact: true }).waitFor();
});

it("a dialog outlives its button, a lifted rule needs a reason, and a fade can be cancelled", async () => {
  await cache(redis.client, [...numbered("shop:v1:list:", 30), ...numbered("session:", 20)]);
  await app.run("T/scans", { pace: "full" });
  const page = await openPage(app.url, { token: ADMIN_TOKEN });
  const dialog = page.getByRole("dialog");
  await page.goto("/t/shop/namespace?name=shop:list&db=0");
  const opener = page.locator("main").getByText("Delete old versions", { exact: true });
  await opener.click();
  await dialog.getByRole("button", { name: /^Delete \d+ keys/ }).click();
  await dialog.getByText(/keys deleted$/).waitFor();
  await app.run("T/scans", { pace: "full" });
  await opener.waitFor({ state: "detached" });
  expect(await dialog.innerText()).toContain("Delete old versions of shop:list");
  expect(await names(redis.client, "shop:v1:*")).toEqual([]);

  await page.goto("/t/shop/namespace?name=session&db=0");
  await page.getByRole("button", { name: "Invalidate" }).click();
  await dialog.getByRole("button", { name: "Lift the rule for Sessions" }).click();
  await dialog.getByRole("radio", { name: /^Fade/ }).check();
  const confirm = dialog.getByRole("button", { name: "Fade 20 keys" });
  expect(await confirm.isDisabled()).toBe(true);
  await dialog.getByLabel(/^Reason/).fill("leaked cookies");
  relay.hold(/PTTL/);
  await confirm.click();
  await relay.held();
  await dialog.getByRole("button", { name: "Cancel job" }).click();
  await expect.poll(async () => (await app.get("T/jobs?kind=invalidation")).jobs[0].state).toBe("cancelled");
  relay.release();
  await dialog.getByText("Cancelled").waitFor();
  expect(await redis.client.ttl("session:0")).toBeGreaterThan(60);

  await page.goto("/t/shop/activity");
  await page.getByRole("searchbox").fill("COOKIES");
  await page.keyboard.press("Enter");
  const entries = page.getByRole("table", { name: "Audit log" }).getByRole("button");
  await expect.poll(() => entries.allInnerTexts()).toEqual([expect.stringContaining("Fade session")]);
});

it("a recovery is told in one sentence", () => {
  const told = (values: (number | null)[]) =>
    describeRecovery(
      values.map((value, index) => ({ t: index * 10_000, value })),
      20_000,
    );
  expect(told([0.9, 0.9, 0.1, 0.5, 0.88])).toBe("Fell from 90% to 10%, and was back after 20 s.");
  expect(told([0.9, 0.9, 0.1, 0.5])).toBe("Fell from 90% to 10%; last at 50%.");
  expect(told([0.9, 0.9, 0.89])).toBe("Holding near 90%.");
  const jumpy = [1, 0.9, 1, 1, 0.9, 1, 0.8, 1].map((value, t) => ({ t, value }));
  expect(describeRecovery(jumpy, 5)).toBe("Holding near 100%.");
  expect(told([null, null, 0.5])).toBeNull();
});

it("a bump that would clear other namespaces too is not recommended, and its dialog names them", async () => {
  await cache(redis.client, [...numbered("site:v2:shelf:crime:", 30), ...numbered("site:v2:shelf:poetry:", 30)]);
  await redis.client.set("site:version:shelf", 2);
  await app.post("T/counters", {
    counters: ["crime", "poetry"].map((it) => ({ namespace: `site:shelf:${it}`, hit: 1 })),
  });
  const rows = async () => (await app.run("T/scans", { pace: "full" }), (await app.get("T/keyspace")).namespaces);
  await expect.poll(rows).toContainEqual(expect.objectContaining({ name: "site:shelf:crime" }));
  expect((await app.run("T/previews", { namespace: "site:shelf:crime" })).result.recommended).toBe("delete");

  const page = await openPage(app.url, { token: ADMIN_TOKEN });
  await page.goto("/t/shop/namespaces");
  await page.getByRole("button", { name: "Bump site:shelf:crime", exact: true }).click();
  await expect
    .poll(() => page.getByRole("dialog").innerText())
    .toMatch(/also clears 1 other namespace[^]*site:shelf:poetry/);
});

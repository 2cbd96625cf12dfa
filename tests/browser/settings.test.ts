import { rmSync } from "node:fs";
import { afterAll, expect, test } from "vitest";
import { PASSWORD } from "../auth/visitor";
import { runBin, serveBin } from "../support/bin";
import { axeViolations, NARROW, openPage, overflow, settled } from "../support/browser";
import { ADMIN_TOKEN } from "../support/cachescope";
import { startRedis, tempDir } from "../support/redis";

const SECRET = "a/b+c=#@%";
const redis = await startRedis([`requirepass "${SECRET}"`], { client: { password: SECRET } });
const dataDir = tempDir();
const app = await serveBin(["--data-dir", dataDir], { REDIS_URL: "" });
afterAll(async () => {
  await app.stop();
  await redis.stop();
  rmSync(dataDir, { recursive: true });
});

test("a newcomer goes from the one-time link to a watched target, on a phone", async () => {
  await expect.poll(() => app.output.stdout).toContain("/setup#");
  const page = await openPage(app.url, { viewport: NARROW });
  const button = (name: string) => page.getByRole("button", { name, exact: true });
  const reply = await page.goto(/http\S+setup#\S+/.exec(app.output.stdout)![0]);
  expect(reply?.headers()["content-security-policy"]).toMatch(/script-src 'self' 'nonce-[\w-]+' 'strict-dynamic';/);
  await page.getByLabel("Email").fill("ada@example.com");
  await page.getByLabel("Password").fill(PASSWORD);
  expect(await axeViolations(page)).toEqual([]);
  await button("Create account").click();

  await page.getByRole("link", { name: /add a target/i }).click();
  await page.getByLabel("URL").fill(redis.address);
  // A tap beside the form does not discard it.
  await page.mouse.click(2, 2);
  await button("Test").click();
  await page.getByText("needs a password").waitFor();
  await page.getByLabel("Password", { exact: true }).fill(SECRET);
  await page.getByLabel("Name", { exact: true }).fill("Shop");
  await button("Test").click();
  await page.getByText("Connected to").waitFor();
  expect(await axeViolations(page)).toEqual([]);
  await button("Add").click();
  await page.getByRole("row").getByText("Up", { exact: true }).waitFor();

  // An edit keeps the password that the browser was never sent.
  await button("Edit Shop").click();
  expect(await page.getByLabel("Password", { exact: true }).inputValue()).toBe("");
  await page.getByLabel("Read-only").check();
  await button("Save").click();
  await expect.poll(async () => (await app.get("/targets")).targets).toMatchObject([{ readOnly: true, status: "up" }]);

  await button("Your account").click();
  await button("Sign out").click();
  await page.getByRole("heading", { name: "Sign in" }).waitFor();
});

test("a locked-out admin recovers from the command line, and lands on the page that they wanted", async () => {
  const { stdout } = await runBin(["reset-admin", "ada@example.com", "--data-dir", dataDir]);
  const page = await openPage(app.url, { expectedErrors: /status of 401/ });
  await page.goto("/settings?tab=people");
  async function signIn(password: string) {
    await page.getByLabel("Email").fill("ada@example.com");
    await page.getByLabel("Password").fill(password);
    await page.getByRole("button", { name: "Sign in" }).click();
  }
  await signIn(PASSWORD);
  await page.getByText("the password is wrong").waitFor();
  await signIn(stdout.trim().split(" ").at(-1)!);
  await page.getByRole("cell", { name: "ada@example.com", exact: true }).waitFor();
});

test("each tab's form adds its item, on a phone", async () => {
  const page = await openPage(app.url, { token: ADMIN_TOKEN, viewport: NARROW, colorScheme: "dark" });
  const forms: [tab: string, add: string, fields: Record<string, string>][] = [
    ["Namespaces", "Add namespace", { Pattern: "shop:*", Database: "0" }],
    ["Protection", "Add rule", { Pattern: "cart:*", Target: "Shop" }],
    ["Alerts", "Add channel", { Name: "ops", URL: `${app.url}/healthz` }],
    ["Webhooks", "Add webhook", { Name: "cdn", URL: `${app.url}/healthz` }],
    ["Metrics endpoints", "Add endpoint", { Name: "web", URL: `${app.url}/healthz`, Target: "Shop" }],
    ["People", "Add person", { Email: "bob@example.com", Password: PASSWORD }],
    ["Tokens", "Create token", { Name: "deploys" }],
  ];
  await page.goto("/settings");
  const dialog = page.getByRole("dialog");
  for (const [tab, add, fields] of forms) {
    await page.getByRole("button", { name: tab, exact: true }).click();
    await page.getByRole("button", { name: add }).click();
    for (const [label, value] of Object.entries(fields))
      if (label === "Target") await dialog.getByLabel(/^Target/).selectOption({ label: value });
      else await dialog.getByLabel(label, { exact: true }).fill(value);
    await dialog.getByRole("button", { name: /^(Add|Create)$/ }).click();
    if (tab === "Tokens") await dialog.getByRole("button", { name: "Done" }).click();
    await page
      .getByRole("table")
      .first()
      .getByRole("cell", { name: Object.values(fields)[0], exact: true })
      .waitFor();
    await settled(page);
    expect(await overflow(page), tab).toBe(0);
  }
  expect(await axeViolations(page)).toEqual([]);
  expect(await app.get("/settings")).toMatchObject({
    namespaces: [{ value: { pattern: "shop:*", db: 0 } }],
    protectionRules: [{ value: { pattern: "cart:*", target: `127-0-0-1-${redis.port}` } }],
  });
  await page.getByRole("button", { name: "Revoke deploys" }).click();
  await dialog.getByRole("button", { name: "Revoke" }).click();
  await page.getByText("No tokens yet").waitFor();
});

test("a viewer changes their password by keyboard, and is asked to sign in again once an admin disables them", async () => {
  const page = await openPage(app.url, { expectedErrors: /status of 40[13]/ });
  async function fillIn(first: string, values: string[]) {
    await page.getByLabel(first).focus();
    for (const [index, value] of values.entries()) {
      await page.keyboard.insertText(value);
      await page.keyboard.press(index < values.length - 1 ? "Tab" : "Enter");
    }
  }
  await app.post("/people", { email: "kim@example.com", role: "viewer", password: PASSWORD });
  await page.goto("/settings?tz=utc");
  await fillIn("Email", ["kim@example.com", PASSWORD]);
  await page.getByText("Settings are for admins").waitFor();
  await page.getByRole("button", { name: "Your account" }).press("Enter");
  await page.getByRole("button", { name: "Change password" }).waitFor();
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await fillIn("Current password", [PASSWORD, "another password"]);
  await page.getByRole("dialog").waitFor({ state: "hidden" });

  const admin = await openPage(app.url, { token: ADMIN_TOKEN });
  await admin.goto("/settings?tab=people");
  await admin.getByRole("button", { name: "Edit kim@example.com" }).click();
  await admin.getByLabel("Disabled").check();
  await admin.getByRole("button", { name: "Save" }).click();
  await admin.getByRole("row", { name: /kim@example.com Disabled/ }).waitFor();

  await page.getByText("Your sign-in has ended").waitFor();
  expect(new URL(page.url()).searchParams.get("next")).toBe("/settings?tz=utc");
  await fillIn("Email", ["kim@example.com", "another password"]);
  await page.getByText("An admin has disabled this account").waitFor();
});

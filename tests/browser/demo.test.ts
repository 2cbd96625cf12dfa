import { afterAll, expect, test } from "vitest";
import { startDemo } from "../demo/harness";
import { axeViolations, NARROW, openPage, overflow } from "../support/browser";

const demo = await startDemo({ pages: "built" });
afterAll(() => demo.stop());

test("a newcomer on a phone starts a drill, sees it named, applies the remedy and sees it close", async () => {
  const page = await openPage(demo.url, { viewport: NARROW });
  const drill = page.getByRole("listitem", { name: "Big key" });
  const finding = page.getByRole("main").getByText("shop:catalogue:all").first();
  async function press(button: string, outcome: string) {
    await page.getByRole("button", { name: "Drills" }).click();
    await drill.getByRole("button", { name: button }).click();
    await drill.getByText(outcome, { exact: true }).waitFor();
    expect([await axeViolations(page), await overflow(page)]).toEqual([[], 0]);
  }

  await page.goto("/t/bookshop/nodes");
  await press("Start", "Running");
  await drill.getByRole("link", { name: "See its finding" }).click();
  await finding.waitFor();
  await press("Apply the remedy", "Remedied");
  await drill.getByText("No finding is open").waitFor();
  await page.keyboard.press("Escape");
  await finding.waitFor({ state: "hidden" });
});

import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { alertOf } from "@/lib/alerts/alert";
import { alertmanagerUrl } from "@/lib/alerts/formats/alertmanager";
import { pagerDutyBody } from "@/lib/alerts/formats/pagerduty";
import { slackBody } from "@/lib/alerts/formats/slack";
import { planChanges, type Situation } from "@/lib/alerts/plan";
import type { Finding } from "@/lib/api/findings";
import { alertChannelSchema, alertsSettingsSchema } from "@/lib/config/alerts";
import { resolveTarget } from "@/lib/config/target";
import type { Standing } from "@/lib/findings/records";

const BASE = "https://cachescope.example";
const target = resolveTarget({ url: "redis://cache.example", id: "shop", name: "Shop" });
const channel = (rest = {}) => alertChannelSchema.parse({ type: "slack", name: "ops", url: BASE, ...rest });
const finding = (rest: Partial<Finding> = {}): Finding => ({
  id: "f1",
  target: "shop",
  kind: "big-key",
  name: "Big key",
  severity: "warning",
  subject: "user:ada:feed",
  publicSubject: "user:*:feed",
  db: 0,
  title: "A key of user:*:feed holds 4 MB.",
  evidence: { facts: [], lists: [], chart: null, links: [] },
  remedy: { advice: "Split it.", snippets: [], actions: [] },
  explains: [],
  openedAt: 1000,
  updatedAt: 1000,
  closedAt: null,
  acknowledged: null,
  silenced: null,
  ...rest,
});
const opening = (rest: Partial<Finding> = {}) => alertOf("finding.opened", finding(rest), target, BASE);
const firing = [{ channel: "ops", alert: opening() }];
const standing = (rest: Partial<Standing> = {}): Standing => ({ ...finding(), silenced: false, ...rest });
const silenced = true;

function plan(rest: Partial<Situation>) {
  const usual = { channels: [channel()], targets: new Map([["shop", target]]), open: [standing()], firing: [] };
  return planChanges({ ...usual, openedBy: 1000, ...rest }).map(({ type }) => type);
}

describe("a channel", () => {
  it.each<[string, Partial<Situation>, string[]]>([
    ["is told of a finding that has lasted", {}, ["finding.opened"]],
    ["is not told of one that has only just opened", { openedBy: 999 }, []],
    ["is not told twice", { firing }, []],
    ["is told of a closing", { firing, open: [] }, ["finding.closed"]],
    ["is told of a closing when the target is removed", { firing, targets: new Map() }, ["finding.closed"]],
    ["is told when it gets worse", { firing, open: [standing({ severity: "critical" })] }, ["finding.escalated"]],
    ["is not told when it eases", { firing, open: [standing({ severity: "info" })] }, []],
    ["is not told of less than its severity", { channels: [channel({ severity: "critical" })] }, []],
    ["is not told of other targets", { channels: [channel({ targets: ["search"] })] }, []],
    ["may name its target", { channels: [channel({ targets: ["Shop"] })] }, ["finding.opened"]],
    ["is not told of a silenced finding", { open: [standing({ silenced })] }, []],
    ["is not told that a silenced one got worse", { firing, open: [standing({ silenced, severity: "critical" })] }, []],
    [
      "ends a silenced alert if it is an Alertmanager",
      { firing, open: [standing({ silenced })], channels: [channel({ type: "alertmanager" })] },
      ["finding.closed"],
    ],
  ])("%s", (_, situation, expected) => expect(plan(situation)).toEqual(expected));

  it("needs a web address and a name of its own", () => {
    const problem = (...alertChannels: unknown[]) => alertsSettingsSchema.safeParse({ alertChannels }).error?.message;
    expect(problem({ type: "slack", name: "ops", url: "hooks.example/T1" })).toContain("starts with http");
    expect(problem(channel(), channel())).toContain("a name of its own");
  });
});

it.each(["", "/", "/api/v2/alerts", "/api/v1/alerts/"])("finds Alertmanager's API from the path /am%s", (path) => {
  expect(alertmanagerUrl(`${BASE}/am${path}`)).toBe(`${BASE}/am/api/v2/alerts`);
});

it("keeps any text inert and within Slack's and PagerDuty's limits", async () => {
  const unit = fc.constantFrom("<!channel>", "<img src=x>", "&", "😀", "*", "a".repeat(400));
  await fc.assert(
    fc.property(fc.string({ unit, minLength: 1, maxLength: 60, size: "max" }), (text) => {
      const facts = Array.from({ length: 12 }, () => ({ label: "Keys", value: text }));
      const alert = opening({ name: text, title: text, evidence: { facts, lists: [], chart: null, links: [] } });
      const slack = JSON.parse(JSON.stringify(slackBody(alert)));
      const [header, sentence, { fields }] = slack.blocks;
      expect(fields).toHaveLength(10);
      for (const [part, limit] of [
        [header.text, 150],
        [sentence.text, 3000],
        [fields[0], 2000],
        [slack, 3000],
      ]) {
        expect(part.text.length).toBeLessThanOrEqual(limit);
        expect(part.text).not.toMatch(/[<>]|&(?!amp;|lt;|gt;)|\p{Cs}/u);
      }
      expect(pagerDutyBody(alert, "k")).toMatchObject({ payload: { summary: expect.stringMatching(/^.{1,1024}$/) } });
    }),
  );
});

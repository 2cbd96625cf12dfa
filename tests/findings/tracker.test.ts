import * as fc from "fast-check";
import { expect, test } from "vitest";
import type { Observed } from "@/lib/findings/observed";
import type { Failure, Rule, Verdict } from "@/lib/findings/rule";
import { Tracker, type Episode } from "@/lib/findings/tracker";

const failure = (more: Partial<Failure> = {}): Failure => ({
  severity: "warning",
  subject: "shop:detail",
  title: "Wrong.",
  facts: {},
  advice: "Mend it.",
  ...more,
});

/** Judges one second for each entry of `script`, which gives each rule's verdict, and tells how every finding ended up. */
function play(script: Record<string, Verdict>[], options: Partial<Rule> = {}) {
  const rules = ["cause", "symptom"].map((kind): Rule => ({
    kind,
    name: kind,
    ...options,
    check: ({ now }) => script[now / 1000]?.[kind] ?? [],
  }));
  const tracker = new Tracker(rules, [], 0);
  const episodes = new Map<string, Episode>();
  for (const second of script.keys())
    for (const episode of tracker.advance({ now: second * 1000, outages: [] } as unknown as Observed))
      episodes.set(episode.id, episode);
  return { episodes: [...episodes.values()], checks: tracker.checks };
}

const seconds = (count: number, verdicts: Record<string, Verdict> = {}) => Array(count).fill(verdicts);

test("however a check wavers, its findings never overlap, and one ends only after 10 s of passing", async () => {
  await fc.assert(
    fc.property(fc.array(fc.tuple(fc.boolean(), fc.integer({ min: 1, max: 15 })), { maxLength: 20 }), (runs) => {
      const fails = runs.flatMap(([failing, length]) => Array<boolean>(length).fill(failing));
      const { episodes } = play(fails.map((failing) => ({ cause: failing ? [failure()] : [] })));
      for (const [second, failing] of fails.entries()) {
        const now = second * 1000;
        const open = episodes.filter(({ openedAt, closedAt }) => openedAt <= now && now < (closedAt ?? Infinity));
        expect(open).toHaveLength(failing || fails.slice(Math.max(0, second - 10), second).includes(true) ? 1 : 0);
      }
    }),
  );
});

test("a failure that does not last opens nothing", () => {
  const blip = [...seconds(2, { cause: [failure()] }), ...seconds(1)];
  expect(play([...blip, ...blip, ...blip], { openAfterMs: 3000 }).episodes).toEqual([]);
});

test("a finding keeps its worst evidence while it fades", () => {
  const critical = seconds(1, { cause: [failure({ severity: "critical", title: "At its peak." })] });
  const { episodes } = play([...critical, ...seconds(20, { cause: [failure()] }), ...seconds(15)]);
  expect(episodes).toMatchObject([{ diagnosis: { severity: "critical", title: "At its peak." }, closedAt: 31_000 }]);
});

test("a finding shows its latest evidence while it is open, and closes with that of its peak", () => {
  const sized = (size: number) => seconds(20, { cause: [failure({ size, title: `${size}` })] });
  const script = [10, 100, 95, 88, 20].flatMap(sized);
  const titles = [script, [...script, ...seconds(15)]].map((played) => play(played).episodes[0]?.diagnosis.title);
  expect(titles).toEqual(["20", "95"]);
});

test("a cause hides the symptoms that it overlaps, but none elsewhere and none that is worse", () => {
  const within = (name: string) => ({ subject: name, scope: { namespaces: [name] } });
  const cause = [failure({ ...within("a"), hides: ["symptom"] })];
  const symptom = [failure(within("a")), failure(within("b")), failure({ subject: "all", severity: "critical" })];
  const { episodes } = play(seconds(1, { cause, symptom }));
  expect(episodes.map(({ diagnosis }) => `${diagnosis.kind} ${diagnosis.subject}`)).toEqual([
    "cause a",
    "symptom all",
    "symptom b",
  ]);
});

test("a finding outlasts a short lack of data, and the check says what it lacks", () => {
  const lacking = { lacks: "a census" };
  const { episodes, checks } = play([
    ...seconds(1, { cause: [failure()] }),
    ...seconds(60, { cause: lacking, symptom: lacking }),
  ]);
  expect(episodes).toMatchObject([{ closedAt: null }]);
  expect(checks[1]).toMatchObject({ state: "not-checkable", reason: "Needs a census." });
});

test("twenty notes do not keep a later warning out", () => {
  const notes = Array.from({ length: 30 }, (_, n) => failure({ subject: `${n}`, severity: "info" }));
  const { episodes } = play([{ cause: notes }, { cause: [...notes, failure()] }]);
  expect([episodes.length, episodes.at(-1)?.diagnosis.severity]).toEqual([21, "warning"]);
});

test("a thousand failures of one kind open twenty findings, the critical one among them", () => {
  const cause = Array.from({ length: 1000 }, (_, n) =>
    failure({ subject: `${n}`, severity: n === 999 ? "critical" : "warning" }),
  );
  const { episodes } = play(seconds(3, { cause }));
  expect([episodes.length, episodes[0]?.diagnosis.subject]).toEqual([20, "999"]);
});

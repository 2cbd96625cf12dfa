import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { trafficSettingsSchema } from "@/lib/config/traffic";
import { parseExposition, rulesFor } from "@/lib/traffic/counters/exposition";
import { RecentTicks } from "@/lib/traffic/counters/recent";
import { ScrapeTrail } from "@/lib/traffic/counters/scrape-trail";
import { rateOf } from "@/lib/traffic/hot-keys/tracking";
import { cover } from "@/lib/traffic/rollups";
import { Capture } from "@/lib/traffic/sample/capture";
import { judge } from "@/lib/traffic/sample/judge";
import { planBurst } from "@/lib/traffic/sample/plan";
import { emptyTally } from "@/lib/traffic/tally";

const NAMED: Record<string, string> = { "\n": "n", "\r": "r", "\t": "t", "\x07": "a", "\b": "b", '"': '"', "\\": "\\" };
const quoted = (word: string) =>
  `"${word.replace(/[^ !#-[\]-~]/g, (c) => `\\${NAMED[c] ?? `x${c.charCodeAt(0).toString(16).padStart(2, "0")}`}`)}"`;
const line = (words: string[], ms = 0, client = "[::1]:5000") =>
  `+${(1_700_000_000 + ms / 1000).toFixed(6)} [3 ${client}] ${words.map(quoted).join(" ")}\r\n`;

const bytes = fc.uint8Array({ maxLength: 12 }).map((array) => Buffer.from(array).toString("latin1"));
const awkward = fc.oneof(bytes, fc.string({ unit: fc.constantFrom("\\", '"', " ", "]", "x", "4") }));

test("MONITOR's keys come back byte for byte, wherever its output is cut, and its values never do", async () => {
  await fc.assert(
    fc.property(fc.array(fc.tuple(awkward, awkward), { minLength: 1 }), fc.nat(), (pairs, cut) => {
      const text = line(["MSET", ...pairs.flat()]);
      const capture = new Capture(() => false);
      capture.read(text.slice(0, cut % text.length));
      capture.read(text.slice(cut % text.length));
      expect(capture.accesses.map(({ db, key }) => [db, key])).toEqual(pairs.map(([key]) => [3, key]));
    }),
  );
});

describe("a read is judged", () => {
  /** Steps are commands 10 ms apart. `found k` and `absent k` are our probe running. */
  function verdicts(...steps: string[]) {
    const capture = new Capture(() => false);
    const probes = new Map<string, { bytes?: number | null }>();
    for (const [index, step] of steps.entries()) {
      const [name = "", key = "", ...rest] = step.split(" ");
      const isProbe = name === "found" || name === "absent";
      if (isProbe) probes.get(key)!.bytes = name === "found" ? 50 : null;
      const words = isProbe ? ["Memory", "Usage", key] : [name, key, ...rest];
      for (const probe of capture.read(line(words, index * 10))) probes.set(probe.key, probe);
    }
    judge(capture.accesses, capture.refused);
    return capture.accesses.filter(({ effect }) => effect === "read").map(({ hit }) => hit);
  }

  test.each([
    ["a hit when the probe finds the key", ["get a", "found a"], [true]],
    ["a miss when it does not", ["get a", "get a", "absent a"], [false, false]],
    ["a miss when the key is filled before the probe", ["get a", "set a v", "get a", "found a"], [false, true]],
    ["a hit when a key that was just written is updated", ["set a v", "get a", "set a v", "found a"], [true]],
    ["a miss when that write had expired", ["set a v PX 5", "get a", "set a v", "found a"], [false]],
    ["not at all when the key is deleted before the probe", ["get a", "del a", "absent a"], [undefined]],
    ["not at all past the last probe", ["get a", "get b", "set b v", "found a"], [true, undefined]],
  ])("%s", (_, steps, expected) => expect(verdicts(...steps)).toEqual(expected));
});

describe("a burst", () => {
  const quiet = { opsPerSec: 1000, inputBytesPerSec: 40_000, cpu: 0.02, freeBytes: 0, largestValue: 0, roundTripMs: 0 };

  test("covers most of a quiet server's time and little of a saturated one's", () => {
    expect(planBurst(quiet, 1000)).toMatchObject({ ms: 250, duty: 0.9, gatherMs: 0 });
    expect(planBurst({ ...quiet, opsPerSec: 0, inputBytesPerSec: 0 }, 20)).toMatchObject({ ms: 20, duty: 0.9 });
    const saturated = { ...quiet, opsPerSec: 1e6, inputBytesPerSec: 35e6, cpu: 1 };
    expect(planBurst(saturated, 1000)).toMatchObject({ ms: 10, duty: 0.015, gatherMs: 2 });
  });

  test("takes little of a server whose clients are saturated before it is", () => {
    expect(planBurst({ ...quiet, opsPerSec: 25_000, cpu: 0.4 }, 1000)).toMatchObject({ duty: expect.closeTo(0.16) });
  });

  test("outlasts the round trip to a distant server, as far as that is safe", () => {
    const far = { ...quiet, opsPerSec: 400_000, inputBytesPerSec: 14e6, roundTripMs: 20 };
    expect(planBurst({ ...far, freeBytes: Infinity }, 1000)).toMatchObject({ ms: 50 });
    expect(planBurst(far, 1000)).toMatchObject({ ms: 32 });
  });

  test("shortens as the input grows, and is refused when 20 ms is too much", () => {
    expect(planBurst({ ...quiet, inputBytesPerSec: 10e6 }, 1000)).toMatchObject({ ms: 26 });
    expect(planBurst({ ...quiet, inputBytesPerSec: 100e6 }, 1000)).toHaveProperty("refusal");
  });
});

test("a key that HOTKEYS ranks first for its size alone gets its low rate", () => {
  expect(rateOf({ key: "k", cpuShare: 0.6, netShare: 0.99, bytesPerSec: 5e6 }, 2000, 1e6)).toBe(5);
  expect(rateOf({ key: "k", cpuShare: 0.5, netShare: 0.4, bytesPerSec: 40_000 }, 2000, 1e6)).toBe(800);
});

test("a small key whose CPU time HOTKEYS understates gets the rate that its bytes prove", () => {
  expect(rateOf({ key: "k", cpuShare: 0.01, netShare: 0.3, bytesPerSec: 20_000 }, 2000, 40)).toBe(500);
});

test("the rows chosen for a range cover it once, with no hole", async () => {
  await fc.assert(
    fc.property(fc.nat(1e8), fc.integer({ min: 1, max: 4e6 }), (start, length) => {
      let reached = start * 10_000;
      for (const { from, to, step } of cover({ from: reached, to: (start + length) * 10_000 })) {
        expect([from, from % (step * 1000), to % (step * 1000)]).toEqual([reached, 0, 0]);
        reached = to;
      }
      expect(reached).toBe((start + length) * 10_000);
    }),
  );
});

test("recent ticks sum to the same by blocks as one by one, over any range that they hold", async () => {
  const gaps = fc.array(fc.integer({ min: 1, max: 20_000 }), { maxLength: 80, size: "max" });
  await fc.assert(
    fc.property(gaps, fc.nat(400_000), fc.nat(400_000), (steps, back, length) => {
      const recent = Object.assign(new RecentTicks(), { since: 0 });
      let now = 0;
      const times = steps.map((step) => (now += step));
      for (const at of times) recent.add({ at, ms: 1, tallies: new Map([["a", { ...emptyTally(), hit: at }]]) });
      expect(recent.since).toBeLessThanOrEqual(Math.max(0, now - 300_000));
      const from = Math.max(recent.since, now - back);
      const within = times.filter((at) => at > from && at <= from + length);
      expect(recent.sum(from, from + length).get("a")?.hit ?? 0).toBe(within.reduce((a, b) => a + b, 0));
    }),
  );
});

describe("a Prometheus page", () => {
  const endpoint = { name: "app", target: "main", url: "http://app.invalid/metrics" };
  const read = (page: string) => parseExposition(page, rulesFor(endpoint));

  test("gives any label's value back, with CRLF, exponents and timestamps", async () => {
    await fc.assert(
      fc.property(fc.string({ unit: fc.constantFrom("\\", '"', "}", "\n", ",", "n", "书", " ") }), (name) => {
        const page = `cache_gets_total{cache=${JSON.stringify(name)},result="hit"} 1.5e3 1700000000\r\ncache_gets_total_x 1`;
        expect([...read(page).values()]).toMatchObject([{ name, value: 1500 }]);
      }),
    );
  });

  const rises = (values: number[]) => {
    const trail = new ScrapeTrail();
    const counted = values.map(
      (value) => trail.next(read(`django_cache_get_hits_total ${value}`), undefined)[0]?.value,
    );
    return { counted, jumping: trail.jumping };
  };

  test("counts on after a restart", () => {
    expect(rises([9000, 9010, 5, 25])).toEqual({ counted: [0, 10, 0, 20], jumping: false });
  });

  test("is not counted while several processes take turns behind its address", () => {
    expect(rises([9000, 100, 9010, 110, 9020, 120])).toEqual({ counted: [0, 0, 0, 0, 0, 0], jumping: true });
  });

  test("is refused in the settings with no scheme in its address, or half a mapping", () => {
    const accepts = (change: object) =>
      trafficSettingsSchema.safeParse({ prometheusEndpoints: [{ ...endpoint, ...change }] }).success;
    const wrong = [{ url: "app.invalid" }, { hitMetric: "hits" }];
    expect([{}, ...wrong].map(accepts)).toEqual([true, false, false]);
  });
});

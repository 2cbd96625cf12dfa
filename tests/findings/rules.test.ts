import { describe, expect, test } from "vitest";
import { DEFAULT_THRESHOLDS } from "@/lib/config/thresholds";
import { emptiedBefore } from "@/lib/findings/judging/misses";
import type { Observed } from "@/lib/findings/observed";
import type { Failure, Rule } from "@/lib/findings/rule";
import { hotKey } from "@/lib/findings/rules/hot-key";
import { memoryPressure } from "@/lib/findings/rules/memory-pressure";
import { RecentSamples } from "@/lib/metrics/live";
import { emptySample, withPeaks, type Sample } from "@/lib/metrics/sample";
import { Info } from "@/lib/redis/info";

// What would take many minutes on a real server is played here as the samples that it leaves.

const MB = 2 ** 20;
const BASE = { thresholds: DEFAULT_THRESHOLDS, census: { lacks: "a census" }, events: [], nodes: [] };
const failuresOf = (rule: Rule, seen: object) => rule.check({ ...BASE, ...seen } as Observed, () => undefined);

describe("under noeviction, with a limit of 1,000 MB", () => {
  /** The first second of 15 minutes in which memory pressure fails. */
  function warnedAt(megabytesAt: (second: number) => number, ttlSeconds = 0) {
    const history = new RecentSamples();
    for (let second = 0; second < 900; second++) {
      const usedMemory = Math.round(megabytesAt(second) * MB);
      const keys = Math.round(usedMemory / 1000);
      history.add(withPeaks({ ...emptySample(second * 1000), usedMemory, keys, expiringKeys: ttlSeconds && keys }));
      const info = new Info(
        `used_memory:${usedMemory}\nmaxmemory:${1000 * MB}\nmaxmemory_policy:noeviction\ndb0:avg_ttl=${ttlSeconds * 1000}`,
      );
      const nodes = [{ address: "a:1", role: "primary", info, seconds: history.seconds, tens: history.tens }];
      if ((failuresOf(memoryPressure, { nodes }) as Failure[]).length > 0) return second;
    }
    return null;
  }

  test("a fast leak is forecast within seconds, and a slow one within minutes", () => {
    expect(warnedAt((second) => 100 + 10 * second)).toBeLessThan(15);
    expect(warnedAt((second) => 100 + 0.3 * second)).toBeLessThan(300);
  });

  test.each<[string, (second: number) => number, number?]>([
    ["growth that takes hours", (second) => 100 + 0.1 * second],
    ["a burst of 30 s", (second) => 100 + 1.5 * Math.min(30, Math.max(0, second - 100))],
    ["an import every five minutes", (second) => 100 + 60 * Math.floor(second / 300)],
    ["a cache that refills", (second) => (second < 60 ? 700 : Math.min(700, 5 * (second - 60)))],
    ["a cold cache whose keys will expire first", (second) => 3 * Math.min(second, 120), 120],
  ])("%s is no trend", (_, megabytesAt, ttlSeconds) => expect(warnedAt(megabytesAt, ttlSeconds)).toBeNull());
});

test("a server that refused writes warms up for as long as one that was flushed", () => {
  const tens: Sample[] = [{ ...emptySample(0), oomErrors: 40 }];
  const seen = { ...BASE, total: { tens } } as unknown as Observed;
  expect([emptiedBefore(seen, 200_000), emptiedBefore(seen, 301_000)]).toEqual([0, undefined]);
});

test("a key is hot with a tenth of the commands of a node that runs 1,000 a second", () => {
  const verdict = (opsPerSec: number | null, share: number | null) =>
    failuresOf(hotKey, { hotKeys: [{ key: "a:1", namespace: "a", pattern: "a:*", opsPerSec, share }] });
  expect(verdict(150, 0.125)).toHaveLength(1);
  expect([verdict(450, 0.5), verdict(900, 0.09)]).toEqual([[], []]);
  expect(verdict(null, null)).toHaveProperty("lacks");
});

import * as fc from "fast-check";
import { expect, test } from "vitest";
import { ticksFor, timeTicks, valueTicks } from "@/components/charts/axes";
import { pointAt } from "@/components/charts/series";
import { joinNamespaces } from "@/components/namespaces/join";
import { sortRows } from "@/components/ui/columns";
import type { NamespaceRow } from "@/lib/api/keyspace";
import type { NamespaceTraffic } from "@/lib/api/traffic";
import { formatCount, formatPercent } from "@/lib/format/numbers";

test("a value axis starts at zero and covers the data in a few steps", async () => {
  await fc.assert(
    fc.property(fc.double({ min: 1e-6, max: 1e15, noNaN: true }), fc.constantFrom(1000, 1024), (highest, base) => {
      const ticks = valueTicks(highest, base as 1000 | 1024);
      expect(ticks[0]).toBe(0);
      expect(ticks.at(-1)! * (1 + 1e-8)).toBeGreaterThanOrEqual(highest);
      expect(ticks.length).toBeLessThanOrEqual(5);
    }),
  );
  expect(valueTicks(70 * 2 ** 20, 1024).map((bytes) => bytes / 2 ** 20)).toEqual([0, 20, 40, 60, 80]);
});

test("a value axis has no step that its labels would round", () => {
  const labels = (highest: number, format: (value: number) => string) =>
    ticksFor(highest, format).map((it) => format(it));
  expect(labels(0.009, formatPercent)).toEqual(["0%", "0.5%", "1.0%"]);
  expect(labels(0.00002, formatPercent)).toEqual(["0%", "0.1%"]);
  expect(labels(1, formatPercent)).toEqual(["0%", "25.0%", "50.0%", "75.0%", "100%"]);
  expect(labels(2, formatCount)).toEqual(["0", "1", "2"]);
  expect(labels(9, formatCount)).toEqual(["0", "5", "10"]);
});

test("a time axis has a few round times inside any range, with the day at midnight", async () => {
  await fc.assert(
    fc.property(fc.integer({ min: 1e12, max: 2e12 }), fc.integer({ min: 1, max: 4e11 }), (from, length) => {
      const times = [...timeTicks({ from, to: from + length }, 6, "utc").keys()];
      expect(times.length).toBeLessThanOrEqual(7);
      expect(times.every((t) => t >= from && t <= from + length && t % 1000 === 0)).toBe(true);
    }),
  );
  const night = { from: Date.UTC(2027, 0, 1, 22, 30), to: Date.UTC(2027, 0, 2, 1, 30) };
  expect([...timeTicks(night, 4, "utc").values()]).toEqual(["23:00", "Jan 2", "01:00"]);
  const year = { from: Date.UTC(2025, 11, 2), to: Date.UTC(2027, 0, 2) };
  expect([...timeTicks(year, 6, "utc").values()]).toEqual(["2026", "Apr", "Jul", "Oct", "2027"]);
});

test("the crosshair reads nothing in a gap, but a step holds until the next", () => {
  const points = [0, 1, 2, 10].map((second) => ({ t: second * 1000, value: second }));
  expect(pointAt({ points }, 1800)?.value).toBe(2);
  expect(pointAt({ points }, 6000)).toBeUndefined();
  expect(pointAt({ points, kind: "bar" }, 1800)?.value).toBe(1);
  expect(pointAt({ points, kind: "steps" }, 9000)?.value).toBe(2);
});

test("unknown values sort last in both directions, and names sort by their numbers", () => {
  expect(sortRows([2, null, 10], (value) => value, false)).toEqual([2, 10, null]);
  expect(sortRows([2, null, 10], (value) => value, true)).toEqual([10, 2, null]);
  expect(sortRows(["v10", "v2"], (value) => value, false)).toEqual(["v2", "v10"]);
});

test("a namespace sums its versions, keeps databases apart, and may be known from counters alone", () => {
  const row = (db: number, version: number, keys: number, coverage: number) =>
    ({
      name: "list",
      db,
      version,
      keys,
      bytes: keys * 10,
      keysMargin: 0,
      bytesMargin: 0,
      probedKeys: keys,
      ttl: { coverage },
    }) as NamespaceRow;
  const traffic = [
    { name: "list", db: 0, hitRate: 0.9 },
    { name: "other", db: null, hitRate: 0.1 },
  ] as NamespaceTraffic[];
  expect(joinNamespaces([row(0, 6, 30, 0), row(0, 7, 10, 1), row(2, 1, 5, 1)], traffic, [])).toMatchObject([
    { db: 0, holdings: { keys: 40, bytes: 400, ttlCoverage: 0.25, newestVersion: 7 }, traffic: { hitRate: 0.9 } },
    { db: 2, holdings: { keys: 5 }, traffic: undefined },
    { name: "other", holdings: null, traffic: { hitRate: 0.1 } },
  ]);
});

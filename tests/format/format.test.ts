import * as fc from "fast-check";
import { expect, test } from "vitest";
import {
  formatBytes,
  formatCompact,
  formatCount,
  formatPercent,
  formatRate,
  formatSigned,
  plural,
} from "@/lib/format/numbers";
import { formatAge, formatDate, formatDateTime, formatDay, formatDuration, formatMicros } from "@/lib/format/time";

test("an unknown figure is a dash, never zero", () => {
  for (const format of [
    formatBytes,
    formatCompact,
    formatCount,
    formatPercent,
    formatRate,
    formatDuration,
    formatAge,
  ]) {
    for (const unknown of [null, undefined, NaN, Infinity]) expect(format(unknown)).toBe("–");
  }
});

test.each([
  [0, "0 B"],
  [999, "999 B"],
  [1000, "0.98 KB"],
  [1536, "1.5 KB"],
  [100 * 2 ** 20, "100 MB"],
  [2 ** 30 - 1, "1 GB"],
])("%d bytes read as %s", (bytes, text) => expect(formatBytes(bytes)).toBe(text));

test("counts and rates keep three digits", () => {
  expect([0, 0.001, 0.25, 999.4, 999.6, 1_234_567].map(formatCompact)).toEqual([
    "0",
    "<0.01",
    "0.25",
    "999",
    "1k",
    "1.23M",
  ]);
  expect(formatRate(12_345)).toBe("12.3k/s");
  expect([plural(1, "key"), plural(2048, "key")]).toEqual(["1 key", "2,048 keys"]);
  expect(formatSigned(-2048, formatBytes)).toBe("−2 KB");
});

test("only all reads as 100% and only none as 0%", async () => {
  await fc.assert(
    fc.property(fc.double({ min: 0, max: 1, noNaN: true }), fc.integer({ min: 0, max: 2 }), (fraction, decimals) => {
      const text = formatPercent(fraction, decimals);
      expect(parseFloat(text) === 100).toBe(fraction === 1);
      expect(parseFloat(text) === 0).toBe(fraction === 0);
    }),
  );
});

test.each([
  [0.25, "250 µs"],
  [12.46, "12.5 ms"],
  [999.7, "1 s"],
  [1500, "1.5 s"],
  [59_800, "1 min"],
  [330_000, "5 min 30 s"],
  [3_605_000, "1 h"],
  [273_600_000, "3 d 4 h"],
])("%d ms read as %s", (ms, text) => expect(formatDuration(ms)).toBe(text));

test("times read in the past, the future and UTC", () => {
  const now = Date.UTC(2027, 0, 2, 14, 5, 9);
  expect(formatMicros(15_000)).toBe("15 ms");
  expect([now - 500, now - 200_000, now + 7_300_000].map((at) => formatAge(at, now))).toEqual([
    "just now",
    "3 min ago",
    "in 2 h",
  ]);
  expect(formatDateTime(now, "utc")).toBe("2027-01-02 14:05:09 UTC");
  expect(formatDay(now, "utc")).toBe("Jan 2");
});

test("a day has its year only when it is far from now", () => {
  const now = Date.UTC(2027, 0, 2);
  expect(formatDate(Date.UTC(2026, 11, 31), "utc", now)).toBe("Dec 31");
  expect(formatDate(Date.UTC(2026, 0, 2), "utc", now)).toBe("Jan 2, 2026");
});

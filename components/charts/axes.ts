import { formatByteRate, formatBytes, formatCompact, formatCount, formatPercent } from "@/lib/format/numbers";
import { formatDay, formatIso, formatTime, type Zone } from "@/lib/format/time";
import type { Span } from "./series";

/** Pixels around the plot. They are fixed so that charts line up and the pointer's time is plain arithmetic. */
export const PLOT = { left: 56, right: 8, top: 10, bottom: 22 };

/**
 * Round values from zero to at least `highest`. With `base` 1024 they are round in KB, MB and so on. Each is a multiple
 * of `grain`, the least difference that its label can show.
 */
export function valueTicks(highest: number, base: 1000 | 1024 = 1000, grain = 0.01): number[] {
  if (!(highest > 0)) return [0, 1];
  const unit = base ** Math.max(0, Math.floor(Math.log(highest) / Math.log(base)));
  // Otherwise the top would be 1,000 KB, which reads as 0.98 MB.
  if (base === 1024 && highest > 800 * unit) return [0, 256, 512, 768, 1024].map((count) => count * unit);
  const rough = Math.max(highest / 4, grain);
  const magnitude = 10 ** Math.floor(Math.log10(rough / unit)) * unit;
  const fits = (size: number): boolean => size >= rough && (size >= 10 * grain || size !== 2.5 * magnitude);
  const step = [1, 2, 2.5, 5].map((factor) => factor * magnitude).find(fits) ?? 10 * magnitude;
  return Array.from({ length: Math.max(1, Math.ceil(highest / step - 1e-9)) + 1 }, (_, index) => index * step);
}

/** The value axis for figures in one of our formats. */
export function ticksFor(highest: number, format: (value: number) => string): number[] {
  if (format === formatBytes || format === formatByteRate) return valueTicks(highest, 1024, 1);
  const counts = format === formatCount || format === formatCompact;
  return valueTicks(highest, 1000, counts ? 1 : format === formatPercent ? 0.001 : 0.01);
}

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;
const TIME_STEPS = [
  ...[1, 2, 5, 10, 15, 30].flatMap((count) => [count * 1000, count * MINUTE]),
  ...[1, 2, 3, 6, 12].map((count) => count * HOUR),
  ...[1, 2, 7, 14].map((count) => count * DAY),
].sort((a, b) => a - b);

/** Up to `most` round times on the zone's wall clock, each with its label. */
export function timeTicks({ from, to }: Span, most: number, zone: Zone): Map<number, string> {
  const step = TIME_STEPS.find((size) => (to - from) / size <= most);
  if (!step) return monthTicks({ from, to }, most, zone);
  const offsetAt = (t: number): number => Date.parse(`${formatIso(t, zone)}Z`) - Math.floor(t / 1000) * 1000;
  const ticks = new Map<number, string>();
  for (let wall = Math.ceil((from + offsetAt(from)) / step) * step; ; wall += step) {
    const t = wall - offsetAt(wall - offsetAt(from));
    if (!(t <= to)) return ticks;
    ticks.set(t, wall % DAY === 0 ? formatDay(t, zone) : formatTime(t, zone).slice(0, step < MINUTE ? 8 : 5));
  }
}

/** The starts of months, with the year in place of January. */
function monthTicks({ from, to }: Span, most: number, zone: Zone): Map<number, string> {
  const needed = (to - from) / (28 * DAY) / most;
  const step = [1, 2, 3, 4, 6].find((months) => months >= needed) ?? Math.ceil(needed / 12) * 12;
  const year = Number(formatIso(from, zone).slice(0, 4));
  const ticks = new Map<number, string>();
  for (let month = 0; ; month += step) {
    const t = zone === "utc" ? Date.UTC(year, month) : new Date(year, month).getTime();
    if (t > to) return ticks;
    if (t >= from) ticks.set(t, month % 12 === 0 ? String(year + month / 12) : formatDay(t, zone).slice(0, 3));
  }
}

import type { ExpiryBin, ExpiryPeak } from "@/lib/api/keyspace";

/** Estimated keys by the second in which they expire. */
export type DueSeconds = Map<number, number>;

const [MINUTE, HOUR, DAY] = [60, 3600, 86_400];
/** Bins widen with distance: each pair is how far ahead a width serves, and the width. Each divides the next. */
type Widths = readonly (readonly [aheadSeconds: number, width: number])[];
export const FINE: Widths = [
  [HOUR, 10],
  [6 * HOUR, MINUTE],
  [2 * DAY, 10 * MINUTE],
  [31 * DAY, 6 * HOUR],
];
export const COARSE: Widths = [
  [HOUR, MINUTE],
  [6 * HOUR, 10 * MINUTE],
  [2 * DAY, HOUR],
  [31 * DAY, DAY],
];

const PEAK_SECONDS = 5;
const AROUND_SECONDS = 300;
const MAX_PEAKS = 5;

/** The timeline from `now`, in seconds, for a month. A bin keeps its busiest second, so that none hides a cliff. */
export function expiryBins(due: DueSeconds, now: number, widths: Widths): ExpiryBin[] {
  // A width ends on a multiple of the next, so that bins never overlap.
  const ends = widths.map(([ahead, width], index) => {
    const next = widths[index + 1]?.[1] ?? width;
    return Math.ceil((now + ahead) / next) * next;
  });
  const bins = new Map<number, ExpiryBin>();
  for (const [second, keys] of due) {
    const seconds = widths[ends.findIndex((end) => second < end)]?.[1];
    if (seconds === undefined) continue;
    const at = Math.floor(second / seconds) * seconds * 1000;
    const bin = bins.getOrInsertComputed(at, () => ({ at, seconds, keys: 0, peakAt: at, peakKeys: 0 }));
    bin.keys += keys;
    if (keys > bin.peakKeys) [bin.peakAt, bin.peakKeys] = [second * 1000, keys];
  }
  return [...bins.values()]
    .sort((a, b) => a.at - b.at)
    .map((bin) => ({ ...bin, keys: Math.round(bin.keys), peakKeys: Math.round(bin.peakKeys) }));
}

/** The busiest stretches of 5 s. One that rests on fewer than `leastKeys` is chance, and is left out. */
export function expiryPeaks(due: DueSeconds, leastKeys: number): ExpiryPeak[] {
  const keysIn = (from: number, to: number): number => {
    let keys = 0;
    for (let second = from; second < to; second++) keys += due.get(second) ?? 0;
    return keys;
  };
  const stretches = [...due.keys()]
    .map((from) => ({ from, keys: keysIn(from, from + PEAK_SECONDS) }))
    .filter(({ keys }) => keys >= leastKeys)
    .sort((a, b) => b.keys - a.keys);
  const peaks: ExpiryPeak[] = [];
  for (const { from, keys } of stretches) {
    if (peaks.some(({ at }) => Math.abs(at / 1000 - from) < PEAK_SECONDS)) continue;
    // The stretch starts where its keys do, not at a stray key just before them.
    let start = from;
    while (keysIn(start, start + 1) * 20 < keys) start++;
    const around = keysIn(from - AROUND_SECONDS, from + AROUND_SECONDS) - keys;
    if (peaks.every(({ at }) => Math.abs(at / 1000 - start) >= PEAK_SECONDS))
      peaks.push({ at: start * 1000, keys: Math.round(keys), keysAround: Math.max(0, Math.round(around)) });
    if (peaks.length === MAX_PEAKS) break;
  }
  return peaks;
}

import { formatPercent } from "@/lib/format/numbers";
import { formatDuration } from "@/lib/format/time";

/** A hit rate within this of its level before has not fallen, or has come back. */
const NEAR = 0.05;
/** With few reads a rate jumps about by itself, so a fall must be a few times its usual dip, up to this. */
const MOST_NOISE = 0.35;

/** One sentence on how a hit rate fared after an action at `at`. Null without reads on both sides of it. */
export function describeRecovery(points: readonly { t: number; value: number | null }[], at: number): string | null {
  const known = points.flatMap(({ t, value }) => (value === null ? [] : [{ t, value }]));
  const [before, after] = [known.filter(({ t }) => t < at), known.filter(({ t }) => t >= at)];
  const usual = before.map(({ value }) => value).sort((a, b) => a - b);
  const level = usual[Math.floor(usual.length / 2)];
  const [lowest] = after.toSorted((a, b) => a.value - b.value);
  if (level === undefined || !lowest) return null;
  const percent = (value: number | undefined): string => formatPercent(value, 0);
  const dip = level - (usual[Math.floor(usual.length / 10)] ?? level);
  if (level - lowest.value <= Math.max(NEAR, Math.min(MOST_NOISE, dip * 3))) return `Holding near ${percent(level)}.`;
  const back = after.find(({ t, value }) => t > lowest.t && value >= level - NEAR);
  const fall = `Fell from ${percent(level)} to ${percent(lowest.value)}`;
  return back
    ? `${fall}, and was back after ${formatDuration(Math.round((back.t - at) / 1000) * 1000)}.`
    : `${fall}; last at ${percent(after.at(-1)?.value)}.`;
}

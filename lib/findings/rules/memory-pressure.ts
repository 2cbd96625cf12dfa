import { formatPercent } from "@/lib/format/numbers";
import { formatDuration } from "@/lib/format/time";
import { secondsUntilFull } from "@/lib/metrics/forecast";
import type { Sample } from "@/lib/metrics/sample";
import { fullMemory, isCensusCurrent, memoryUse, type MemoryUse } from "../judging/memory";
import { rowsOf, type LiveNode, type Observed } from "../observed";
import { eachNode, easing, type Rule } from "../rule";

const FEW_TTLS = 0.25;
/** Less growth than this share of the limit is connections and buffers coming and going. */
const LEAST_GROWTH = 0.02;
/** A trend is trusted for this many times as long as it has lasted: 20 s of it forecast 5 minutes, and 4 minutes an hour. */
const REACH = 15;

/** Many small keys with no TTL matter little beside a few large ones that have one, and the other way round. */
function canFreeEnough(seen: Observed, { policy, evictable }: MemoryUse): boolean {
  if (!policy?.startsWith("volatile") || evictable === 0) return evictable > 0;
  let [all, expiring] = [0, 0];
  for (const { bytes, ttl } of rowsOf(seen)) {
    all += bytes ?? 0;
    expiring += (bytes ?? 0) * (ttl?.coverage ?? evictable);
  }
  return (all > 0 && isCensusCurrent(seen) ? expiring / all : evictable) >= FEW_TTLS;
}

function forecast(samples: readonly Sample[], { tens }: LiveNode, limit: number): number {
  const level = (quarter: number): number =>
    samples[Math.round(((samples.length - 1) * quarter) / 4)]?.usedMemory ?? NaN;
  const growth = level(4) - level(0);
  // An import, or a burst that has ended, leaves a quarter with next to none of the growth.
  const isSteady = [1, 2, 3, 4].every((quarter) => level(quarter) - level(quarter - 1) > growth / 16);
  if (!isSteady) return Infinity;
  const start = samples[0]?.t ?? 0;
  // A cache that refills levels off where it was before.
  const before = tens.filter(({ t }) => t + 10_000 <= start).map(({ peakUsedMemory }) => peakUsedMemory ?? 0);
  if (level(4) - Math.max(level(0), ...before) < limit * LEAST_GROWTH) return Infinity;
  const points = samples.map(({ t, usedMemory }) => ({ t, value: usedMemory }));
  const left = secondsUntilFull(points, limit) ?? Infinity;
  return left * 1000 <= REACH * ((points.at(-1)?.t ?? 0) - start) ? left : Infinity;
}

/** How long the keys that are being added live, on average, if nearly all of them have a TTL. */
function lifetimeSeconds({ info, seconds }: LiveNode): number {
  const added = (field: "keys" | "expiringKeys"): number => (seconds.at(-1)?.[field] ?? 0) - (seconds[0]?.[field] ?? 0);
  if (added("keys") <= 0 || added("expiringKeys") < 0.9 * added("keys")) return Infinity;
  return Math.max(0, ...info.family(/db(\d+)/).map(([, { avg_ttl: ms }]) => Number(ms) || 0)) / 1000 || Infinity;
}

/** The soonest that a trend of the last 15 minutes forecasts. */
function secondsLeft(node: LiveNode, { limit }: MemoryUse): number {
  const { seconds, tens } = node;
  const trends = [seconds.slice(-20), seconds.slice(-60), seconds, tens.slice(-30), tens];
  const left = Math.min(...trends.map((samples) => forecast(samples, node, limit)));
  // A cold cache levels off when its keys begin to expire.
  return left < Infinity && left <= lifetimeSeconds(node) ? left : Infinity;
}

export const memoryPressure: Rule = {
  kind: "memory-pressure",
  name: "Memory pressure",
  check: (seen, open) =>
    eachNode(seen.nodes, ["maxmemory_policy", "maxmemory", "used_memory"], (node) => {
      const use = memoryUse(node);
      if (!use || use.policy?.startsWith("allkeys")) return undefined;
      const { memoryPressureShare, memoryFullWithinSeconds } = seen.thresholds;
      const ease = easing(open(node.address), 0.95);
      const left = secondsLeft(node, use);
      const soon = left <= memoryFullWithinSeconds / ease;
      if ((use.used <= use.limit * memoryPressureShare * ease && !soon) || canFreeEnough(seen, use)) return undefined;
      const common = fullMemory(seen, node, use);
      const when = soon ? formatDuration(Math.max(1000, left * 1000)) : null;
      return {
        ...common,
        severity: "warning",
        title: `${node.address} is ${formatPercent(use.used / use.limit, 0)} full and cannot evict enough, so it will refuse writes ${when ? `in about ${when}` : "at its limit"}.`,
        facts: { "Time until full": when, ...common.facts },
      };
    }),
};

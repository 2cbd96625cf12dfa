import { formatBytes, formatCompact, formatCount, formatRate } from "@/lib/format/numbers";
import { hotKeyItems } from "../judging/evidence";
import { rateOf, secondsSince } from "../judging/levels";
import { isLacking, type LiveNode, type Observed } from "../observed";
import { easing, lackOf, orLacking, type Failure, type Item, type Rule } from "../rule";

interface Measure {
  what: string;
  of(node: LiveNode, now: number): number;
  /** On a quiet cluster, one health check or one worker's polling is twice the rest. */
  least: number;
  format(value: number): string;
  metric: "usedMemoryBytes" | "opsPerSec";
  lists(seen: Observed, node: LiveNode): Record<string, Item[]>;
  advice: string;
}

function heaviest({ census }: Observed, { shard }: LiveNode): Record<string, Item[]> {
  const scanned = isLacking(census) ? undefined : census.shards.find((each) => each.shard === shard);
  if (isLacking(census) || !scanned) return {};
  const matters = ({ bytes }: { bytes: number | null }): boolean => (bytes ?? 0) >= (scanned.bytes ?? 0) / 20;
  return {
    "Hash tags": scanned.hashTags
      .filter(matters)
      .map(({ tag, bytes }) => ({ name: `{${tag}}`, value: formatBytes(bytes) })),
    "Largest keys": census.bigKeys
      .filter((big) => big.node === scanned.node && matters(big))
      .slice(0, 5)
      .map(({ key, db, bytes }) => ({ name: key, value: formatBytes(bytes), link: { to: "key", key, db } })),
  };
}

const MEASURES: Measure[] = [
  {
    what: "memory",
    of: ({ info }) => info.number("used_memory") ?? 0,
    least: 1,
    format: formatBytes,
    metric: "usedMemoryBytes",
    lists: heaviest,
    advice:
      "Split the big key, or narrow the hash tag so that it covers one object. If neither stands out, rebalance the slots.",
  },
  {
    what: "commands",
    of: (node, now) => rateOf(secondsSince(node, now - 10_000), "commands"),
    least: 100,
    format: formatRate,
    metric: "opsPerSec",
    lists: (seen, { address }) => ({ "Hot keys": hotKeyItems(seen, address) }),
    advice: "Find the hot key or hash tag. Keep it in process memory, or store copies under several names.",
  },
];

export const shardSkew: Rule = {
  kind: "shard-skew",
  name: "Shard skew",
  openAfterMs: 3000,
  check(seen, open) {
    const shards = seen.nodes.filter(({ role, slots }) => role === "primary" && slots > 0);
    if (shards.length < 2) return { lacks: "a cluster of several shards" };
    const failures = MEASURES.flatMap(({ what, of, least, format, metric, lists, advice }) => {
      const values = shards.map((node) => of(node, seen.now));
      const sum = values.reduce((a, b) => a + b);
      return shards.flatMap((node, index): Failure | [] => {
        const value = values[index] ?? 0;
        const mean = (sum - value) / (shards.length - 1);
        const identity = `${what} ${node.shard}`;
        const ease = easing(open(identity), 0.9);
        if (value < Math.max(least, mean * seen.thresholds.shardSkewFactor) * ease) return [];
        const share =
          value < 100 * mean ? `${formatCompact(value / mean)} times the other shards'` : "nearly all of the cluster's";
        return {
          severity: "warning",
          subject: node.address,
          identity,
          wantsCensus: what === "memory" && !open(identity),
          size: value,
          title: `The shard of ${node.address} has ${share} ${what}.`,
          facts: { "This shard": format(value), "Mean of the others": format(mean), Slots: formatCount(node.slots) },
          lists: lists(seen, node),
          chart: { of: "metric", metric, node: node.address },
          links: [{ to: "nodes" }, { to: "keys" }],
          advice,
        };
      });
    });
    return orLacking(failures, lackOf(shards, "used_memory", "total_commands_processed"));
  },
};

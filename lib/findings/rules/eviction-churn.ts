import { formatBytes, formatPercent, formatRate } from "@/lib/format/numbers";
import { countsSince } from "../judging/counters";
import { rowItem, setting } from "../judging/evidence";
import { levelOf, rateOf, secondsSince } from "../judging/levels";
import { culpritItems, missRise } from "../judging/misses";
import { isLacking, rowsOf, type Observed } from "../observed";
import { lackOf, type Item, type Rule } from "../rule";

const LEAST_EVICTIONS_PER_SEC = 5;
const EVICTION_FACTOR = 1.5;

/** The largest cache namespaces, with how often each is hit where that is known. */
function largest(seen: Observed): Item[] {
  const seconds = Math.min(60, (seen.now - seen.startedAt) / 1000);
  return rowsOf(seen)
    .filter(({ content }) => content === "cache")
    .slice(0, 5)
    .map((row) => {
      const counted = seen.counters.find(({ name }) => name === row.name);
      const hits = counted && `, ${formatRate(countsSince(counted, seen.now - 60_000).hit / seconds)} hits`;
      return rowItem(row, `${formatBytes(row.bytes)}${hits ?? ""}`);
    });
}

export const evictionChurn: Rule = {
  kind: "eviction-churn",
  name: "Eviction churn",
  openAfterMs: 2000,
  check(seen, open) {
    const lack = lackOf(seen.nodes, "evicted_keys", "keyspace_hits", "keyspace_misses");
    if (lack) return lack;
    const finding = open("");
    const evictions = rateOf(secondsSince(seen.total, seen.now - 10_000), "evicted");
    if (evictions < LEAST_EVICTIONS_PER_SEC) return [];
    const rise = missRise(seen, finding);
    if (!rise || isLacking(rise)) return rise ?? [];
    if (!finding && rateOf(rise.last, "evicted") < EVICTION_FACTOR * levelOf(rise.before, "evicted")) return [];

    const node = seen.nodes.find(({ seconds }) => seconds.at(-1)?.evicted) ?? seen.nodes[0];
    const policy = node?.info.text("maxmemory_policy") ?? "";
    const lfu = policy.replace(/-.*/, "-lfu");
    const [from, to] = [formatPercent(1 - rise.level, 0), formatPercent(1 - rise.ratio, 0)];
    return [
      {
        severity: "warning",
        subject: node?.address ?? seen.name,
        identity: "",
        level: rise.level,
        hides: ["hit-rate-drop", "low-hit-rate"],
        size: rise.ratio,
        title: `The server evicts keys that are still being read, and the hit rate fell from ${from} to ${to}.`,
        facts: { Evictions: formatRate(evictions), "Hit rate": to, "Recent level": from, Policy: policy || null },
        lists: { "More misses in": culpritItems(rise.culprits), Largest: largest(seen) },
        chart: { of: "metric", metric: "evictionsPerSec" },
        links: [{ to: "memory" }, { to: "namespaces" }],
        advice:
          "Add memory, or drop a large namespace that is rarely hit. An LFU policy keeps popular keys when many are read only once.",
        snippets: node && lfu !== policy ? [setting(node, { "maxmemory-policy": lfu })] : [],
      },
    ];
  },
};

import { formatBytes, plural } from "@/lib/format/numbers";
import { rowItem, setting } from "../judging/evidence";
import { censusRule, lackOf } from "../rule";

const NEEDS_A_PRIMARY = { lacks: "a primary that answers" };

export const evictableQueue = censusRule({
  kind: "evictable-queue",
  name: "Evictable job queue",
  check({ namespaces }, { nodes }) {
    const primaries = nodes.filter(({ role }) => role === "primary");
    const lack = primaries.length > 0 ? lackOf(primaries, "maxmemory", "maxmemory_policy") : NEEDS_A_PRIMARY;
    if (lack) return lack;
    const node = primaries.find(
      ({ info }) => info.text("maxmemory_policy")?.startsWith("allkeys") && info.number("maxmemory"),
    );
    const queues = namespaces.filter(({ content }) => content === "queue");
    const [queue] = queues;
    if (!node || !queue) return [];
    const policy = node.info.text("maxmemory_policy");
    const cacheExpires = namespaces.every(({ content, ttl }) => content !== "cache" || (ttl?.coverage ?? 1) > 0.9);
    return [
      {
        severity: "critical",
        subject: queue.name,
        identity: "",
        db: queue.db,
        title: `Job queues such as ${queue.name} live on a server with ${policy}, which will drop jobs when it is full.`,
        facts: { Policy: policy, Limit: formatBytes(node.info.number("maxmemory")), Node: node.address },
        lists: { Queues: queues.slice(0, 5).map((row) => rowItem(row, `db ${row.db}, ${plural(row.keys, "key")}`)) },
        links: [{ to: "namespaces" }],
        advice: `Move the queues to a server of their own; another database does not help. ${
          cacheExpires
            ? "Until then use volatile-lru, which evicts only keys that have a TTL, as the cache's do."
            : "volatile-lru would spare them, but first give every cache key a TTL, or the server will refuse writes."
        }`,
        snippets: cacheExpires ? [setting(node, { "maxmemory-policy": "volatile-lru" })] : [],
      },
    ];
  },
});

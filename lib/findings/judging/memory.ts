import { formatBytes, formatPercent, formatSigned } from "@/lib/format/numbers";
import { isLacking, rowsOf, type LiveNode, type Observed } from "../observed";
import type { Failure } from "../rule";
import { rowItem, setting } from "./evidence";

export interface MemoryUse {
  used: number;
  limit: number;
  policy: string | null;
  /** The share of its keys that the policy may evict. */
  evictable: number;
}

/** How full a primary is, or undefined if it has no limit. A replica ignores its limit. */
export function memoryUse({ info, role }: LiveNode): MemoryUse | undefined {
  const [all, limit, policy] = [info.number("used_memory"), info.number("maxmemory"), info.text("maxmemory_policy")];
  if (all === null || !limit || role !== "primary") return undefined;
  const used = all - (info.number("mem_not_counted_for_evict") ?? 0);
  if (!policy?.startsWith("volatile")) return { used, limit, policy, evictable: policy === "noeviction" ? 0 : 1 };
  let [keys, expires] = [0, 0];
  for (const db of info.databases ?? []) [keys, expires] = [keys + db.keys, expires + (db.expires ?? db.keys)];
  return { used, limit, policy, evictable: keys > 0 ? expires / keys : 1 };
}

/** Under `allkeys-*`, a full server would throw away jobs, so it takes a census that shows none. */
export function fittingPolicy({ census }: Observed): string {
  return isLacking(census) || census.namespaces.some(({ content }) => content === "queue" || content === "session")
    ? "volatile-lru"
    : "allkeys-lru";
}

/** Whether the census accounts for most of the data that the primaries hold now. */
export function isCensusCurrent({ census, nodes }: Observed): boolean {
  const held = nodes.reduce(
    (sum, { role, info }) => sum + ((role === "primary" && info.number("used_memory_dataset")) || 0),
    0,
  );
  return !isLacking(census) && (census.bytes ?? Infinity) >= held / 2;
}

/** What the two findings about a full server have in common. */
export function fullMemory(seen: Observed, node: LiveNode, use: MemoryUse): Omit<Failure, "severity" | "title"> {
  // A census from before the growth would blame whatever was largest then.
  const isCurrent = isCensusCurrent(seen);
  const rows = isCurrent ? rowsOf(seen) : [];
  const grown = (isCurrent ? seen.growth.namespaces : [])
    .filter(({ bytesChange }) => (bytesChange ?? 0) > use.limit / 20)
    .sort((a, b) => (b.bytesChange ?? 0) - (a.bytesChange ?? 0))
    .slice(0, 5);
  const suspect = rows.find(({ name, db }) => name === grown[0]?.name && db === grown[0].db);
  const policy = fittingPolicy(seen);
  return {
    subject: node.address,
    scope: { node: node.address },
    size: use.used,
    wantsCensus: !isCurrent,
    facts: {
      Used: `${formatBytes(use.used)} of ${formatBytes(use.limit)}`,
      Policy: use.policy,
      "Keys with a TTL": use.policy?.startsWith("volatile") ? formatPercent(use.evictable, 0) : null,
      "What grew": isCurrent ? null : "Needs a newer census",
    },
    lists:
      grown.length > 0
        ? { "Grew the most": grown.map((row) => rowItem(row, formatSigned(row.bytesChange, formatBytes))) }
        : { Largest: rows.slice(0, 5).map((row) => rowItem(row, formatBytes(row.bytes))) },
    chart: { of: "metric", metric: "usedMemoryBytes", node: node.address },
    links: [{ to: "memory" }],
    advice:
      policy === "allkeys-lru"
        ? "Let the server evict, raise its limit, or delete what grew. Deleting works even on a full server."
        : "Give the cache's keys a TTL so that they can be evicted, raise the limit, or delete what grew. An allkeys policy would also evict any queues or sessions on this server.",
    snippets: use.policy?.split("-")[0] === policy.split("-")[0] ? [] : [setting(node, { "maxmemory-policy": policy })],
    actions: suspect?.content === "cache" ? [{ do: "invalidate", namespace: suspect.name, db: suspect.db }] : [],
  };
}

import { formatDuration } from "@/lib/format/time";
import type { LiveNode } from "../observed";
import { easing, lackOf, orLacking, type Failure, type Open, type Rule } from "../rule";

function failure(address: string, lagMs: number | null): Failure {
  const behind = lagMs === null ? null : formatDuration(lagMs);
  return {
    severity: "warning",
    subject: address,
    scope: { node: address },
    size: lagMs ?? Infinity,
    title: `The replica ${address} ${behind ? `is ${behind} behind its primary` : "has lost the link to its primary"}, so it can serve entries that were invalidated.`,
    facts: { Behind: behind, Link: behind ? "up" : "down" },
    chart: { of: "metric", metric: "replicationLagMs" },
    links: [{ to: "nodes" }],
    advice:
      "Read from the primary until it has caught up, or follow an important delete with WAIT. Look for a slow link, a slow command on the replica, or a full resynchronisation.",
    snippets: [{ title: "After a delete, wait up to 100 ms for one replica", code: "WAIT 1 100" }],
  };
}

function laggards(node: LiveNode, nodes: readonly LiveNode[], limitMs: number, open: Open): Failure[] {
  const isLate = (address: string, lagMs: number): boolean => lagMs > limitMs * easing(open(address), 0.5);
  if (node.role === "replica") {
    if (node.info.text("master_link_status") === "down") return [failure(node.address, null)];
    const lagMs = node.seconds.at(-1)?.lagMs ?? 0;
    return isLate(node.address, lagMs) ? [failure(node.address, lagMs)] : [];
  }
  // Of a replica that does not answer us, its primary still knows how long ago it last confirmed anything.
  return node.info.family(/(?:slave|replica)(\d+)/).flatMap(([, { ip, port, state, lag }]) => {
    const address = ip?.includes(":") ? `[${ip}]:${port}` : `${ip}:${port}`;
    const lagMs = Number(lag ?? 0) * 1000;
    const judged = nodes.some((other) => other.address === address);
    return !judged && state === "online" && lagMs > 1000 && isLate(address, lagMs) ? failure(address, lagMs) : [];
  });
}

export const replicaLag: Rule = {
  kind: "replica-lag",
  name: "Replica lag",
  // A link is down for a moment whenever it is made anew.
  openAfterMs: 2000,
  closeAfterMs: 5000,
  check({ nodes, thresholds }, open) {
    const replicated = nodes.filter(({ role, info }) => role === "replica" || info.number("connected_slaves"));
    if (replicated.length === 0) return lackOf(nodes, "connected_slaves") ?? { lacks: "a replica", closes: true };
    const failures = replicated.flatMap((node) => laggards(node, nodes, thresholds.replicaLagSeconds * 1000, open));
    const hasPrimary = replicated.some(({ role }) => role === "primary");
    return orLacking(failures, hasPrimary ? undefined : { lacks: "the primary, to compare with", closes: true });
  },
};

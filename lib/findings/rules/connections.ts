import { formatCount, plural } from "@/lib/format/numbers";
import { clientLabel, setting } from "../judging/evidence";
import { secondsSince, sumOf } from "../judging/levels";
import { eachNode, easing, type Rule } from "../rule";

export const connections: Rule = {
  kind: "connections",
  name: "Too many connections",
  check: ({ nodes, thresholds, now }, open) =>
    eachNode(nodes, ["connected_clients", "maxclients", "rejected_connections"], (node) => {
      const { address, info } = node;
      const [clients, limit] = [info.number("connected_clients") ?? 0, info.number("maxclients")];
      const rejected = sumOf(secondsSince(node, now - 30_000), "rejectedConnections");
      const crowded = limit && clients >= limit * thresholds.connectionsShare * easing(open(address), 0.95);
      if (!crowded && rejected === 0) return undefined;
      const held = `${formatCount(clients)}${limit ? ` of ${formatCount(limit)}` : ""}`;
      return {
        severity: "warning",
        subject: address,
        size: clients + rejected,
        title:
          rejected > 0
            ? `${address} turned away ${plural(rejected, "connection")} in the last 30 s.`
            : `${address} has ${held} connections in use, and will turn clients away at the limit.`,
        facts: { Connections: held, "Rejected in 30 s": rejected > 0 ? formatCount(rejected) : null },
        lists: {
          Clients: node
            .clients()
            .slice(0, 8)
            .map(({ name, host, connections }) => ({ name: clientLabel(name, host), value: formatCount(connections) })),
        },
        chart: { of: "metric", metric: "clients", node: address },
        links: [{ to: "nodes" }],
        advice:
          "Have the client with the most connections share a bounded pool, and close what it opens. A timeout ends idle ones.",
        snippets: [setting(node, { timeout: "300" })],
      };
    }),
};

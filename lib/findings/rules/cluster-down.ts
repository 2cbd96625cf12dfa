import { formatCount } from "@/lib/format/numbers";
import { NEEDS_A_NODE, type Rule } from "../rule";

export const clusterDown: Rule = {
  kind: "cluster-down",
  name: "Cluster down",
  // A replica needs about a second to take over.
  openAfterMs: 2000,
  closeAfterMs: 3000,
  check({ clustered, slotsDown, outages, nodes, name }) {
    if (!clustered) return { lacks: "a cluster" };
    if (nodes.length === 0) return NEEDS_A_NODE;
    if (slotsDown === 0) return [];
    const silent = outages.filter(({ endedAt }) => endedAt === null);
    return [
      {
        severity: "critical",
        subject: silent[0]?.address ?? name,
        identity: "",
        hides: ["shard-skew", "hit-rate-drop", "low-hit-rate"],
        title: `${formatCount(slotsDown)} of the cluster's 16,384 slots have no primary, so commands for their keys fail.`,
        facts: { "Slots with no primary": formatCount(slotsDown) },
        lists: { "Not answering": silent.slice(0, 8).map(({ address }) => ({ name: address, value: "" })) },
        links: [{ to: "nodes" }],
        advice:
          "Bring the shard's primary back, or promote its replica. Unless cluster-require-full-coverage is off, the other shards refuse commands too.",
        snippets: [{ title: "On the shard's replica, if it has one", code: "CLUSTER FAILOVER FORCE" }],
      },
    ];
  },
};

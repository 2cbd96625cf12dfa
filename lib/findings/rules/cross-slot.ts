import { formatCount, plural } from "@/lib/format/numbers";
import { secondsSince, sumOf } from "../judging/levels";
import { lackOf, type Rule } from "../rule";

export const crossSlot: Rule = {
  kind: "cross-slot",
  name: "Cross-slot errors",
  check({ nodes, clustered, now }) {
    if (!clustered) return { lacks: "a cluster" };
    const lack = lackOf(nodes, "total_error_replies");
    if (lack) return lack;
    const erring = nodes
      .map((node) => ({ node, errors: sumOf(secondsSince(node, now - 60_000), "crossSlotErrors") }))
      .filter(({ errors }) => errors > 0)
      .sort((a, b) => b.errors - a.errors);
    if (!erring[0]) return [];
    const errors = erring.reduce((sum, each) => sum + each.errors, 0);
    return [
      {
        severity: "warning",
        subject: erring[0].node.address,
        identity: "",
        size: errors,
        title: `${plural(errors, "command")} failed in the last minute for naming keys in different slots.`,
        facts: { "CROSSSLOT errors in 1 min": formatCount(errors) },
        lists: {
          Nodes: erring.slice(0, 5).map((each) => ({ name: each.node.address, value: formatCount(each.errors) })),
        },
        links: [{ to: "nodes" }],
        advice:
          "Send one command for each slot, as a cluster client's pipeline does, or give keys that are used together one hash tag.",
        snippets: [{ title: "Keys with the same tag share a slot", code: "MGET {user:42}:profile {user:42}:basket" }],
      },
    ];
  },
};

import { formatBytes } from "@/lib/format/numbers";
import { megabytes, setting } from "../judging/evidence";
import { fittingPolicy } from "../judging/memory";
import { eachNode, type Rule } from "../rule";

const SHARE_OF_RAM = 0.7;

export const noMaxmemory: Rule = {
  kind: "no-maxmemory",
  name: "No memory limit",
  closeAfterMs: 0,
  input: ({ census }) => census,
  check: (seen) =>
    eachNode(seen.nodes, ["maxmemory"], (node) => {
      // A replica holds what its primary holds, whatever its own limit.
      const follows = node.role === "replica" && seen.nodes.some(({ role }) => role === "primary");
      if (node.info.number("maxmemory") !== 0 || follows) return undefined;
      const ram = node.info.number("total_system_memory") || null;
      const limit = ram ? megabytes(ram * SHARE_OF_RAM) : "<70% of RAM>";
      return {
        severity: "warning",
        subject: node.address,
        title: `${node.address} has no memory limit, so it never evicts and can grow until the system kills it.`,
        facts: { "The machine's RAM": ram ? formatBytes(ram) : null, Policy: node.info.text("maxmemory_policy") },
        chart: { of: "metric", metric: "usedMemoryBytes", node: node.address },
        links: [{ to: "memory" }],
        advice:
          "Set a limit of 60 to 80% of the RAM that the server may use (in a container, of the container's), and a policy that fits what it stores.",
        snippets: [setting(node, { "maxmemory-policy": fittingPolicy(seen), maxmemory: limit })],
      };
    }),
};

import { formatCount } from "@/lib/format/numbers";
import { secondsSince, sumOf } from "../judging/levels";
import { fullMemory, memoryUse } from "../judging/memory";
import { eachNode, type Rule } from "../rule";

/** A refused client's buffers are freed, which leaves a full server a little under its limit. */
const FULL = { surely: 0.995, afterRefusals: 0.97 };

export const writesRefused: Rule = {
  kind: "writes-refused",
  name: "Writes refused",
  closeAfterMs: 5000,
  check: (seen, open) =>
    eachNode(seen.nodes, ["maxmemory", "used_memory", "maxmemory_policy"], (node) => {
      const use = memoryUse(node);
      if (!use) return undefined;
      const refused = sumOf(secondsSince(node, seen.now - 10_000), "oomErrors");
      const hasRefused = open(node.address) ?? node.info.text("errorstat_OOM");
      const full = use.evictable === 0 && use.used >= use.limit * (hasRefused ? FULL.afterRefusals : FULL.surely);
      if (refused === 0 && !full) return undefined;
      const common = fullMemory(seen, node, use);
      return {
        ...common,
        severity: "critical",
        hides: ["memory-pressure", "eviction-churn", "hit-rate-drop", "low-hit-rate", "avalanche"],
        title: `${node.address} is out of memory with nothing to evict, and refuses writes.`,
        facts: { "Refused in 10 s": refused > 0 ? formatCount(refused) : null, ...common.facts },
      };
    }),
};

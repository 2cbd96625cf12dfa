import { formatBytes, formatCompact } from "@/lib/format/numbers";
import { setting } from "../judging/evidence";
import { eachNode, easing, type Rule } from "../rule";

export const fragmentation: Rule = {
  kind: "fragmentation",
  name: "Fragmentation",
  // After a large delete the allocator takes a few seconds to give pages back.
  openAfterMs: 5000,
  check: ({ nodes, thresholds }, open) =>
    eachNode(nodes, ["mem_fragmentation_ratio", "used_memory_rss"], (node) => {
      const { address, info } = node;
      const { fragmentationRatio: ratio, fragmentation: wasted } = node.seconds.at(-1) ?? {};
      const ease = easing(open(address), 0.9);
      if ((ratio ?? 0) <= thresholds.fragmentationRatio * ease || (wasted ?? 0) <= thresholds.fragmentationBytes * ease)
        return undefined;
      const allocator = info.text("mem_allocator");
      const jemalloc = allocator?.includes("jemalloc") ?? true;
      return {
        severity: "warning",
        subject: address,
        size: wasted ?? 0,
        title: `${address} holds ${formatBytes(wasted)} of memory that its data does not use.`,
        facts: {
          Ratio: formatCompact(ratio),
          Used: formatBytes(info.number("used_memory")),
          Resident: formatBytes(info.number("used_memory_rss")),
          Allocator: allocator,
        },
        chart: { of: "metric", metric: "fragmentationBytes", node: address },
        links: [{ to: "memory" }],
        advice: jemalloc
          ? "Purging gives back the pages that are wholly free. Active defragmentation empties the partly used ones, for some CPU."
          : "Only jemalloc can purge or defragment. With this allocator, a restart or a failover gives the memory back.",
        snippets: jemalloc ? [setting(node, { activedefrag: "yes" })] : [],
        actions: jemalloc ? [{ do: "purge-memory", node: address }] : [],
      };
    }),
};

import { formatBytes, formatPercent } from "@/lib/format/numbers";
import { megabytes, setting } from "../judging/evidence";
import { eachNode, easing, type Rule } from "../rule";

export const hostMemory: Rule = {
  kind: "host-memory",
  name: "Host memory",
  check: ({ nodes, thresholds }, open) =>
    eachNode(nodes, ["total_system_memory", "used_memory_rss"], (node) => {
      const { address, info } = node;
      const ram = info.number("total_system_memory") ?? Infinity;
      const [rss, limit] = [info.number("used_memory_rss") ?? 0, info.number("maxmemory") ?? 0];
      const line = ram * thresholds.hostMemoryShare;
      const resident = rss > line * easing(open(address), 0.95);
      if (!resident && limit <= line) return undefined;
      const safe = line * 0.875;
      return {
        severity: "warning",
        subject: address,
        title: `${address} ${resident ? "takes" : "may grow to"} ${formatPercent((resident ? rss : limit) / ram, 0)} of its machine's RAM, which leaves too little for a fork.`,
        facts: { RAM: formatBytes(ram), Resident: formatBytes(rss), Limit: limit ? formatBytes(limit) : "none" },
        chart: { of: "metric", metric: "rssBytes", node: address },
        links: [{ to: "memory" }],
        advice:
          "Lower the limit or use a larger machine. A save or a new replica forks the server, and each page that is written meanwhile is copied.",
        snippets: limit > 0 && limit <= safe ? [] : [setting(node, { maxmemory: megabytes(safe) })],
      };
    }),
};

import { formatPercent, formatRate } from "@/lib/format/numbers";
import { timeSpent } from "../judging/evidence";
import { rateOf, secondsSince, sumOf } from "../judging/levels";
import { eachNode, easing, type Rule } from "../rule";

/** An open finding is judged on this much, so that it ends soon after the load does. */
const OPEN_WINDOW_MS = 10_000;

export const cpuSaturated: Rule = {
  kind: "cpu-saturated",
  name: "CPU saturated",
  check: (seen, open) =>
    // Without the main thread's own figure, background threads would count as its load.
    eachNode(seen.nodes, ["used_cpu_user_main_thread"], (node) => {
      const { address } = node;
      const { cpuSeconds, cpuShare } = seen.thresholds;
      const windowMs = open(address) ? OPEN_WINDOW_MS : Math.min(cpuSeconds, 110) * 1000;
      const samples = secondsSince(node, seen.now - windowMs - 1000);
      const busy = rateOf(samples, "cpuUs") / 1e6;
      const longEnough = open(address) ?? sumOf(samples, "ms") >= windowMs * 0.9;
      if (!longEnough || busy <= cpuShare * easing(open(address), 0.9)) return undefined;
      return {
        severity: "critical",
        subject: address,
        scope: { node: address },
        hides: ["slow-responses"],
        size: busy,
        title: `The main thread of ${address} is ${formatPercent(Math.min(1, busy), 0)} busy, so every command waits its turn.`,
        facts: { Busy: formatPercent(Math.min(1, busy), 0), Commands: formatRate(rateOf(samples, "commands")) },
        lists: timeSpent(seen, node),
        chart: { of: "metric", metric: "cpu", node: address },
        links: [{ to: "slowlog" }, { to: "keys" }],
        advice:
          "Stop or split the commands that take the time. If they are all quick ones, batch them, keep hot keys in process memory, or add shards.",
      };
    }),
};

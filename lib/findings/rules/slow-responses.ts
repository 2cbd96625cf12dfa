import { formatDuration } from "@/lib/format/time";
import type { Sample } from "@/lib/metrics/sample";
import { timeSpent } from "../judging/evidence";
import { heldLevel, historyBefore, median, NEEDS_HISTORY } from "../judging/levels";
import { easing, NEEDS_A_NODE, refusalOf, type Failure, type Rule } from "../rule";

/** On a busy machine a few late replies in a row are chance. */
const PINGS = 7;

const pingsOf = (samples: readonly Sample[]): number[] =>
  samples.flatMap(({ pings, pingUs }) => (pings ? (pingUs ?? 0) / pings / 1000 : []));

export const slowResponses: Rule = {
  kind: "slow-responses",
  name: "Slow responses",
  openAfterMs: 4000,
  check(seen, open) {
    const { nodes, thresholds, now } = seen;
    if (nodes.length === 0) return NEEDS_A_NODE;
    const refusal = refusalOf(nodes, "ping");
    if (refusal) return { lacks: `answers to PING. ${refusal}`, closes: true };
    if (!nodes.some(({ seconds }) => seconds.length > 10)) return NEEDS_HISTORY;
    return nodes.flatMap((node): Failure | [] => {
      const { address } = node;
      const ease = easing(open(address));
      const last = node.seconds.slice(-PINGS);
      const pings = pingsOf(last);
      const latency = median(pings) ?? 0;
      if (pings.length <= PINGS / 2 || latency <= thresholds.slowResponseMs * ease) return [];
      const level =
        heldLevel(open(address), now) ??
        median(pingsOf(historyBefore(node, Math.max(last[0]?.t ?? now, (node.seconds[0]?.t ?? now) + 11_000)) ?? []));
      if (level === null || latency < level * thresholds.slowResponseFactor * ease) return [];
      return {
        severity: "warning",
        subject: address,
        scope: { node: address },
        level,
        size: latency,
        title: `${address} takes ${formatDuration(latency)} to answer a PING, where it took ${formatDuration(level)}.`,
        facts: { "Round trip": formatDuration(latency), "Recent level": formatDuration(level) },
        lists: timeSpent(seen, node),
        chart: { of: "metric", metric: "latencyMs", node: address },
        links: [{ to: "slowlog" }],
        advice:
          "Stop or split the commands that take the time. If none stands out, look at the network, at swapping and at a fork for a save.",
      };
    });
  },
};

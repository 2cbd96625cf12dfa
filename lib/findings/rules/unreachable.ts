import { formatDuration, formatMicros } from "@/lib/format/time";
import { clientLabel, publicPattern } from "../judging/evidence";
import { orNone, type Observed, type Outage, type SlowCall } from "../observed";
import type { Failure, Rule } from "../rule";

const FAILED_POLLS = 3;
/** How long a stall stays on show once it has been explained. */
const EXPLAINED_FOR_MS = 30_000;

/** A command that ran for most of the time in which the node did not answer. */
function stallOf({ slowLog }: Observed, { address, since, endedAt }: Outage): SlowCall | undefined {
  if (endedAt === null) return undefined;
  return orNone(slowLog).findLast(
    ({ node, at, durationUs }) =>
      node === address && at >= since - 2000 && at <= endedAt + 2000 && durationUs / 1000 >= (endedAt - since) / 2,
  );
}

function stalled(address: string, call: SlowCall): Failure {
  const { command, pattern, key, durationUs } = call;
  const client = clientLabel(call.clientName, call.clientAddress);
  return {
    severity: "warning",
    subject: address,
    title: `${address} was not down: ${command}${pattern ? ` on ${publicPattern(pattern)}` : ""} held it for ${formatMicros(durationUs)}.`,
    facts: { Command: command, Took: formatMicros(durationUs) },
    lists: { "Sent by": client ? [{ name: client, value: key ?? "" }] : [] },
    links: [{ to: "slowlog", command }],
    advice: "The server runs one command at a time. Split this one into small steps.",
  };
}

export const unreachable: Rule = {
  kind: "unreachable",
  name: "Unreachable",
  closeAfterMs: 4000,
  check: (seen, open) =>
    seen.outages.flatMap((outage): Failure | [] => {
      const { address, reason, failedPolls, isSpare, endedAt } = outage;
      const scope = { node: address };
      if (failedPolls < FAILED_POLLS && !open(address)) return [];
      if (endedAt !== null) {
        const stall = seen.now - endedAt < EXPLAINED_FOR_MS && stallOf(seen, outage);
        return stall ? { ...stalled(address, stall), scope, hides: ["slow-responses"], supersedes: true } : [];
      }
      const downMs = seen.now - Math.min(outage.since, open(address)?.openedAt ?? Infinity);
      const isLong = downMs >= seen.thresholds.unreachableCriticalSeconds * 1000;
      return {
        severity: isLong && !isSpare ? "critical" : "warning",
        subject: address,
        scope,
        hides: ["slow-responses"],
        title: reason,
        facts: { "No answer for": formatDuration(downMs) },
        links: [{ to: "nodes" }],
        advice: `Check that the server runs, and that the address, the password and the network are as they were. ${isSpare ? "It is not a primary now, so the cache works, with one copy fewer to fail over to." : "If applications cannot reach it either, every read is going to the origin."}`,
      };
    }),
};

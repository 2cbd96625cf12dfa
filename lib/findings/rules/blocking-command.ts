import { formatCount } from "@/lib/format/numbers";
import { formatMicros } from "@/lib/format/time";
import { clientLabel, publicPattern, slowItems } from "../judging/evidence";
import { isLacking, type Observed, type SlowCall } from "../observed";
import type { Failure, Rule } from "../rule";

/** A slow log set to record everything also shows reads of small collections, which block nobody yet. */
const BLOCKS_FROM_US = 100;
const LEAST_SILENCE_MS = 45_000;

const IN_STEPS: [commands: RegExp, code: string][] = [
  [/^KEYS$/, "SCAN 0 MATCH <pattern> COUNT 1000"],
  [/^H/, "HSCAN <key> 0 COUNT 500"],
  [/^S/, "SSCAN <key> 0 COUNT 500"],
  [/^Z/, "ZSCAN <key> 0 COUNT 500"],
  [/^L/, "LRANGE <key> 0 499"],
  [/^X/, "XRANGE <key> - + COUNT 500"],
];

/** Calls that came steadily and then stopped have been mended. A lone one may be a job that will run again. */
function hasStopped(calls: SlowCall[], { now, startedAt }: Observed): boolean {
  const [first, last] = [calls[0]?.at ?? now, calls.at(-1)?.at ?? now];
  const longestGap = calls.reduce((most, { at }, index) => Math.max(most, at - (calls[index - 1]?.at ?? at)), 0);
  const steady = calls.length >= 5 && last - first >= 4000;
  return steady && now - Math.max(last, startedAt) > Math.max(LEAST_SILENCE_MS, 3 * longestGap);
}

function failure(calls: SlowCall[], { now }: Observed): Failure[] {
  const last = calls.at(-1);
  if (!last) return [];
  const { command, pattern } = last;
  const longestUs = Math.max(...calls.map(({ durationUs }) => durationUs));
  const longest = formatMicros(longestUs);
  const blocks = command === "KEYS" || longestUs >= BLOCKS_FROM_US;
  const call = command === "KEYS" || !pattern ? command : `${command} on ${publicPattern(pattern)}`;
  return [
    {
      severity: blocks ? "warning" : "info",
      subject: command === "KEYS" ? `KEYS on ${last.node}` : `${command} ${last.key ?? ""}`.trim(),
      publicSubject: call,
      identity: call,
      scope: calls.every(({ node }) => node === last.node) ? { node: last.node } : {},
      hides: now - last.at < 30_000 ? ["slow-responses"] : [],
      size: calls.length,
      title: blocks
        ? `${call} held up every other client for as long as ${longest}.`
        : `${call} reads whole collections. That takes ${longest} at most so far, and more as they grow.`,
      moment: { label: "Last call", at: last.at },
      facts: { "Calls in 15 min": formatCount(calls.length), Longest: longest, Node: last.node },
      lists: {
        "Sent by": slowItems(calls, ({ clientName, clientAddress }) => clientLabel(clientName, clientAddress)),
        Keys: command === "KEYS" ? [] : slowItems(calls, ({ key }) => key),
      },
      chart: { of: "metric", metric: "latencyMs" },
      links: [{ to: "slowlog", command }],
      advice:
        command === "KEYS"
          ? "Use SCAN, which works in small steps. To clear a group of keys, put a version in their names and raise it."
          : "Read only the elements that are needed, or go through the collection in steps.",
      snippets: IN_STEPS.flatMap(([commands, code]) =>
        commands.test(command) ? { title: "In its place, a step at a time", code } : [],
      ),
    },
  ];
}

export const blockingCommand: Rule = {
  kind: "blocking-command",
  name: "Blocking command",
  closeAfterMs: 0,
  input: ({ slowLog }) => slowLog,
  check(seen) {
    if (isLacking(seen.slowLog)) return seen.slowLog;
    const blocking = seen.slowLog.filter(({ wholeRead, key }) => wholeRead && !key?.startsWith("cachescope:"));
    const groups = Map.groupBy(blocking, ({ command, pattern }) =>
      command === "KEYS" ? command : `${command} ${publicPattern(pattern ?? "")}`,
    );
    return [...groups.values()].flatMap((calls) => (hasStopped(calls, seen) ? [] : failure(calls, seen)));
  },
};

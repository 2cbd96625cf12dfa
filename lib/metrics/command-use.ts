import type { InfoReading } from "@/lib/redis/node";
import { sameProcess } from "./readings";

export interface CommandUse {
  /** As INFO commandstats spells it: `get`, `config|get`. */
  command: string;
  calls: number;
  usec: number;
}

function totals({ info }: InfoReading): Map<string, CommandUse> {
  return new Map(
    info
      .family(/cmdstat_([^:]+)/)
      .map(([command, { calls, usec }]) => [command, { command, calls: Number(calls ?? 0), usec: Number(usec ?? 0) }]),
  );
}

/** Redis 6 counts all subcommands under their command. */
function ownCalls({ own }: InfoReading, command: string): number {
  let calls = 0;
  for (const [name, count] of own.calls) if (name === command || name.startsWith(`${command}|`)) calls += count;
  return calls;
}

/**
 * What the application ran between two readings of INFO commandstats, or undefined after a reset or on a server that
 * keeps none. Where we share a command with it, the time is split by calls.
 */
export function commandUse(before: InfoReading, now: InfoReading): CommandUse[] | undefined {
  const [earlier, later] = [totals(before), totals(now)];
  const fell = [...earlier.values()].some(({ command, calls }) => (later.get(command)?.calls ?? 0) < calls);
  if (fell || later.size === 0 || !sameProcess(before.info, now.info)) return undefined;
  return [...later.values()].flatMap(({ command, calls, usec }) => {
    const all = calls - (earlier.get(command)?.calls ?? 0);
    const theirs = all > 0 ? all - (ownCalls(now, command) - ownCalls(before, command)) : 0;
    return theirs > 0
      ? { command, calls: theirs, usec: Math.round(((usec - (earlier.get(command)?.usec ?? 0)) * theirs) / all) }
      : [];
  });
}

import type { Range } from "@/lib/api/common";
import type { CommandTime } from "@/lib/api/slowlog";
import type { Watch } from "@/lib/feature/services";
import type { Source } from "@/lib/metrics/history";
import { liveMetrics } from "@/lib/metrics/live";
import { startOf } from "@/lib/store/tiers";
import { readCounts, saveTally } from "./tallies";
import { addTo, type Tally } from "./tally";

/** Ten minutes of steps wait for a store that fails. */
const MAX_UNSAVED = 60;

function ranked(tally: Tally, seconds: number): CommandTime[] {
  const allUs = [...tally.values()].reduce((sum, [us = 0]) => sum + us, 0);
  return [...tally]
    .map(([name, [totalUs = 0, calls = 1]]) => ({
      command: name.replace("|", " ").toUpperCase(),
      calls,
      totalUs,
      meanUs: totalUs / calls,
      share: allUs > 0 ? totalUs / allUs : 0,
      callsPerSec: seconds > 0 ? calls / seconds : null,
    }))
    .sort((a, b) => b.totalUs - a.totalUs);
}

/** The most time first. */
export async function readCommands(source: Source, range: Range): Promise<CommandTime[]> {
  const { tally, seconds } = await readCounts(source, "commands", range);
  return ranked(tally, seconds);
}

/** Saves what the poller reads from INFO commandstats, summed over nodes. It sends nothing to Redis itself. */
export function collectCommands(watch: Watch): void {
  /** By the start of their 10 s, oldest first. Each name has microseconds, then calls. */
  const unsaved = new Map<number, Tally>();

  liveMetrics(watch).events.on("commands", (_node, use) => {
    if (use.length === 0) return;
    const t = startOf(Date.now(), 10);
    const tally = unsaved.get(t) ?? new Map<string, number[]>();
    for (const { command, usec, calls } of use) addTo(tally, command, [usec, calls]);
    if (unsaved.set(t, tally).size > MAX_UNSAVED) unsaved.delete(Math.min(...unsaved.keys()));
  });

  watch.lifetime.every(
    "commands",
    () => 10_000 - (Date.now() % 10_000) + 5,
    async () => {
      for (const [t, tally] of unsaved) {
        if (t === startOf(Date.now(), 10)) continue;
        await watch.write((db) => saveTally(db, watch.target.id, "commands", t, tally));
        unsaved.delete(t);
      }
    },
  );
}

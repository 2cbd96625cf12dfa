import type { Range } from "@/lib/api/common";
import type { Source } from "@/lib/metrics/history";
import type { Subject } from "@/lib/keyspace/stored";
import { ledgerOf } from "./counters/ledger";
import { reportingDocument, type Reporting } from "./counters/reporters";
import { readSums, storedRange } from "./rollups";
import { sampleDocument } from "./sample/stored";
import { addTallies, type Tally } from "./tally";

/** A route's call has this shape. */
export type TrafficSource = Subject & Source;

/** How far a range's end may lie behind the clock and still mean the present. */
const PRESENT_MS = 1500;

export const reachesNow = ({ to }: Range): boolean => to >= Date.now() - PRESENT_MS;

export async function readReporting({ services, target }: TrafficSource): Promise<Reporting> {
  if (!target.watch) return (await reportingDocument.read(services.db, target.id)) ?? { reporters: [], notes: [] };
  await ledgerOf(target.watch).loaded;
  return ledgerOf(target.watch).reporting;
}

/** What applications reported in a range. With `names`, other namespaces may be left out. */
export async function readReported(
  source: TrafficSource,
  range: Range,
  names?: readonly string[],
): Promise<Map<string, Tally>> {
  const ledger = source.target.watch && ledgerOf(source.target.watch);
  const ids = names && ledger?.idsOf(names);
  if (ledger && range.from >= ledger.recent.since) {
    const sums = ledger.recent.sum(range.from, reachesNow(range) ? Infinity : range.to, ids);
    if (reachesNow(range)) addTallies(sums, ledger.pending.tallies, ids);
    return sums;
  }
  const whole = storedRange(source, range);
  if (!ledger) return readSums(source, whole, false, names);
  const [sums, unsaved] = await ledger.besideStore(() => readSums(source, whole, false, names));
  for (const { at, tallies } of unsaved) if (at >= whole.from && at < whole.to) addTallies(sums, tallies, ids);
  return sums;
}

export async function hasSampleSince({ services, target }: Subject, from: number): Promise<boolean> {
  return ((await sampleDocument.read(services.db, target.id))?.at ?? -1) >= from;
}

/** What traffic samples found in a range. */
export async function readSampled(
  source: Subject,
  range: Range,
  names?: readonly string[],
): Promise<Map<string, Tally>> {
  return (await hasSampleSince(source, range.from))
    ? readSums(source, storedRange(source, range), true, names)
    : new Map();
}

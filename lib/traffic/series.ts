import type { Range } from "@/lib/api/common";
import type { Point } from "@/lib/api/metrics";
import type { Traffic, TrafficSeries } from "@/lib/api/traffic";
import { readCensus } from "@/lib/keyspace/stored";
import { bucketFor, ROLLUP_STEPS, startOf, stepFor, withGaps } from "@/lib/store/tiers";
import { ledgerOf } from "./counters/ledger";
import type { Reporter } from "./counters/reporters";
import { hasSampleSince, readReporting, type TrafficSource } from "./counts";
import { homeOf } from "./places";
import { DAY, readBuckets, type Tick } from "./rollups";
import { addUnder, emptyTally, hitRateOf, NO_DB, TOTAL, trafficOf, type Tally } from "./tally";

const MAX_ROWS = 1500;
const LONGEST_LIVE_RANGE_MS = 600_000;
/** A recurring sample comes once a minute. Finer points would be mostly gaps. */
const SAMPLED_SECONDS = 60;

type Line = Exclude<keyof Traffic & keyof TrafficSeries, "source">;

interface Buckets {
  seconds: number;
  rows: (Tally & { bucket: number })[];
}

async function readStored(
  source: TrafficSource,
  range: Range,
  sampled: boolean,
  names: readonly string[],
): Promise<Buckets> {
  const steps = ROLLUP_STEPS.filter((step) => !sampled || step >= SAMPLED_SECONDS);
  const tier = stepFor(range, source.services.settings().history, steps, MAX_ROWS);
  const long = range.to - range.from > MAX_ROWS * tier * 1000;
  const seconds = long ? Math.max(DAY, bucketFor(range, tier)) : bucketFor(range, tier);
  const step = long ? DAY : tier;
  const whole = { from: startOf(range.from, step), to: range.to + 1 };
  return { seconds, rows: await readBuckets(source, whole, { step, seconds }, sampled, names) };
}

function rowsOf(ticks: readonly Tick[], { from, to }: Range, seconds: number, ids: readonly string[]): Buckets["rows"] {
  return ticks
    .filter(({ at, ms }) => at > from && at <= to && ms > 0)
    .flatMap(({ at, tallies }) =>
      ids.flatMap((id) => tallies.get(id) ?? []).map((tally) => ({ ...tally, bucket: startOf(at, seconds) })),
    );
}

/** The last few minutes come from memory, a point for each reading. */
async function readReported(
  source: TrafficSource,
  range: Range,
  names: readonly string[],
  reporters: readonly Reporter[],
): Promise<Buckets> {
  const ledger = source.target.watch && ledgerOf(source.target.watch);
  if (!ledger) return readStored(source, range, false, names);
  const ids = ledger.idsOf(names);
  if (range.from >= ledger.recent.since && range.to - range.from <= LONGEST_LIVE_RANGE_MS) {
    const lumpy = reporters.some(({ via }) => via === "http") || ledger.periodMs > 2000;
    const seconds = lumpy ? 10 : 2;
    return { seconds, rows: rowsOf(ledger.recent.ticks, range, seconds, ids) };
  }
  const [{ seconds, rows }, unsaved] = await ledger.besideStore(() => readStored(source, range, false, names));
  return { seconds, rows: [...rows, ...rowsOf(unsaved, range, seconds, ids)] };
}

/** One namespace over time, or all of them together. */
export async function readTrafficSeries(
  source: TrafficSource,
  range: Range,
  { name = TOTAL, db }: { name?: string | undefined; db?: number | undefined },
): Promise<TrafficSeries> {
  const census = await readCensus(source);
  const isOurs = (row: { name: string; db: number }): boolean =>
    row.name === name && (db === undefined || [db, NO_DB].includes(homeOf(census, row)));
  const reporters = (await readReporting(source)).reporters.filter((reporter) => name === TOTAL || isOurs(reporter));
  const names = [...new Set([TOTAL, name])];
  const hasReads = ({ rows }: Buckets): boolean => rows.some((row) => isOurs(row) && hitRateOf(row) !== null);

  const reported = await readReported(source, range, names, reporters);
  const sampled =
    !hasReads(reported) && (await hasSampleSince(source, range.from))
      ? await readStored(source, range, true, names)
      : undefined;
  const bySample = sampled !== undefined && hasReads(sampled);
  const kind = bySample ? "sampled" : reporters.length > 0 || hasReads(reported) ? "app" : null;
  const { seconds, rows } = bySample ? sampled : reported;

  const [watched, counted] = [new Map<number, Tally>(), new Map<number, Tally>()];
  for (const row of rows) {
    if (row.name === TOTAL) addUnder(watched, row.bucket, row);
    if (isOurs(row)) addUnder(counted, row.bucket, row);
  }
  const reportsLoads = !bySample && (name === TOTAL || reporters.some(({ reports }) => reports.includes("load")));
  const steps = [...(kind ? watched : [])]
    .sort(([a], [b]) => a - b)
    .map(([t, { ms }]) => {
      const tally = counted.get(t) ?? emptyTally();
      return { t, tally, figures: trafficOf(tally, ms, kind ?? "app", reportsLoads) };
    });
  const line = (figure: Line, peak?: "peakMisses" | "peakLoads"): Point[] =>
    withGaps(
      steps.map(({ t, tally, figures }) => ({
        t,
        value: figures[figure],
        peak: peak && seconds > 2 ? Math.max(tally[peak], figures[figure] ?? 0) : undefined,
      })),
      seconds * 1000,
    );
  return {
    ...range,
    stepMs: seconds * 1000,
    source: kind,
    hitRate: line("hitRate"),
    readsPerSec: line("readsPerSec"),
    missesPerSec: line("missesPerSec", "peakMisses"),
    loadsPerSec: line("loadsPerSec", "peakLoads"),
    meanLoadMs: line("meanLoadMs"),
  };
}

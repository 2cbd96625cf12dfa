import { sql, type RawBuilder } from "kysely";
import type { Range } from "@/lib/api/common";
import type { Subject } from "@/lib/keyspace/stored";
import { accumulator } from "@/lib/store/accumulate";
import type { Db } from "@/lib/store/schema";
import { TRAFFIC_PEAKS, TRAFFIC_SUMS } from "@/lib/store/tables/traffic";
import { ROLLUP_STEPS, startOf, stepFor } from "@/lib/store/tiers";
import { addTallies, idOf, type Tally } from "./tally";

/** What was counted in the `ms` up to `at`. It holds the total too, and is never changed once closed. */
export interface Tick {
  at: number;
  ms: number;
  tallies: Map<string, Tally>;
}

export const DAY = 86_400;
const COARSEST_FIRST = [DAY, ...ROLLUP_STEPS.toReversed()];
/** A longer range has coarser edges, which then err by under 5% of it. */
const MAX_EDGE_STEPS = 1440;

const fold = { sum: TRAFFIC_SUMS, max: TRAFFIC_PEAKS };
const saveTiers = accumulator("traffic", fold);
const saveDays = accumulator("trafficDays", fold);

/** Adds ticks to every tier at once, so that the rows of a coarse step always sum to those of the finer ones. */
export async function saveTicks(db: Db, target: string, ticks: readonly Tick[], sampled: boolean): Promise<void> {
  for (const [t, tallies] of foldTicks(ticks))
    for (const step of COARSEST_FIRST) {
      const place = { target, step, t: startOf(t, step), sampled: Number(sampled) };
      // The sums are ours to change, and copying each for each tier would cost a third of the save.
      const rows = [...tallies.values()].map((tally) => Object.assign(tally, place));
      await (step === DAY ? saveDays : saveTiers)(db, rows);
    }
}

function foldTicks(ticks: readonly Tick[]): Map<number, Map<string, Tally>> {
  const folded = new Map<number, Map<string, Tally>>();
  for (const { at, tallies } of ticks) {
    const sums = folded.getOrInsertComputed(startOf(at, 10), () => new Map<string, Tally>());
    addTallies(sums, tallies);
  }
  return folded;
}

/** The fewest rows that cover a range whose ends lie on the finest of `steps`: coarse in the middle, fine at the edges. */
export function cover({ from, to }: Range, steps: readonly number[] = COARSEST_FIRST): (Range & { step: number })[] {
  const [step, ...finer] = steps;
  if (step === undefined || from >= to) return [];
  const middle = { from: startOf(from + step * 1000 - 1, step), to: startOf(to, step) };
  if (middle.from >= middle.to) return cover({ from, to }, finer);
  return [...cover({ from, to: middle.from }, finer), { ...middle, step }, ...cover({ from: middle.to, to }, finer)];
}

/** The range widened to whole rows. One that reaches the present takes in the coarse rows that are still filling. */
export function storedRange({ services }: Subject, range: Range): Range {
  const step = stepFor(range, services.settings().history, ROLLUP_STEPS, MAX_EDGE_STEPS);
  const last = startOf(range.to, step) >= startOf(Date.now(), step) ? DAY : step;
  return { from: startOf(range.from, step), to: startOf(range.to - 1, last) + last * 1000 };
}

const tableOf = (step: number): RawBuilder<unknown> => sql.table(step === DAY ? "trafficDays" : "traffic");
const list = (parts: readonly string[]): RawBuilder<unknown> => sql.raw(parts.join(", "));
const SUMS = list(TRAFFIC_SUMS.map((field) => `sum("${field}") as "${field}"`));
const PEAKS = list(TRAFFIC_PEAKS.map((field) => `max("${field}") as "${field}"`));

/** Each namespace's sum over a `storedRange`, or only that of the namespaces called one of `names`. */
export async function readSums(
  { services, target }: Subject,
  range: Range,
  sampled: boolean,
  names?: readonly string[],
): Promise<Map<string, Tally>> {
  const parts = cover(range).map(({ step, from, to }) => {
    if (names) return rowsNamed(target.id, step, { from, to }, sampled, names);
    return sql`select * from ${tableOf(step)}
      where target = ${target.id} and step = ${step} and t >= ${from} and t < ${to} and sampled = ${Number(sampled)}`;
  });
  const { rows } = await sql<Tally>`select name, db, ${SUMS}, ${PEAKS}
    from (${sql.join(parts, sql` union all `)}) as parts group by name, db`.execute(services.db);
  return new Map(rows.map((row) => [idOf(row), row]));
}

/** Looks each step's row up by its whole key, which costs the same however many other namespaces there are. */
function rowsNamed(
  target: string,
  step: number,
  { from, to }: Range,
  sampled: boolean,
  names: readonly string[],
): RawBuilder<unknown> {
  const stepMs = sql.lit(step * 1000);
  return sql`select * from ${tableOf(step)}
    where target = ${target} and step = ${step} and sampled = ${Number(sampled)} and name in (${sql.join(names)})
    and t in (with recursive times(at) as (
      select cast(${from} as bigint) union all select at + ${stepMs} from times where at + ${stepMs} < ${to}
    ) select at from times)`;
}

/** The namespaces called one of `names`, in buckets of `seconds`, from the rows of one step. */
export async function readBuckets(
  { services, target }: Subject,
  range: Range,
  { step, seconds }: { step: number; seconds: number },
  sampled: boolean,
  names: readonly string[],
): Promise<(Tally & { bucket: number })[]> {
  const rows = rowsNamed(target.id, step, range, sampled, names);
  const bucketMs = sql.lit(seconds * 1000);
  const query = sql<
    Tally & { bucket: number }
  >`select t / ${bucketMs} * ${bucketMs} as bucket, name, db, ${SUMS}, ${PEAKS}
    from (${rows}) as found group by bucket, name, db`;
  return (await query.execute(services.db)).rows;
}

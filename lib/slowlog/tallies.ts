import { setImmediate as breathe } from "node:timers/promises";
import type { Range } from "@/lib/api/common";
import type { Watch } from "@/lib/feature/services";
import { readSample, type Source } from "@/lib/metrics/history";
import { accumulator } from "@/lib/store/accumulate";
import { hasKeptDetail } from "@/lib/store/retention";
import type { Db } from "@/lib/store/schema";
import { DAY_MS, HOUR_MS } from "@/lib/store/table";
import { startOf, stepFor, STEPS, type Step } from "@/lib/store/tiers";
import { bodyOf, combine, TALLY_KINDS, tallyOf, type Tally, type TallyKind } from "./tally";

/** The time that a row of each step covers. */
export const SECONDS: Record<Step, number> = { 1: 10, 10: 60, 60: 600, 3600: 3600 };
const DAY_SECONDS = DAY_MS / 1000;
/** A sum over more rows than this moves to a coarser step. */
const MAX_ROWS = 400;

const saveRows = accumulator("tallies", {});

/** Whole days are kept beside the hours that they sum, and for as long. */
const byDay = (kind: TallyKind): string => `${kind}/day`;

const rowsOf = (db: Db, target: string, kind: string, step: Step) =>
  db
    .selectFrom("tallies")
    .select(["t", "body"])
    .where("target", "=", target)
    .where("step", "=", step)
    .where("kind", "=", kind);
type Rows = ReturnType<typeof rowsOf>;

const within = (rows: Rows, from: number, to: number) =>
  rows.where("t", ">=", from).where("t", "<", to).orderBy("t").execute();

/** Adds to every step that holds `at`. */
export async function saveTally(db: Db, target: string, kind: TallyKind, at: number, tally: Tally): Promise<void> {
  const rows = [];
  for (const step of STEPS) {
    const t = startOf(at, SECONDS[step]);
    const old = await rowsOf(db, target, kind, step).where("t", "=", t).execute();
    rows.push({ target, step, kind, t, body: bodyOf(combine(kind, [...old.map(tallyOf), tally])) });
  }
  await saveRows(db, rows);
}

/** Sums the hours of the first day that has ended and has no row yet. False if there is none. */
async function rollUpDay(db: Db, target: string, kind: TallyKind): Promise<boolean> {
  const hours = rowsOf(db, target, kind, 3600);
  const last = await rowsOf(db, target, byDay(kind), 3600).orderBy("t", "desc").limit(1).executeTakeFirst();
  const next = await hours
    .where("t", ">=", last ? last.t + DAY_MS : 0)
    .orderBy("t")
    .limit(1)
    .executeTakeFirst();
  const t = next ? startOf(next.t, DAY_SECONDS) : Infinity;
  // Clients' commands are saved some minutes after they ran.
  if (t + DAY_MS + HOUR_MS > Date.now()) return false;
  const body = bodyOf(combine(kind, (await within(hours, t, t + DAY_MS)).map(tallyOf)));
  await saveRows(db, [{ target, step: 3600, kind: byDay(kind), t, body }]);
  return true;
}

/** Keeps a sum of each day, so that a year is read in a few hundred rows. */
export function rollUpDays(watch: Watch): void {
  const { lifetime, target } = watch;
  lifetime.every("commands and clients by day", HOUR_MS, async () => {
    for (const kind of TALLY_KINDS)
      while (!lifetime.signal.aborted && (await watch.write((db) => rollUpDay(db, target.id, kind)))) await breathe();
  });
}

type Steps = Range & { step: Step };

/** The whole steps that best match a range, at least one. */
async function stepsIn({ services, target }: Source, range: Range): Promise<Steps> {
  const fewEnough = STEPS.filter((step) => range.to - range.from <= SECONDS[step] * 1000 * MAX_ROWS);
  const usual = stepFor(range, services.settings().history, fewEnough, Infinity);
  const step = usual > 1 && (await hasKeptDetail(services.db, target.id, range)) ? 1 : usual;
  const seconds = SECONDS[step];
  const from = Math.min(startOf(range.from + seconds * 500, seconds), startOf(range.to - 1, seconds));
  return { step, from, to: Math.max(startOf(range.to + seconds * 500, seconds), from + seconds * 1000) };
}

/** Oldest first, with whole days in place of their hours. */
async function readTallies({ services: { db }, target }: Source, kind: TallyKind, { step, from, to }: Steps) {
  const rows = rowsOf(db, target.id, kind, step);
  const days = step === 3600 ? await within(rowsOf(db, target.id, byDay(kind), step), from, to - DAY_MS + 1) : [];
  const [first, last] = [days[0], days.at(-1)];
  if (!first || !last) return (await within(rows, from, to)).map(tallyOf);
  return [...(await within(rows, from, first.t)), ...days, ...(await within(rows, last.t + DAY_MS, to))].map(tallyOf);
}

/** Sums over a range, and the seconds of it that were watched: an outage must not lower a rate. */
export async function readCounts(
  source: Source,
  kind: Exclude<TallyKind, "connections">,
  range: Range,
): Promise<{ tally: Tally; seconds: number }> {
  const steps = await stepsIn(source, range);
  // The current 10 s have not been saved yet.
  const saved = Math.min(steps.to, startOf(Date.now(), 10));
  const ms = saved > steps.from ? (await readSample(source, { from: steps.from, to: saved - 1 })).ms : 0;
  return { tally: combine(kind, await readTallies(source, kind, steps)), seconds: (ms ?? 0) / 1000 };
}

/** The most connections that each client had over a range, those at its start included. */
export async function readPeakConnections(source: Source, range: Range): Promise<Map<string, number>> {
  const steps = await stepsIn(source, range);
  const rows = rowsOf(source.services.db, source.target.id, "connections", steps.step);
  const before = await rows.where("t", "<", steps.from).orderBy("t", "desc").limit(1).executeTakeFirst();
  const atStart: Tally = new Map([...(before ? tallyOf(before) : [])].map(([name, [level = 0]]) => [name, [level]]));
  const to = range.to >= startOf(Date.now(), 10) ? range.to + 1 : steps.to;
  const all = combine("connections", [atStart, ...(await readTallies(source, "connections", { ...steps, to }))]);
  return new Map([...all].flatMap(([name, [, peak]]) => (peak ? [[name, peak]] : [])));
}

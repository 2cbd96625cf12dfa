import { sql } from "kysely";
import type { Range } from "@/lib/api/common";
import { logKindSchema, type SlowGroup, type SlowSummary } from "@/lib/api/slowlog";
import type { Db } from "@/lib/store/schema";
import { bucketFor, startOf } from "@/lib/store/tiers";
import { entriesIn, type EntryFilter } from "./entries";
import { highestThreshold, notesOn } from "./notes";
import { NO_STATE, stateDocument } from "./state";

const MAX_GROUPS = 200;
/** A histogram's bars are wider than a line's points. */
const POINTS_PER_BAR = 4;

/** Stored text has no tab or line break but as an escape. */
const [TAB, BREAK] = [sql.lit("\t"), sql.lit("\n")];
const LABELS = {
  group: sql`command || ${TAB} || coalesce(subcommand, '') || coalesce(${TAB} || pattern, '')`,
  client: sql`"clientName" || ${TAB} || "clientHost"`,
};

/** Entries, a list for each column. */
type Columns<Label extends string> = Record<Label, string[]> & { times: number[]; amounts: number[] };

/** One text for a column costs far less to fetch than a row for each entry, or than SQLite takes to sort them. */
async function readColumns<Label extends keyof typeof LABELS>(
  db: Db,
  target: string,
  filter: EntryFilter,
  labels: Label[],
): Promise<Columns<Label>> {
  const row: Record<string, string | null> = await entriesIn(db, target, filter)
    .select([
      ...["at", "amount"].map((name) => sql<string | null>`string_agg(cast(${sql.ref(name)} as text), ',')`.as(name)),
      ...labels.map((name) => sql<string | null>`string_agg(${LABELS[name]}, ${BREAK})`.as(name as string)),
    ])
    .executeTakeFirstOrThrow();
  const numbers = (name: string): number[] => JSON.parse(`[${row[name] ?? ""}]`) as number[];
  const texts = Object.fromEntries(labels.map((name) => [name, row[name]?.split("\n") ?? []]));
  return { ...(texts as Record<Label, string[]>), times: numbers("at"), amounts: numbers("amount") };
}

interface Sum {
  total: number;
  lastAt: number;
  amounts: number[];
}

function sumsBy<Label>(labels: readonly Label[], { times, amounts }: Columns<never>): [Label, Sum][] {
  const sums = new Map<Label, Sum>();
  labels.forEach((label, index) => {
    const sum = sums.getOrInsertComputed(label, () => ({ total: 0, lastAt: 0, amounts: [] }));
    const amount = amounts[index] ?? 0;
    sum.total += amount;
    sum.lastAt = Math.max(sum.lastAt, times[index] ?? 0);
    sum.amounts.push(amount);
  });
  return [...sums];
}

/** The greatest total first. The p99 is by nearest rank, so it is always an amount that was logged. */
function ranked<Names>(labels: string[], columns: Columns<never>, namesOf: (parts: string[]) => Names) {
  return sumsBy(labels, columns)
    .sort(([, a], [, b]) => b.total - a.total)
    .slice(0, MAX_GROUPS)
    .map(([label, { total, lastAt, amounts }]) => {
      const sorted = Float64Array.from(amounts).sort();
      const [p99 = 0, max = 0] = [sorted[Math.ceil((sorted.length * 99) / 100) - 1], sorted.at(-1)];
      return { ...namesOf(label.split("\t")), count: sorted.length, total, lastAt, p99, max };
    });
}

function groupsIn(columns: Columns<"group">): SlowGroup[] {
  return ranked(columns.group, columns, ([command = "", subcommand, pattern = null]) => ({
    command,
    subcommand: subcommand || null,
    pattern,
  }));
}

/** By command and key pattern, the greatest total first. */
export async function readSlowGroups(db: Db, target: string, filter: EntryFilter): Promise<SlowGroup[]> {
  return groupsIn(await readColumns(db, target, filter, ["group"]));
}

export async function readSlowSummary(
  db: Db,
  target: string,
  filter: EntryFilter & { range: Range },
): Promise<SlowSummary> {
  const { range, log = "slow" } = filter;
  const state = (await stateDocument.read(db, target)) ?? NO_STATE;
  const columns = await readColumns(db, target, filter, ["group", "client"]);
  const own = await entriesIn(db, target, { ...filter, own: true })
    .where("own", "=", 1)
    .select(sql<number>`count(*)`.as("count"))
    .executeTakeFirstOrThrow();
  const step = bucketFor({ from: 0, to: (range.to - range.from) * POINTS_PER_BAR }, 1);
  const bars = columns.times.map((at) => startOf(at, step));
  const histogram = sumsBy(bars, columns)
    .map(([t, { amounts, total }]) => ({ t, count: amounts.length, total }))
    .sort((a, b) => a.t - b.t);
  return {
    ...range,
    logs: logKindSchema.options.filter(
      (kind) => kind === "slow" || state.logs.some((it) => it.log === kind && it.refusal === null),
    ),
    threshold: highestThreshold(state, log),
    notes: notesOn(state, log, range),
    count: bars.length,
    total: histogram.reduce((sum, bar) => sum + bar.total, 0),
    ownCount: own.count,
    stepMs: step * 1000,
    histogram,
    groups: groupsIn(columns),
    clients: ranked(columns.client, columns, ([name = "", host = ""]) => ({ name, host })),
  };
}

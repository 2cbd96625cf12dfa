import { sql, type RawBuilder } from "kysely";
import type { Range } from "@/lib/api/common";
import type { Census, Growth } from "@/lib/api/keyspace";
import type { Db, Tables } from "@/lib/store/schema";
import { HOUR_MS } from "@/lib/store/table";
import type { Step } from "@/lib/store/tiers";
import { readCensus, type Subject } from "./stored";

type Size = Pick<Tables["namespaceSizes"], "db" | "name" | "keys" | "bytes">;

const MAX_NAMESPACES = 100;
/** PostgreSQL limits the size of a key. */
const MAX_NAME_LENGTH = 500;
const MAX_POINTS = 400;
const THE_REST = { db: -1, name: "" };
/** Every census that changed something is kept for as long as 10 s samples are, and one an hour for longer. */
const [RECENT, HOURLY] = [10, 3600] satisfies [Step, Step];
const idOf = ({ db, name }: Pick<Size, "db" | "name">): string => `${db} ${name}`;

function add(sum: Size, { keys, bytes }: Size): Size {
  return { ...sum, keys: sum.keys + keys, bytes: bytes === null ? sum.bytes : (sum.bytes ?? 0) + bytes };
}

/** Every namespace with its versions added up, largest first. */
function sizesOf(census: Census): Size[] {
  const sizes = new Map<string, Size>();
  for (const row of census.namespaces)
    sizes.set(idOf(row), add(sizes.get(idOf(row)) ?? { db: row.db, name: row.name, keys: 0, bytes: null }, row));
  return [...sizes.values()].sort((a, b) => (b.bytes ?? 0) - (a.bytes ?? 0) || b.keys - a.keys);
}

export async function recordSizes(db: Db, target: string, census: Census, before: Census | undefined): Promise<void> {
  const t = census.finishedAt ?? Date.now();
  const sizes = sizesOf(census);
  const newHour = Math.floor(t / HOUR_MS) !== Math.floor((before?.finishedAt ?? 0) / HOUR_MS);
  if (!newHour && before && JSON.stringify(sizesOf(before)) === JSON.stringify(sizes)) return;
  const kept = new Set(sizes.filter(({ name }) => name.length <= MAX_NAME_LENGTH).slice(0, MAX_NAMESPACES));
  const rest = sizes.filter((size) => !kept.has(size)).reduce(add, { ...THE_REST, keys: 0, bytes: null });
  await db
    .insertInto("namespaceSizes")
    .values(
      (newHour ? [RECENT, HOURLY] : [RECENT]).flatMap((step) =>
        [...kept, rest].map((size) => ({ target, step, t, ...size })),
      ),
    )
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

/** The last census on record at `from`, or else the first after it. */
async function baseline(db: Db, target: string, from: number): Promise<{ step: number; t: number } | undefined> {
  const times = (step: Step) =>
    db
      .selectFrom("namespaceSizes")
      .select(["step", "t"])
      .where("target", "=", target)
      .where("step", "=", step)
      .limit(1);
  return (
    (await times(RECENT).where("t", "<=", from).orderBy("t", "desc").executeTakeFirst()) ??
    (await times(HOURLY).where("t", "<=", from).orderBy("t", "desc").executeTakeFirst()) ??
    (await times(HOURLY).orderBy("t").executeTakeFirst())
  );
}

function sizesIn(db: Db, target: string, { step, t }: { step: number; t: number }): Promise<Size[]> {
  return db
    .selectFrom("namespaceSizes")
    .select(["db", "name", "keys", "bytes"])
    .where("target", "=", target)
    .where("step", "=", step)
    .where("t", "=", t)
    .execute();
}

/** The largest namespaces at the last census on record at `at`, or null if there is none that early. */
export async function readSizesAt({ services, target }: Subject, at: number): Promise<Size[] | null> {
  const base = await baseline(services.db, target.id, at);
  if (!base || base.t > at) return null;
  return (await sizesIn(services.db, target.id, base)).filter(({ db }) => db !== THE_REST.db);
}

/** Compares the last census with the one that stood at `from`. */
export async function readGrowth(subject: Subject, from: number): Promise<Growth> {
  const { services, target } = subject;
  const census = await readCensus(subject);
  const base = await baseline(services.db, target.id, from);
  if (!census?.finishedAt || !base || base.t >= census.finishedAt) return { since: null, namespaces: [] };
  const then = new Map((await sizesIn(services.db, target.id, base)).map((row) => [idOf(row), row]));
  const absent = then.get(idOf(THE_REST))?.keys ? undefined : { keys: 0, bytes: 0 };
  return {
    since: base.t,
    namespaces: sizesOf(census).map(({ db, name, keys, bytes }) => {
      const old = then.get(idOf({ db, name })) ?? absent;
      return {
        db,
        name,
        keysChange: old ? keys - old.keys : null,
        bytesChange: bytes === null || old?.bytes == null ? null : bytes - old.bytes,
      };
    }),
  };
}

/** Whether any census on record since `from` counted keys under this name. */
export async function hadKeys(
  { services, target }: Subject,
  name: string,
  db: number | undefined,
  from: number,
): Promise<boolean> {
  const row = await services.db
    .selectFrom("namespaceSizes")
    .select("t")
    .where("target", "=", target.id)
    .where("step", "in", [RECENT, HOURLY])
    .where("t", ">=", from)
    .where("name", "=", name)
    .where("db", db === undefined ? ">" : "=", db ?? THE_REST.db)
    .limit(1)
    .executeTakeFirst();
  return row !== undefined;
}

/** The times of the first and the last census from `start` on, and of enough between to draw. Each is one seek. */
function spacedTimes(target: string, step: Step, start: number, range: Range): RawBuilder<number> {
  const strideMs = sql.lit(Math.max(1, Math.ceil((range.to - range.from) / MAX_POINTS)));
  const inRange = sql`from ${sql.table("namespaceSizes")} where target = ${target} and step = ${step} and t <= ${range.to}`;
  return sql`(with recursive times(at) as (
      select min(t) ${inRange} and t >= ${start}
      union all select (select min(t) ${inRange} and t >= at + ${strideMs}) from times where at is not null
    ) select at from times union all select max(t) ${inRange} and t >= ${start})`;
}

/** With no `db`, the sum over all databases. */
export async function readSizes(
  subject: Subject,
  name: string,
  db: number | undefined,
  range: Range,
): Promise<{ t: number; keys: number; bytes: number | null }[]> {
  const { services, target } = subject;
  const base = await baseline(services.db, target.id, range.from);
  if (!base) return [];
  const rowsOf = (step: Step) =>
    services.db
      .selectFrom("namespaceSizes")
      .selectAll()
      .where("target", "=", target.id)
      .where("step", "=", step)
      .where("t", "in", spacedTimes(target.id, step, base.t, range))
      .where("name", "in", [name, THE_REST.name]);
  const rows = await rowsOf(RECENT).unionAll(rowsOf(HOURLY)).orderBy("t").execute();
  const points = new Map<number, { step: number; listsAll: boolean; size?: Size }>();
  for (const row of rows) {
    const point = points.getOrInsertComputed(row.t, () => ({ step: row.step, listsAll: false }));
    if (row.step !== point.step) continue;
    if (row.db === THE_REST.db) point.listsAll = row.keys === 0;
    else if (row.name === name && row.db === (db ?? row.db)) point.size = point.size ? add(point.size, row) : row;
  }
  const series = [...points].flatMap(([t, { listsAll, size }]) =>
    size || listsAll ? [{ t, keys: size?.keys ?? 0, bytes: size ? size.bytes : 0 }] : [],
  );
  // A census that changed nothing is not on record, yet shows that the last size still held.
  const finishedAt = (await readCensus(subject))?.finishedAt ?? 0;
  const last = series.at(-1);
  const stillHeld = last && last.t === rows.at(-1)?.t && finishedAt > last.t && finishedAt <= range.to;
  return stillHeld ? [...series, { ...last, t: finishedAt }] : series;
}

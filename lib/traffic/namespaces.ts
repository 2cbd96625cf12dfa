import { rangeBefore, resolveRange, type Range } from "@/lib/api/common";
import type { Census } from "@/lib/api/keyspace";
import { counterSchema, type Counter, type NamespaceTraffic, type Traffic, type Via } from "@/lib/api/traffic";
import { readCensus, type Subject } from "@/lib/keyspace/stored";
import type { Reporter } from "./counters/reporters";
import { reachesNow, readReported, readReporting, readSampled, type TrafficSource } from "./counts";
import { homeOf } from "./places";
import { addTally, emptyTally, FOLDED, hitRateOf, idOf, NO_DB, NO_TRAFFIC, TOTAL, TOTAL_ID, trafficOf } from "./tally";
import type { Tally } from "./tally";

const RECENT_SECONDS = 10;

/** All that is known of one namespace. */
interface Joined {
  name: string;
  db: number;
  reporters: Reporter[];
  reported?: Tally;
  recent?: Tally;
  sampled?: Tally;
}

/** How long each source was watched for. */
interface Watched {
  reported: number;
  sampled: number;
}

async function join(
  source: TrafficSource,
  range: Range,
  only?: string,
): Promise<{ rows: Joined[]; watched: Watched; census: Census | null; notes: string[] }> {
  const names = only === undefined ? undefined : [TOTAL, only];
  const census = await readCensus(source);
  const { reporters, notes } = await readReporting(source);
  const reported = await readReported(source, range, names);
  const sampled = await readSampled(source, range, names);
  const recent =
    !names && reachesNow(range) ? await readReported(source, resolveRange({ window: RECENT_SECONDS })) : undefined;

  const byName = new Map<string, Joined[]>();
  function rowAt(name: string, db: number): Joined {
    const named = byName.get(name) ?? [];
    const known = named.find((row) => db === NO_DB || row.db === db);
    if (known) return known;
    const row = { name, db, reporters: [] };
    byName.set(name, [...named, row]);
    return row;
  }
  const wanted = ({ name }: { name: string }): boolean => name === (only ?? name);
  for (const { name, db } of census?.namespaces.filter(wanted) ?? []) rowAt(name, db);
  for (const tally of sampled.values()) if (tally.name !== TOTAL) rowAt(tally.name, tally.db).sampled = tally;
  // Counters that name a database go first, so that those which name none can join them.
  for (const reporter of reporters.filter(wanted).sort((a, b) => b.db - a.db))
    rowAt(reporter.name, homeOf(census, reporter)).reporters.push(reporter);
  for (const [part, tallies] of [["reported", reported] as const, ["recent", recent] as const])
    for (const tally of tallies?.values() ?? []) {
      if (tally.name === TOTAL) continue;
      const row = rowAt(tally.name, homeOf(census, tally));
      row[part] = row[part] ? addTally(row[part], tally) : tally;
    }
  return {
    rows: [...byName.values()].flat(),
    watched: { reported: reported.get(TOTAL_ID)?.ms ?? 0, sampled: sampled.get(TOTAL_ID)?.ms ?? 0 },
    census,
    notes,
  };
}

const isReported = ({ reporters, reported }: Joined, counter: Counter): boolean =>
  Boolean(reported?.[counter]) || reporters.some(({ reports }) => reports.includes(counter));

/** Reported counters are exact, so a sample speaks only where they are silent. */
function figuresOf(row: Joined, watched: Watched): Traffic & { via: Via | null } {
  const { reported, sampled, reporters } = row;
  const silent = hitRateOf(reported) === null && hitRateOf(sampled) !== null;
  if (silent || (!reported && reporters.length === 0))
    return { via: null, ...(sampled ? trafficOf(sampled, watched.sampled, "sampled", false) : NO_TRAFFIC) };
  return {
    via: reporters[0]?.via ?? null,
    ...trafficOf(reported ?? emptyTally(), watched.reported, "app", isReported(row, "load")),
    writesPerSec: sampled ? (sampled.write * 1000) / watched.sampled : null,
  };
}

type Version = Pick<NamespaceTraffic, "version" | "versionKey">;

/** A namespace's version is what its version key holds, or else the highest in the names of its keys. */
async function readVersions({ services, target }: Subject, census: Census | null): Promise<Map<string, Version>> {
  const live = await services.db
    .selectFrom("versions")
    .select(["db", "key", "namespace", "value"])
    .where("target", "=", target.id)
    .execute();
  const versions = new Map<string, Version>();
  const values = new Map<string, number | null>();
  for (const { db, key, namespace, value } of [...(census?.versionKeys ?? []), ...live]) {
    values.set(idOf({ db, name: key }), value);
    versions.set(idOf({ db, name: namespace }), { version: value, versionKey: key });
  }
  const oldestFirst = census?.namespaces.toSorted((a, b) => (a.version ?? 0) - (b.version ?? 0)) ?? [];
  for (const row of oldestFirst) {
    const versionKey = row.versionKey ?? versions.get(idOf(row))?.versionKey ?? null;
    const value = versionKey === null ? undefined : values.get(idOf({ db: row.db, name: versionKey }));
    versions.set(idOf(row), { version: value === undefined ? row.version : value, versionKey });
  }
  return versions;
}

/** Every namespace that the census, the counters or a sample knows, most reads first. */
export async function readNamespaces(
  source: TrafficSource,
  range: Range,
): Promise<{ namespaces: NamespaceTraffic[]; notes: string[] }> {
  const { rows, watched, census, notes } = await join(source, range);
  const versions = await readVersions(source, census);
  const namespaces = rows.map((row) => {
    const { version = null, versionKey = null } = versions.get(idOf(row)) ?? {};
    const db = row.db === NO_DB ? null : row.db;
    return {
      name: row.name,
      db,
      ...figuresOf(row, watched),
      recentHitRate: hitRateOf(row.recent),
      version,
      versionKey,
      folded: row.name === FOLDED,
    };
  });
  return { namespaces: namespaces.sort((a, b) => (b.readsPerSec ?? -1) - (a.readsPerSec ?? -1)), notes };
}

export async function readNamespace(
  source: TrafficSource,
  range: Range,
  { name, db }: { name: string; db?: number | undefined },
): Promise<Traffic & { via: Via | null; counters: Record<Counter, number | null> }> {
  const { rows, watched } = await join(source, range, name);
  const row = rows.find((found) => [db ?? found.db, NO_DB].includes(found.db)) ?? { name, db: NO_DB, reporters: [] };
  const counters = counterSchema.options.map((counter) => [
    counter,
    isReported(row, counter) ? (row.reported?.[counter] ?? 0) : null,
  ]);
  return { ...figuresOf(row, watched), counters: Object.fromEntries(counters) as Record<Counter, number | null> };
}

async function readTotal(source: TrafficSource, range: Range, reporters: readonly Reporter[]): Promise<Traffic> {
  const reported = (await readReported(source, range, [TOTAL])).get(TOTAL_ID);
  if (reported?.ms) {
    const loadsEstimated = reporters.some(({ reports }) => reports.includes("miss") && !reports.includes("load"));
    // Estimated loads have no time, and would thin out the mean of those that do.
    return {
      ...trafficOf(loadsEstimated ? { ...reported, loadMs: 0 } : reported, reported.ms, "app", true),
      loadsEstimated,
    };
  }
  const sampled = (await readSampled(source, range, [TOTAL])).get(TOTAL_ID);
  return sampled
    ? trafficOf(sampled, sampled.ms, "sampled", false)
    : { ...NO_TRAFFIC, source: reporters.length > 0 ? "app" : null };
}

/** All namespaces together. */
export async function readOrigin(
  source: TrafficSource,
  range: Range,
): Promise<Traffic & { previousLoadsPerSec: number | null }> {
  const { reporters } = await readReporting(source);
  const now = await readTotal(source, range, reporters);
  const before = await readTotal(source, rangeBefore(range), reporters);
  return { ...now, previousLoadsPerSec: before.source === now.source ? before.loadsPerSec : null };
}

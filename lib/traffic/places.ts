import type { Census } from "@/lib/api/keyspace";
import { stateOf } from "@/lib/feature/services";

/** A census's rows by name, largest first. */
const rowsByName = stateOf((census: Census) => Map.groupBy(census.namespaces, ({ name }) => name));

/** The database of the namespace that counters join: their own if it holds the name, else the one that holds most of it. */
export function homeOf(census: Census | null, { name, db }: { name: string; db: number }): number {
  const rows = census ? rowsByName(census).get(name) : undefined;
  return !rows?.[0] || rows.some((row) => row.db === db) ? db : rows[0].db;
}

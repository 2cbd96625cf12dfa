import type { Growth, NamespaceRow } from "@/lib/api/keyspace";
import type { NamespaceTraffic } from "@/lib/api/traffic";

/** What a census found under one name, over all its versions. */
export interface Holdings {
  keys: number;
  bytes: number | null;
  /** The 95% margin of `keys` and `bytes`, as a fraction. 0 once the census is complete. */
  margin: number;
  /** The fraction of keys with a TTL, and how many keys were probed to find it. */
  ttlCoverage: number | null;
  probedKeys: number;
  newestVersion: number | null;
  versionKey: string | null;
}

export interface Namespace {
  id: string;
  name: string;
  db: number | null;
  /** Null for a name known only from counters. */
  holdings: Holdings | null;
  traffic: NamespaceTraffic | undefined;
  bytesChange: number | null;
}

export function sumRows(rows: readonly NamespaceRow[]): Holdings {
  const sum = (among: readonly NamespaceRow[], part: (row: NamespaceRow) => number): number =>
    among.reduce((total, row) => total + part(row), 0);
  const probed = rows.filter((row) => row.ttl);
  const versions = rows.flatMap((row) => row.version ?? []);
  return {
    keys: sum(rows, (row) => row.keys),
    bytes: rows.some((row) => row.bytes === null) ? null : sum(rows, (row) => row.bytes ?? 0),
    margin: Math.max(0, ...rows.flatMap((row) => [row.keysMargin, row.bytesMargin])),
    ttlCoverage:
      probed.length === 0
        ? null
        : sum(probed, (row) => row.keys * (row.ttl?.coverage ?? 0)) / sum(probed, (row) => row.keys),
    probedKeys: sum(rows, (row) => row.probedKeys),
    newestVersion: versions.length === 0 ? null : Math.max(...versions),
    versionKey: rows.find((row) => row.versionKey)?.versionKey ?? null,
  };
}

/** Before its first bump a namespace has no version key, only a version in the names of its keys. */
export const isVersioned = (holdings: Holdings | null): boolean =>
  holdings !== null && (holdings.versionKey ?? holdings.newestVersion) !== null;

const idOf = ({ name, db }: { name: string; db: number | null }): string => `${db} ${name}`;

/** One row for each name and database that the census or the counters know. */
export function joinNamespaces(
  census: readonly NamespaceRow[],
  traffic: readonly NamespaceTraffic[] = [],
  growth: Growth["namespaces"] = [],
): Namespace[] {
  const versions = new Map<string, NamespaceRow[]>();
  for (const row of census) versions.set(idOf(row), [...(versions.get(idOf(row)) ?? []), row]);
  const reads = new Map(traffic.map((row) => [idOf(row), row]));
  const changes = new Map(growth.map((row) => [idOf(row), row.bytesChange]));
  const names = new Map([...census, ...traffic].map((row) => [idOf(row), row]));
  return [...names].map(([id, { name, db }]) => {
    const rows = versions.get(id);
    return {
      id,
      name,
      db,
      holdings: rows ? sumRows(rows) : null,
      traffic: reads.get(id),
      bytesChange: changes.get(id) ?? null,
    };
  });
}

import { formatBytes, formatCount, formatPercent } from "@/lib/format/numbers";
import { clearedSince, type Row } from "../observed";
import { censusRule, type Failure } from "../rule";

const bytesOf = (rows: Row[]): number => rows.reduce((sum, { bytes }) => sum + (bytes ?? 0), 0);

export const oldVersions = censusRule({
  kind: "old-versions",
  name: "Old versions",
  check(census, seen) {
    const { thresholds, versions } = seen;
    if (census.sizesMissing) return { lacks: `the sizes of keys. ${census.sizesMissing}` };
    // Without a version key, `api:v1` beside `api:v2` may both be in use.
    const current = new Map(census.versionKeys.map(({ db, key, value }) => [`${db} ${key}`, value]));
    for (const state of versions)
      if (state.current !== null) current.set(`${state.db} ${state.versionKey}`, state.current);
    const currentOf = ({ db, versionKey }: Row): number | null | undefined => current.get(`${db} ${versionKey}`);
    const isDeleted = ({ db, name }: Row): boolean =>
      clearedSince(census, seen, db).some(({ namespace, version }) => namespace === name && version === "old");
    const old = census.namespaces.filter(
      (row) => row.version !== null && row.version < (currentOf(row) ?? 0) && !isDeleted(row),
    );
    const all = census.bytes ?? 0;
    if (bytesOf(old) <= all * thresholds.oldVersionsShare) return [];

    return [...Map.groupBy(old, ({ db, name }) => `${db} ${name}`).values()].flatMap((rows): Failure | [] => {
      const [row] = rows;
      if (!row || bytesOf(rows) < bytesOf(old) / 10) return [];
      const { name, db } = row;
      return {
        severity: "info",
        subject: name,
        db,
        title: `Superseded versions of ${name} hold ${formatBytes(bytesOf(rows))}, which is ${formatPercent(bytesOf(rows) / all, 0)} of the data.`,
        facts: {
          "Current version": String(currentOf(row)),
          Keys: formatCount(rows.reduce((sum, { keys }) => sum + keys, 0)),
        },
        lists: {
          Versions: rows.slice(0, 5).map(({ pattern, bytes }) => ({ name: pattern, value: formatBytes(bytes) })),
        },
        links: [{ to: "namespace", name, db }],
        advice: "Nothing reads them. They go when they expire or are evicted, or you can delete them now.",
        actions: [{ do: "delete-old-versions", namespace: name, db }],
      };
    });
  },
});

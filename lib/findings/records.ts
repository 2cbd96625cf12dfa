import type { Selectable } from "kysely";
import type { Range } from "@/lib/api/common";
import type { Diagnosis, Finding, FindingCounts, Severity } from "@/lib/api/findings";
import type { Db, Tables } from "@/lib/store/schema";
import { worstFirst } from "./severity";

const MAX_IN_RANGE = 500;

function toFinding(row: Selectable<Tables["findings"]>): Finding {
  const { id, target, openedAt, updatedAt, closedAt, acknowledgedBy, acknowledgedAt, silencedBy, silencedUntil } = row;
  return {
    id,
    target,
    ...(JSON.parse(row.diagnosis) as Diagnosis),
    openedAt,
    updatedAt,
    closedAt,
    acknowledged: acknowledgedAt === null ? null : { by: acknowledgedBy ?? "", at: acknowledgedAt },
    silenced:
      silencedUntil === null || silencedUntil <= Date.now()
        ? null
        : { by: silencedBy ?? "", until: silencedUntil, reason: row.silenceReason ?? "" },
  };
}

export async function readFinding(db: Db, id: string): Promise<Finding | undefined> {
  const row = await db.selectFrom("findings").selectAll().where("id", "=", id).executeTakeFirst();
  return row && toFinding(row);
}

/** Worst first, then newest first. */
function inOrder<T extends Pick<Finding, "id" | "severity" | "openedAt">>(findings: T[]): T[] {
  return findings.sort((a, b) => worstFirst(a, b) || b.openedAt - a.openedAt || a.id.localeCompare(b.id));
}

/** Of one target, or of all. */
export async function readOpenFindings(db: Db, target?: string): Promise<Finding[]> {
  const open = db.selectFrom("findings").selectAll().where("closedAt", "is", null);
  const rows = await (target === undefined ? open : open.where("target", "=", target)).execute();
  return inOrder(rows.map(toFinding));
}

/** What decides who is told of a finding. */
export type Standing = Pick<Finding, "id" | "target" | "severity" | "openedAt"> & { silenced: boolean };

/** Every open finding without its evidence, which is too much to parse each second. */
export async function readStandings(db: Db): Promise<Standing[]> {
  const rows = await db
    .selectFrom("findings")
    .select(["id", "target", "severity", "openedAt", "silencedUntil"])
    .where("closedAt", "is", null)
    .execute();
  return inOrder(
    rows.map(({ id, target, severity, openedAt, silencedUntil }) => ({
      id,
      target,
      severity: severity as Severity,
      openedAt,
      silenced: (silencedUntil ?? 0) > Date.now(),
    })),
  );
}

/** Those that were open at any time in the range, newest first. */
export async function readFindingsIn(db: Db, target: string, { from, to }: Range): Promise<Finding[]> {
  const rows = await db
    .selectFrom("findings")
    .selectAll()
    .where("target", "=", target)
    .where("openedAt", "<=", to)
    .where((row) => row.or([row("closedAt", "is", null), row("closedAt", ">=", from)]))
    .orderBy("openedAt", "desc")
    .limit(MAX_IN_RANGE)
    .execute();
  return rows.map(toFinding);
}

/** Gives the open findings of a target that are not silenced: how many of each severity, and the worst one's name. */
export async function summarizeOpenFindings(
  db: Db,
): Promise<(target: string) => FindingCounts & { worst: string | null }> {
  const heard = (await readStandings(db)).filter(({ silenced }) => !silenced);
  const byTarget = Map.groupBy(heard, ({ target }) => target);
  const ids = [...byTarget.values()].flatMap(([worst]) => worst?.id ?? []);
  const rows = ids.length > 0 ? await db.selectFrom("findings").selectAll().where("id", "in", ids).execute() : [];
  const names = new Map(rows.map(toFinding).map(({ target, name }) => [target, name]));
  return (target) => {
    const of = (severity: Severity): number =>
      byTarget.get(target)?.filter((it) => it.severity === severity).length ?? 0;
    return { critical: of("critical"), warning: of("warning"), info: of("info"), worst: names.get(target) ?? null };
  };
}

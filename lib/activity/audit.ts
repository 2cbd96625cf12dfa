import { sql, type Selectable } from "kysely";
import type { AuditEntry } from "@/lib/api/activity";
import type { Range } from "@/lib/api/common";
import type { Db, Tables } from "@/lib/store/schema";

type NewEntry = Pick<AuditEntry, "actor" | "action" | "summary"> & Partial<Omit<AuditEntry, "id" | "at">>;

/** Jobs and refusals are recorded for you. Record any other deed before doing it, so that none goes unrecorded. */
export async function recordAudit(db: Db, entry: NewEntry): Promise<void> {
  await db
    .insertInto("audit")
    .values({ outcome: "done", ...entry, at: Date.now(), detail: JSON.stringify(entry.detail ?? {}) })
    .execute();
}

function toEntry(row: Selectable<Tables["audit"]>): AuditEntry {
  return {
    ...row,
    outcome: row.outcome as AuditEntry["outcome"],
    detail: JSON.parse(row.detail) as AuditEntry["detail"],
  };
}

/** Brings the entry that a job's request made up to date with the job. */
export async function recordOutcome(
  db: Db,
  jobId: string,
  outcome: AuditEntry["outcome"],
  detail: AuditEntry["detail"],
): Promise<void> {
  const row = await db.selectFrom("audit").selectAll().where("jobId", "=", jobId).executeTakeFirst();
  if (row)
    await db
      .updateTable("audit")
      .set({ outcome, detail: JSON.stringify({ ...toEntry(row).detail, ...detail }) })
      .where("id", "=", row.id)
      .execute();
}

export interface AuditFilter {
  /** Null for every target. */
  targets: readonly string[] | null;
  /** Also entries that concern no target, such as changes to people. */
  global?: boolean;
  range?: Range;
  before?: number | undefined;
  search?: string | undefined;
  limit: number;
}

export async function readAudit(db: Db, filter: AuditFilter): Promise<AuditEntry[]> {
  const { targets, global, range, before, search, limit } = filter;
  if (targets?.length === 0) return [];
  let query = db.selectFrom("audit").selectAll().orderBy("id", "desc").limit(limit);
  if (targets) query = query.where("target", "in", targets);
  if (!global) query = query.where("target", "is not", null);
  if (range) query = query.where("at", ">=", range.from).where("at", "<=", range.to);
  if (before !== undefined) query = query.where("id", "<", before);
  if (search) {
    // A refusal's summary names only the route, and what was asked is in its detail.
    const asked = sql`case when outcome = 'refused' then detail else '' end`;
    const text = sql`summary || ' ' || actor || ' ' || outcome || ' ' || coalesce(reason, '') || ' ' || ${asked}`;
    query = query.where(sql<boolean>`lower(${text}) like lower(${`%${search.replace(/[!%_]/g, "!$&")}%`}) escape '!'`);
  }
  return (await query.execute()).map(toEntry);
}

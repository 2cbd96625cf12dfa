import type { Selectable, Updateable } from "kysely";
import { recordOutcome } from "@/lib/activity/audit";
import type { Job, JobState } from "@/lib/api/jobs";
import type { Db, Tables } from "@/lib/store/schema";

export type JobRow = Selectable<Tables["jobs"]>;
export type JobChange = Updateable<Tables["jobs"]>;

export const UNFINISHED: readonly JobState[] = ["queued", "running", "paused"];

export function toJob({ idempotencyKey, input, checkpoint, ...row }: JobRow): Job {
  return {
    ...row,
    state: row.state as JobState,
    params: JSON.parse(row.params) as unknown,
    result: JSON.parse(row.result ?? "null") as unknown,
    interrupted: row.interrupted === 1,
  };
}

export async function readJob(db: Db, id: string): Promise<Job | undefined> {
  const row = await db.selectFrom("jobs").selectAll().where("id", "=", id).executeTakeFirst();
  return row && toJob(row);
}

interface JobFilter {
  kind?: string | undefined;
  limit?: number;
}

/** Newest first. */
export async function readJobs(db: Db, target: string, { kind, limit }: JobFilter & { limit: number }): Promise<Job[]> {
  const query = db
    .selectFrom("jobs")
    .selectAll()
    .where("target", "=", target)
    .orderBy("createdAt", "desc")
    .limit(limit);
  return (await (kind ? query.where("kind", "=", kind) : query).execute()).map(toJob);
}

/** Newest first. It asks by state alone: given the target, SQLite goes through every job that the target ever had. */
export async function readUnfinishedJobs(db: Db, target: string, { kind, limit }: JobFilter = {}): Promise<Job[]> {
  const rows = await db.selectFrom("jobs").selectAll().where("state", "in", UNFINISHED).execute();
  return rows
    .filter((row) => row.target === target && row.kind === (kind ?? row.kind))
    .sort((a, b) => b.createdAt - a.createdAt)
    .slice(0, limit)
    .map(toJob);
}

/** Changes a job only if it is in one of the states `from`, and its audit entry with it. Call it in a transaction. */
export async function changeJob(
  db: Db,
  id: string,
  from: readonly JobState[],
  change: JobChange & { state?: JobState },
): Promise<Job | undefined> {
  const ended =
    change.state && !UNFINISHED.includes(change.state) ? { endedAt: Date.now(), note: null, input: null } : {};
  const row = await db
    .updateTable("jobs")
    .set({ ...change, ...ended })
    .where("id", "=", id)
    .where("state", "in", from)
    .returningAll()
    .executeTakeFirst();
  if (!row) return undefined;
  const job = toJob(row);
  await recordOutcome(db, id, job.state, { result: job.result ?? undefined, error: job.error ?? undefined });
  return job;
}

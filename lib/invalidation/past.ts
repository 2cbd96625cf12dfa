import type { Job } from "@/lib/api/jobs";
import { toJob } from "@/lib/jobs/records";
import type { Subject } from "@/lib/keyspace/stored";

/** Some may turn out to be of another database. */
const MOST_READ = 200;

/** The deletes, fades and bumps that changed a namespace, newest first, each with the time of its first change. */
export async function readPastActions(
  { services, target }: Subject,
  { namespace, db, limit }: { namespace: string; db?: number | undefined; limit: number },
): Promise<{ at: number; job: Job }[]> {
  const rows = await services.db
    .selectFrom("events")
    .innerJoin("jobs", "jobs.id", "events.jobId")
    .select("events.at")
    .selectAll("jobs")
    .where("events.target", "=", target.id)
    .where("events.subject", "=", namespace)
    .where("events.kind", "in", ["invalidation", "bump"])
    .orderBy("events.at", "desc")
    .limit(MOST_READ)
    .execute();
  // A job that was killed may have marked the charts twice.
  const actions = new Map(rows.map(({ at, ...row }) => [row.id, { at, job: toJob(row) }]));
  return [...actions.values()]
    .filter(({ job }) => db === undefined || db === (job.result as { db: number } | null)?.db)
    .slice(0, limit);
}

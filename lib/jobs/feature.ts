import { recordAudit } from "@/lib/activity/audit";
import type { Job, jobsApi, JobState } from "@/lib/api/jobs";
import { Problem } from "@/lib/errors/problem";
import type { Call, Feature, Handlers } from "@/lib/feature/feature";
import { maySee } from "@/lib/feature/services";
import { changeJob, readJob, readJobs, readUnfinishedJobs, UNFINISHED } from "./records";
import { stopRun } from "./runner";

type JobCall = Call & { params: { id: string } };

async function findJob({ services, actor, params }: JobCall): Promise<Job> {
  const job = await readJob(services.db, params.id);
  if (!job || !maySee(actor, job.target)) throw new Problem("not-found", "There is no such job.");
  return job;
}

/** Asking for the state that a job is already in is no error, so a double click is harmless. */
function control(verb: string, from: readonly JobState[], to: JobState): (call: JobCall) => Promise<Job> {
  return async (call) => {
    const { services, actor } = call;
    const { id, target, summary } = await findJob(call);
    const changed = await services.db.transaction().execute(async (db) => {
      const job = await changeJob(db, id, from, { state: to, note: null, interrupted: 0 });
      const audited = job && (await db.selectFrom("audit").select("id").where("jobId", "=", id).executeTakeFirst());
      if (audited)
        await recordAudit(db, {
          actor: actor.name,
          action: verb.toLowerCase(),
          target,
          summary: `${verb}: ${summary}`,
          detail: { job: id },
        });
      return job;
    });
    services.store.notify("jobs");
    if (changed && to !== "queued") await stopRun(services.targets.get(target)?.watch, id);
    const job = await findJob(call);
    if (!changed && job.state !== to && !UNFINISHED.includes(job.state))
      throw new Problem("refused", `That job has already ended: it is ${job.state}.`);
    return job;
  };
}

const handlers: Handlers<typeof jobsApi> = {
  "GET /jobs/:id": findJob,
  "GET /targets/:target/jobs": async ({ services, target, query }) => ({
    jobs: await (query.unfinished ? readUnfinishedJobs : readJobs)(services.db, target.id, query),
  }),
  "POST /jobs/:id/pause": control("Pause", ["queued", "running"], "paused"),
  "POST /jobs/:id/resume": control("Resume", ["paused"], "queued"),
  "POST /jobs/:id/cancel": control("Cancel", UNFINISHED, "cancelled"),
};

export const jobsFeature: Feature = { handlers };

import { randomUUID } from "node:crypto";
import { recordAudit } from "@/lib/activity/audit";
import type { Job } from "@/lib/api/jobs";
import type { TargetSettings } from "@/lib/config/target";
import { messageOf, Problem } from "@/lib/errors/problem";
import type { JobKind } from "@/lib/feature/job";
import type { Services } from "@/lib/feature/services";
import type { Db } from "@/lib/store/schema";
import { storeParams } from "./input";
import { changeJob, readUnfinishedJobs, toJob, UNFINISHED, type JobRow } from "./records";

const MAX_WAITING_JOBS = 200;
const MAX_IDEMPOTENCY_KEY = 255;

/** A route's call has this shape. Background work names itself as the actor, and has no request. */
export interface JobRequest {
  services: Services;
  target: TargetSettings;
  actor: { name: string };
  request?: Request;
}

export function assertWritable(target: TargetSettings): void {
  if (target.readOnly)
    throw new Problem("refused", `${target.name} is read-only, so Cachescope changes nothing in it.`);
}

async function findRepeat(db: Db, row: JobRow): Promise<Job | undefined> {
  if (row.idempotencyKey === null) return undefined;
  const first = await db
    .selectFrom("jobs")
    .selectAll()
    .where("actor", "=", row.actor)
    .where("idempotencyKey", "=", row.idempotencyKey)
    .executeTakeFirst();
  if (first && (first.target !== row.target || first.kind !== row.kind || first.summary !== row.summary))
    throw new Problem("refused", `This Idempotency-Key was already used for another request: ${first.summary}.`);
  return first && toJob(first);
}

/** Stores a job and wakes whichever process watches its target. A repeated `Idempotency-Key` gives the first job. */
export async function startJob<Params, Result, Checkpoint>(
  { services, target, actor, request }: JobRequest,
  kind: JobKind<Params, Result, Checkpoint>,
  params: Params,
  reason?: string,
): Promise<Job> {
  if (kind.writes) assertWritable(target);
  const idempotencyKey = request?.headers.get("idempotency-key") || null;
  if (idempotencyKey && idempotencyKey.length > MAX_IDEMPOTENCY_KEY)
    throw new Problem("invalid", `An Idempotency-Key has at most ${MAX_IDEMPOTENCY_KEY} characters.`);
  const shown = kind.shown?.(params) ?? params;
  const about = { target: target.id, actor: actor.name, summary: kind.describe(params) };
  const id = randomUUID();
  const row: JobRow = {
    ...about,
    id,
    kind: kind.kind,
    ...storeParams(services.settings(), id, params, shown),
    idempotencyKey,
    state: "queued",
    progress: 0,
    result: null,
    checkpoint: null,
    error: null,
    note: null,
    interrupted: 0,
    createdAt: Date.now(),
    endedAt: null,
  };

  async function store(db: Db): Promise<Job> {
    const waiting = await readUnfinishedJobs(db, target.id, { kind: kind.kind });
    await db
      .insertInto("jobs")
      .values(row)
      .onConflict((conflict) => conflict.doNothing())
      .execute();
    const first = await findRepeat(db, row);
    if (first && first.id !== row.id) return first;
    if (waiting.length >= MAX_WAITING_JOBS)
      throw new Problem(
        "rate-limited",
        `${MAX_WAITING_JOBS} such jobs are already waiting on ${target.name}. Wait, or cancel some on the Activity page.`,
      );
    for (const old of kind.replaces ? waiting : []) await changeJob(db, old.id, UNFINISHED, { state: "cancelled" });
    if (kind.writes || kind.audited)
      await recordAudit(db, {
        ...about,
        action: kind.kind,
        detail: shown as Record<string, unknown>,
        reason,
        outcome: "queued",
        jobId: row.id,
      });
    return toJob(row);
  }

  try {
    const job = await services.db.transaction().execute(store);
    services.store.notify("jobs");
    return job;
  } catch (error) {
    if (error instanceof Problem) throw error;
    throw new Problem("unavailable", `This cannot be recorded, so it was not started: ${messageOf(error)}.`);
  }
}

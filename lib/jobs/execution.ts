import { setTimeout as sleep } from "node:timers/promises";
import { jobStateSchema } from "@/lib/api/jobs";
import { messageOf, Problem } from "@/lib/errors/problem";
import type { AnyJobKind } from "@/lib/feature/job";
import type { Watch } from "@/lib/feature/services";
import { LeaseLost } from "@/lib/store/leases";
import { realParams } from "./input";
import { assertWritable } from "./queue";
import { changeJob, type JobChange, type JobRow } from "./records";

/** Reports are stored often at first, while someone waits for a first figure. */
const REPORT_PAUSE_MS = { least: 20, most: 200 };
const RETRY_MS = 1000;

/** Runs one job that has been marked as running, and stores how far it got and how it ended. */
export async function execute(watch: Watch, kind: AnyJobKind, row: JobRow, stop: AbortController): Promise<void> {
  let reported: { progress?: number; result?: unknown; checkpoint?: unknown; note?: string | null } = {};

  async function store(ending?: JobChange & { state: "done" | "failed" }): Promise<void> {
    const { progress = row.progress, result, checkpoint, note } = reported;
    const change = {
      progress: Math.min(1, Math.max(0, progress || 0)),
      result: JSON.stringify(result),
      checkpoint: JSON.stringify(checkpoint),
      note,
    };
    await watch.write(async (db) => {
      // A pause or cancel has set the state already, and what was done until then still counts.
      await changeJob(db, row.id, jobStateSchema.options, change);
      if (ending) await changeJob(db, row.id, ["running"], ending);
    });
  }

  // A job whose progress cannot be recorded must not go on changing Redis.
  let storeFailure: unknown;
  let saving = Promise.resolve();
  let timer: NodeJS.Timeout | undefined;
  const from = performance.now();
  function storeSoon(): void {
    const pauseMs = Math.min(REPORT_PAUSE_MS.most, Math.max(REPORT_PAUSE_MS.least, (performance.now() - from) / 2));
    timer ??= setTimeout(() => {
      timer = undefined;
      saving = saving
        .then(() => store())
        .catch((error: unknown) => void (kind.writes && stop.abort((storeFailure = error))));
    }, pauseMs);
  }

  let ending: Parameters<typeof store>[0];
  try {
    if (kind.writes) assertWritable(watch.target);
    const result = await kind.run({
      id: row.id,
      actor: row.actor,
      params: realParams(watch.services.settings(), row),
      watch,
      signal: stop.signal,
      checkpoint: row.checkpoint === null ? undefined : (JSON.parse(row.checkpoint) as unknown),
      report(update) {
        reported = { ...reported, ...update };
        storeSoon();
      },
      async save(checkpoint) {
        reported = { ...reported, checkpoint };
        await saving;
        await store();
      },
    });
    if (stop.signal.aborted) reported.result = result;
    else ending = { state: "done", progress: 1, result: JSON.stringify(result ?? null) };
  } catch (error) {
    if (storeFailure)
      ending = {
        state: "failed",
        error: `Stopped, because its progress could not be recorded: ${messageOf(storeFailure)}.`,
      };
    else if (!stop.signal.aborted) {
      ending = { state: "failed", error: messageOf(error) };
      if (!(error instanceof Problem) && error instanceof Error)
        watch.lifetime.log.error({ stack: error.stack }, `${kind.kind}: ${error.message}`);
    }
  } finally {
    clearTimeout(timer);
  }

  await saving;
  for (;;) {
    try {
      return await store(ending);
    } catch (error) {
      if (error instanceof LeaseLost) throw error;
      await sleep(RETRY_MS, undefined, { signal: watch.lifetime.signal });
    }
  }
}

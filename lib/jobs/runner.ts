import type { AnyJobKind } from "@/lib/feature/job";
import { stateOf, type Services, type Watch } from "@/lib/feature/services";
import { execute } from "./execution";
import { changeJob, readUnfinishedJobs, type JobRow } from "./records";

const POLL_MS = 2000;

interface Running {
  lane: string;
  stop: AbortController;
  ended: Promise<void>;
}

const runnerOf = stateOf((_: Watch) => ({ recovered: false, running: new Map<string, Running>() }));

/** Settles once a job that was paused or cancelled has stopped acting, if it runs in this process. */
export async function stopRun(watch: Watch | undefined, id: string): Promise<void> {
  const run = watch && runnerOf(watch).running.get(id);
  run?.stop.abort();
  await run?.ended;
}

/** Deals with the jobs that the target's last watcher left behind. */
async function recover(watch: Watch, kinds: Map<string, AnyJobKind>, startedAt: number): Promise<void> {
  await watch.write(async (db) => {
    for (const job of await readUnfinishedJobs(db, watch.target.id)) {
      if (job.state === "paused" || (job.state === "queued" && job.createdAt >= startedAt)) continue;
      const outcome = {
        resume: { state: "queued" },
        cancel: { state: "cancelled" },
        pause: { state: "paused", interrupted: 1, note: "Cachescope stopped before this had finished." },
      } as const;
      await changeJob(db, job.id, [job.state], outcome[kinds.get(job.kind)?.afterRestart ?? "cancel"]);
    }
  });
}

/** Starts the jobs of the targets that this process watches. Gives a function that makes it look at once. */
export function runJobs(services: Services, list: readonly AnyJobKind[]): () => void {
  const kinds = new Map(list.map((kind) => [kind.kind, kind]));
  const startedAt = Date.now();

  async function begin(watch: Watch, kind: AnyJobKind, row: JobRow): Promise<void> {
    if (
      !(await watch.write((db) => changeJob(db, row.id, ["queued"], { state: "running", note: null, interrupted: 0 })))
    )
      return;
    const { running } = runnerOf(watch);
    const stop = new AbortController();
    const abort = (): void => stop.abort();
    watch.lifetime.spawn(kind.kind, () => {
      watch.lifetime.signal.addEventListener("abort", abort);
      const ended = execute(watch, kind, row, stop).finally(() => {
        watch.lifetime.signal.removeEventListener("abort", abort);
        running.delete(row.id);
        wake();
      });
      running.set(row.id, { lane: kind.lane, stop, ended: ended.catch(() => undefined) });
      return ended;
    });
  }

  async function dispatch(watch: Watch, rows: JobRow[]): Promise<void> {
    const { running } = runnerOf(watch);
    for (const [id, { stop }] of running) if (rows.find((row) => row.id === id)?.state !== "running") stop.abort();
    for (const { id, kind: name, state } of rows) {
      const kind = kinds.get(name);
      if (!kind || state !== "queued" || running.has(id)) continue;
      if ([...running.values()].filter(({ lane }) => lane === kind.lane).length >= (kind.concurrency ?? 1)) continue;
      // Read it again: a run that has just wound down may have stored a later checkpoint.
      await begin(
        watch,
        kind,
        await services.db.selectFrom("jobs").selectAll().where("id", "=", id).executeTakeFirstOrThrow(),
      );
    }
  }

  const wake = services.lifetime.every("jobs", POLL_MS, async () => {
    const watches = [...services.targets.values()].flatMap((target) => target.watch ?? []);
    for (const watch of watches.filter((it) => !runnerOf(it).recovered)) {
      await recover(watch, kinds, startedAt);
      runnerOf(watch).recovered = true;
    }
    const rows = await services.db
      .selectFrom("jobs")
      .selectAll()
      .where("state", "in", ["queued", "running"])
      .orderBy("createdAt")
      .execute();
    await Promise.all(
      watches.map((watch) =>
        dispatch(
          watch,
          rows.filter((row) => row.target === watch.target.id),
        ),
      ),
    );
  });
  services.store.listen("jobs", wake);
  return wake;
}

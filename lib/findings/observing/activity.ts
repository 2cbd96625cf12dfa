import { isDeepStrictEqual } from "node:util";
import { readEvents } from "@/lib/activity/events";
import type { InvalidationParams, InvalidationResult } from "@/lib/api/invalidation";
import type { Job } from "@/lib/api/jobs";
import { forTarget } from "@/lib/config/target";
import type { Watch } from "@/lib/feature/services";
import { readVersions } from "@/lib/invalidation/versions/records";
import { toJob } from "@/lib/jobs/records";
import { identityOfPattern } from "@/lib/keyspace/identity";
import { maskKey } from "@/lib/keyspace/mask";
import { literalKey } from "@/lib/redis/glob";
import { DAY_MS, HOUR_MS } from "@/lib/store/table";
import type { Observed, StoppedJob, VersionState, WarmUp } from "../observed";
import type { Knowledge } from "./inventory";

type Clearing = Job<InvalidationResult, Partial<InvalidationParams>>;

const MAX_JOBS = 100;
const DEFAULT_FADE_SECONDS = 300;
/** How far apart the collectors may notice things that happened together. */
const SAME_MOMENT_MS = 20_000;

/** `shop` covers `shop:detail`, and a part of `shop:detail` warms up that namespace too. */
function covering(name: string): WarmUp["covers"] {
  const [start = ""] = name.split("*");
  return (other) => other.startsWith(start) || name.startsWith(`${other}:`);
}

function warmUpOf({ params, state, createdAt, endedAt, result, kind }: Clearing, warmUpMs: number): WarmUp[] {
  const { namespace, pattern, mode, fadeSeconds = DEFAULT_FADE_SECONDS, version, expiring } = params;
  const changedNothing = endedAt !== null && (kind === "bump" ? state !== "done" : !result?.affected);
  if (changedNothing || version === "old" || expiring) return [];
  const doneAt = endedAt ?? (state === "paused" ? createdAt : Infinity);
  const span = { from: createdAt, until: doneAt + (mode === "fade" ? fadeSeconds * 1000 : 0) + warmUpMs };
  if (namespace !== undefined) return [{ ...span, covers: (other) => other === namespace }];
  if (pattern === undefined || literalKey(pattern) !== null) return [];
  return [{ ...span, covers: covering(identityOfPattern(0, pattern).name) }];
}

/** `jobs` are newest first. */
function stoppedJobsIn(jobs: Clearing[], now: number): StoppedJob[] {
  return jobs.flatMap((job, index) => {
    const { id, kind, summary, params, state, progress, result, endedAt } = job;
    const failedPartWay = state === "failed" && Boolean(result?.affected) && now - (endedAt ?? 0) < HOUR_MS;
    const resumable = state === "paused" && job.interrupted;
    const redone = jobs.slice(0, index).some((later) => later.summary === summary && later.state === "done");
    if (kind !== "invalidation" || !(failedPartWay || resumable) || redone) return [];
    const { namespace, pattern = "" } = params;
    const subject = namespace ?? (literalKey(pattern) === null ? maskKey(pattern) : "one key");
    return { id, summary, subject, progress, resumable, cause: job.error ?? "Cachescope stopped" };
  });
}

/** What people and applications have done to a target lately, from the store. */
export class Activity {
  /** The same object until something in it changes. */
  knowledge: Knowledge = { rules: [], cacheMarks: [] };
  view: Pick<Observed, "events" | "warmUps" | "versions" | "stoppedJobs" | "cleared"> = {
    events: [],
    warmUps: [],
    versions: [],
    stoppedJobs: [],
    cleared: [],
  };
  private readonly raisedAt = new Map<string, number>();

  constructor(private readonly watch: Watch) {}

  async refresh(now: number): Promise<void> {
    const { services, target } = this.watch;
    const { db } = services;
    const { thresholds, protectionRules } = services.settings();
    const warmUpMs = thresholds.warmUpSeconds * 1000;
    const events = await readEvents(db, target.id, { from: now - HOUR_MS, to: now });
    const jobs = await this.readClearings(now);
    const versions = await this.readVersionStates();

    // An application that raises a version itself has invalidated its namespace too.
    const before = new Map(
      this.view.versions.map(({ db, versionKey, current }) => [`${db} ${versionKey}`, current ?? 1]),
    );
    for (const { db, versionKey, name, current } of versions)
      if ((current ?? 0) > (before.get(`${db} ${versionKey}`) ?? Infinity)) this.raisedAt.set(name, now);
    for (const [name, at] of this.raisedAt) if (now - at > HOUR_MS) this.raisedAt.delete(name);
    const raised = [...this.raisedAt].map(([name, at]) => ({
      from: at - SAME_MOMENT_MS,
      until: at + warmUpMs,
      covers: covering(name),
    }));

    this.view = {
      events: isDeepStrictEqual(events, this.view.events) ? this.view.events : events,
      warmUps: [...jobs.flatMap((job) => warmUpOf(job, warmUpMs)), ...raised],
      versions,
      stoppedJobs: stoppedJobsIn(jobs, now),
      cleared: jobs.flatMap(({ params, state, result, endedAt }) =>
        state === "done" && result?.affected ? { ...params, db: result.db, at: endedAt ?? now } : [],
      ),
    };
    const knowledge = {
      rules: forTarget(target, protectionRules),
      cacheMarks: await db
        .selectFrom("cacheMarks")
        .select(["db", "namespace"])
        .where("target", "=", target.id)
        .execute(),
    };
    if (!isDeepStrictEqual(knowledge, this.knowledge)) this.knowledge = knowledge;
  }

  private async readClearings(now: number): Promise<Clearing[]> {
    const rows = await this.watch.services.db
      .selectFrom("jobs")
      .selectAll()
      .where("target", "=", this.watch.target.id)
      .where("createdAt", ">", now - 30 * DAY_MS)
      .where("kind", "in", ["invalidation", "delete-key", "bump"])
      .where((job) => job.or([job("endedAt", "is", null), job("endedAt", ">", now - DAY_MS)]))
      .orderBy("createdAt", "desc")
      .limit(MAX_JOBS)
      .execute();
    return rows.map(toJob) as Clearing[];
  }

  private async readVersionStates(): Promise<VersionState[]> {
    const versions = await readVersions(this.watch.services.db, this.watch.target.id);
    const emptyStarts = versions.some(({ resetAt }) => resetAt !== null) ? await this.readEmptyStarts() : [];
    return versions.map(({ namespace, db, key, value, highest, resetAt }) => ({
      name: namespace,
      db,
      versionKey: key,
      current: value,
      highest: highest ?? 1,
      resetAt: emptyStarts.some((at) => Math.abs(at - (resetAt ?? 0)) <= SAME_MOMENT_MS) ? null : resetAt,
    }));
  }

  /** A cache that keeps nothing over a restart is healthy, and has no old entry left that could return. */
  private async readEmptyStarts(): Promise<number[]> {
    const { services, target, redis } = this.watch;
    const [primary, ...otherShards] = redis.primaries;
    if (otherShards.length > 0 || primary?.latest?.info.number("rdb_last_load_keys_loaded")) return [];
    const restarts = services.db
      .selectFrom("events")
      .select("at")
      .where("target", "=", target.id)
      .where("kind", "=", "restart");
    const rows = await (primary ? restarts.where("subject", "=", primary.address) : restarts).execute();
    return rows.map(({ at }) => at);
  }
}

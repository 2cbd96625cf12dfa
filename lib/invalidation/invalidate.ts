import { setTimeout as sleep } from "node:timers/promises";
import { recordEvent } from "@/lib/activity/events";
import type { InvalidationParams, InvalidationResult } from "@/lib/api/invalidation";
import { Problem } from "@/lib/errors/problem";
import type { JobKind, JobRun } from "@/lib/feature/job";
import { formatCount, plural } from "@/lib/format/numbers";
import { hurryCensus } from "@/lib/keyspace/collector";
import { maskKey } from "@/lib/keyspace/mask";
import type { BulkPipe } from "@/lib/redis/bulk";
import { callWebhooks, publish } from "./announce";
import { Counts } from "./counts";
import { Deleter } from "./delete";
import { fadeKeys } from "./fade";
import { Guard, type Verdicts } from "./guard";
import type { Scope } from "./keys";
import { NO_TTL_RULE } from "./protection";
import { DEFAULT_FADE_SECONDS, describeInvalidation, ACTION_DUTY, shownRequest } from "./request";
import { assertKnown, resolveScope } from "./scope";
import { sweep } from "./sweep";

/** Stored before the first key changes. A resumed job scans from the start, since its cursors may be void. */
interface Checkpoint {
  db: number;
  affected: number;
  /** Whether the charts have their mark. */
  marked: boolean;
}
type Run = JobRun<InvalidationParams, InvalidationResult, Checkpoint>;

/** One run of a delete or fade. */
class Invalidation {
  private readonly deleter = new Deleter();
  private counts = new Counts();
  private marking: Promise<void> | undefined;
  private publishError: string | undefined;

  constructor(
    private readonly run: Run,
    private readonly scope: Scope,
    private readonly guard: Guard,
  ) {
    if (run.checkpoint?.marked) this.marking = Promise.resolve();
  }

  private get result(): InvalidationResult {
    const before = this.run.checkpoint?.affected ?? 0;
    // A fade meets its keys again after a pause. Those that a delete has taken are gone.
    const affected =
      this.run.params.mode === "fade" ? Math.max(before, this.counts.total("faded")) : before + this.deleter.affected;
    return { db: this.scope.db, affected, ...this.counts.kept(), publishError: this.publishError };
  }

  async perform(): Promise<InvalidationResult> {
    const { run, scope } = this;
    const { maxKeys, secondPassSeconds } = run.params;
    if (!run.checkpoint) {
      if (maxKeys !== undefined) await this.checkCount(maxKeys);
      await run.save({ db: scope.db, affected: 0, marked: false });
    }
    // The first message keeps loads in flight from storing an old value behind our cursor.
    await publish(run.watch, scope.db, scope.pattern);
    try {
      await this.pass(0, secondPassSeconds === undefined ? 1 : 0.5);
      if (secondPassSeconds !== undefined) {
        run.report({ note: `Waiting ${secondPassSeconds} s before the second pass.` });
        await sleep(secondPassSeconds * 1000, undefined, { signal: run.signal });
        run.report({ note: null });
        await this.pass(0.5, 0.5);
      }
    } finally {
      this.publishError = await publish(run.watch, scope.db, scope.pattern);
      this.report();
      hurryCensus(run.watch);
    }
    return this.result;
  }

  private report(progress?: number): void {
    const { result } = this;
    const checkpoint = { db: result.db, affected: result.affected, marked: this.marking !== undefined };
    this.run.report({ result, checkpoint, ...(progress !== undefined && { progress }) });
  }

  private async checkCount(maxKeys: number): Promise<void> {
    const { run, guard } = this;
    const counts = new Counts();
    run.report({ note: "Counting the matches before changing any." });
    await sweep(run, this.scope, {
      purpose: "invalidation",
      duty: ACTION_DUTY[run.params.pace],
      onRestart: (lanes) => counts.forget(lanes),
      async onKeys(keys, pipe, lane) {
        const unseen = keys.filter(counts.newIn(lane));
        const { free, kept, strays } = await guard.judge(unseen, pipe);
        counts.add(lane, "matched", free.length + kept.length);
        if (counts.total("matched") <= maxKeys) return strays;
        throw new Problem(
          "refused",
          `More keys match than maxKeys, ${formatCount(maxKeys)}. Nothing was changed. Narrow the match, or raise the limit.`,
        );
      },
    });
    run.report({ note: null });
  }

  private async pass(progressBefore: number, share: number): Promise<void> {
    const { run, guard } = this;
    const counts = (this.counts = new Counts());
    await sweep(run, this.scope, {
      purpose: "invalidation",
      duty: ACTION_DUTY[run.params.pace],
      // PEXPIRE would otherwise make the keys look recently used.
      onConnect: run.params.mode === "fade" ? (pipe) => pipe.stopTouching() : undefined,
      onRestart: (lanes) => counts.forget(lanes),
      onProgress: (progress) => this.report(progressBefore + progress * share),
      onKeys: async (keys, pipe, lane) => {
        const verdicts = await guard.judge(keys, pipe);
        const isNew = counts.newIn(lane);
        for (const { key, rule } of verdicts.kept) if (isNew(key)) counts.keep(lane, key, rule);
        if (verdicts.free.length === 0) return verdicts.strays;
        run.signal.throwIfAborted();
        // The write follows its checks at once. The mark waits for the store, so it comes second.
        const strays = await this.change(verdicts, pipe, lane);
        await (this.marking ??= this.mark());
        return strays || verdicts.strays;
      },
    });
    this.deleter.settle();
  }

  private async change(verdicts: Verdicts, pipe: BulkPipe, lane: object): Promise<boolean> {
    const { mode, fadeSeconds = DEFAULT_FADE_SECONDS, expiring } = this.run.params;
    if (mode === "delete") return this.deleter.apply(verdicts, pipe);
    const fade = { windowMs: fadeSeconds * 1000, spread: expiring !== undefined };
    const { faded, strays } = await fadeKeys(fade, verdicts, pipe);
    this.counts.add(lane, "faded", faded.filter(this.counts.newIn(lane)).length);
    return strays;
  }

  private async mark(): Promise<void> {
    const { watch, params, id } = this.run;
    const event = { label: describeInvalidation(params), subject: this.scope.name, jobId: id };
    await watch.write((db) => recordEvent(db, watch.target.id, { kind: "invalidation", ...event }));
  }
}

function allProtected({ protections }: InvalidationResult): Problem {
  const reasons = protections.map(({ label, keys }) => `${label} (${plural(keys, "key")})`).join("; ");
  const hint = protections.some(({ id }) => id === NO_TTL_RULE.id)
    ? " If the keys with no TTL are cache, mark their namespace as cache or set includeNoTtl."
    : "";
  return new Problem("refused", `Nothing was changed, because every match is protected: ${reasons}.${hint}`);
}

async function invalidate(run: Run): Promise<InvalidationResult> {
  const { watch, checkpoint } = run;
  const params = { ...run.params, db: checkpoint?.db ?? run.params.db };
  const scope = await resolveScope(run, params);
  const result = scope
    ? await new Invalidation(run, scope, await Guard.for(watch, scope, params)).perform()
    : { db: params.db ?? watch.redis.url.db ?? 0, affected: checkpoint?.affected ?? 0, protected: 0, protections: [] };
  const empty = !scope || scope.empty;
  if (empty && !checkpoint?.marked) await assertKnown(run, run.params);
  if (result.affected === 0 && result.protected > 0 && !checkpoint?.marked) throw allProtected(result);
  await callWebhooks(run, {
    type: params.mode,
    db: result.db,
    namespace: params.namespace ?? null,
    pattern: empty ? null : maskKey(scope.pattern),
    affected: result.affected,
    fadeSeconds: params.mode === "fade" ? (params.fadeSeconds ?? DEFAULT_FADE_SECONDS) : undefined,
  });
  return result;
}

export const invalidationJob: JobKind<InvalidationParams, InvalidationResult, Checkpoint> = {
  kind: "invalidation",
  lane: "invalidation",
  // A small job need not wait for a large one.
  concurrency: 2,
  writes: true,
  // Stopping Cachescope may be how someone stops a mistake.
  afterRestart: "pause",
  describe: describeInvalidation,
  shown: shownRequest,
  run: invalidate,
};

/** One key takes no scan, so it waits behind none. */
export const deleteKeyJob: typeof invalidationJob = { ...invalidationJob, kind: "delete-key", lane: "delete-key" };

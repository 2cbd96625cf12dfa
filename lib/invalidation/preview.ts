import type { InvalidationParams, PreviewResult } from "@/lib/api/invalidation";
import type { JobKind, JobRun } from "@/lib/feature/job";
import { readCensus } from "@/lib/keyspace/stored";
import { Batch } from "@/lib/redis/bulk";
import { adviser } from "./advice";
import { addSample, Counts } from "./counts";
import { Guard } from "./guard";
import type { Scope } from "./keys";
import { describeKeys, ACTION_DUTY, shownRequest } from "./request";
import { resolveScope } from "./scope";
import { sweep } from "./sweep";

const SAMPLES = 8;
const NAMESPACES_LISTED = 10;
const REPORT_EVERY_MS = 100;

type Run = JobRun<InvalidationParams, PreviewResult, never>;

function nothingIn(db: number): PreviewResult {
  const counts = { matched: 0, protected: 0, bytes: 0, freedBytes: 0, noTtl: 0 };
  const lists = { samples: [], protections: [], namespaces: [] };
  return { exact: true, db, ...counts, ...lists, extraLoadsPerSec: null, recommended: "delete" };
}

/** A namespace's figures by the census, finished or not, to show until its keys have been looked at. */
async function reportRows({ watch, params, report }: Run): Promise<void> {
  if (params.version !== undefined || params.expiring) return;
  const all = (await readCensus(watch))?.namespaces ?? [];
  const rows = all.filter(({ name, db }) => name === params.namespace && db === (params.db ?? db));
  const [first] = rows;
  if (!first) return;
  const matched = rows.reduce((sum, { keys }) => sum + keys, 0);
  const bytes = first.bytes === null ? null : rows.reduce((sum, row) => sum + (row.bytes ?? 0), 0);
  report({ result: { ...nothingIn(first.db), exact: false, matched, bytes, freedBytes: bytes } });
}

async function count(run: Run, scope: Scope): Promise<PreviewResult> {
  const { watch, params } = run;
  const guard = await Guard.for(watch, scope, params);
  const advise = await adviser(run, scope, params);
  const counts = new Counts();
  const samples: string[] = [];
  const names = new Set<string>();
  let sized = true;
  let reportedAt = -Infinity;

  function result(progress: number): PreviewResult {
    const figure = (name: string): number => Math.round(counts.total(name) / progress);
    const kept = counts.kept(1 / progress);
    const namespaces = [...names].map((name) => ({ name, keys: figure(`in ${name}`) })).sort((a, b) => b.keys - a.keys);
    return {
      exact: false,
      db: scope.db,
      matched: figure("free") + kept.protected,
      ...kept,
      bytes: sized ? figure("freeBytes") + figure("keptBytes") : null,
      freedBytes: sized ? figure("freeBytes") : null,
      noTtl: figure("noTtl"),
      samples,
      namespaces: namespaces.slice(0, NAMESPACES_LISTED),
      ...advise(namespaces),
    };
  }

  await sweep(run, scope, {
    purpose: "preview",
    duty: ACTION_DUTY[params.pace],
    onRestart: (lanes) => counts.forget(lanes),
    onProgress(progress) {
      // With no match yet, the census's figure or none says more than a zero would.
      const anyMatch = counts.total("free") > 0 || counts.kept().protected > 0;
      if (progress === 0 || performance.now() - reportedAt < REPORT_EVERY_MS) return;
      if (anyMatch) reportedAt = performance.now();
      run.report({ progress, ...((anyMatch || params.namespace === undefined) && { result: result(progress) }) });
    },
    async onKeys(keys, pipe, lane) {
      const unseen = keys.filter(counts.newIn(lane));
      const { free, kept, noTtl, strays } = await guard.judge(unseen, pipe);
      sized &&= !pipe.node.capabilities.refusal("memory|usage");
      const matches = sized ? [...free, ...kept.map(({ key }) => key)] : [];
      const sizes = await pipe.send(new Batch().each(["MEMORY", "USAGE"], matches));
      sized &&= !pipe.node.capabilities.refusal("memory|usage");
      const sum = (part: unknown[]): number =>
        part.reduce<number>((bytes, size) => bytes + (typeof size === "number" ? size : 0), 0);
      counts.add(lane, "freeBytes", sum(sizes.slice(0, free.length)));
      counts.add(lane, "keptBytes", sum(sizes.slice(free.length)));
      counts.add(lane, "free", free.length);
      counts.add(lane, "noTtl", noTtl);
      for (const { key, rule } of kept) counts.keep(lane, key, rule);
      const byNamespace = new Map<string, number>();
      for (const key of free) {
        addSample(samples, key, SAMPLES);
        const name = scope.namespaceOf(key) ?? scope.name;
        byNamespace.set(name, (byNamespace.get(name) ?? 0) + 1);
      }
      for (const [name, amount] of byNamespace) {
        names.add(name);
        counts.add(lane, `in ${name}`, amount);
      }
      return strays;
    },
  });
  return { ...result(1), exact: true };
}

export const previewJob: JobKind<InvalidationParams, PreviewResult> = {
  kind: "preview",
  lane: "preview",
  concurrency: 3,
  afterRestart: "cancel",
  describe: (params) => `Preview ${describeKeys(params)}`,
  shown: shownRequest,
  async run(run) {
    const { watch, params } = run;
    await reportRows(run);
    const scope = await resolveScope(run, params);
    return scope ? count(run, scope) : nothingIn(params.db ?? watch.redis.url.db ?? 0);
  },
};

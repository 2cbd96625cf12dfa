import { execFile } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import type { InvalidationRequest } from "@/lib/api/invalidation";
import { formatCount, formatPercent } from "@/lib/format/numbers";
import { formatDuration } from "@/lib/format/time";
import { serveBin } from "@/tests/support/bin";
import { startCluster, startRedis, tempDir, type TestRedis } from "@/tests/support/redis";
import { median, percentile, timed, type Result } from "./harness";
import { loadKeyspace, reference, type Recipe } from "./keyspaces";
import { cpuMs, residentMb } from "./process-use";

const KEYS = Number(process.env.BENCH_KEYS ?? 1_000_000);
const ROUNDS = 3;
/** Half of the reference keyspace. */
const PATTERN = "shop:detail:*";
const matches: Recipe = (index) => reference(index).filter(([, key]) => String(key).startsWith("shop:detail:"));
const offers: Recipe = (index) => [["SET", `shop:offer:${index}`, "x", "EX", 3600]];

const DELETE_PATTERN = `
import sys, time
from django.conf import settings
settings.configure()
from django_redis.cache import RedisCache
cache = RedisCache(sys.argv[1], {"KEY_FUNCTION": lambda key, prefix, version: key})
started = time.perf_counter()
cache.delete_pattern(sys.argv[2])
print((time.perf_counter() - started) * 1000)`;

const run = promisify(execFile);
const ratio = (times: number): string => `${times.toFixed(2)}x`;
const cpuOf = (pids: (number | undefined)[]): number => pids.reduce<number>((sum, pid) => sum + cpuMs(pid), 0);

type Scope = Awaited<ReturnType<typeof serveBin>>;

/** Runs `work` on the built server, with no census in the background to share the machine. */
async function* withCachescope<T>(
  url: string,
  work: (scope: Scope) => AsyncGenerator<Result, T>,
): AsyncGenerator<Result, T> {
  const dir = tempDir();
  writeFileSync(join(dir, "settings.yaml"), JSON.stringify({ targets: [{ url, backgroundScans: false }] }));
  const scope = await serveBin(["--config", join(dir, "settings.yaml"), "--data-dir", dir]);
  try {
    await scope.watching();
    return yield* work(scope);
  } finally {
    await scope.stop();
    rmSync(dir, { recursive: true });
  }
}

async function invalidate(scope: Scope, request: InvalidationRequest, expected = KEYS / 2): Promise<void> {
  const { result, error } = await scope.run("T/invalidations", request);
  if (error || result.affected !== expected) throw new Error(error ?? `${result.affected} keys were deleted.`);
}

/** One delete at full pace: its time, and the CPU time of Cachescope and the servers together. */
async function flatOut(scope: Scope, servers: TestRedis[]): Promise<{ ms: number; cpu: number }> {
  const pids = [scope.child.pid, ...servers.map((server) => server.pid())];
  const before = cpuOf(pids);
  const ms = await timed(() => invalidate(scope, { pattern: PATTERN, pace: "full" }));
  return { ms, cpu: cpuOf(pids) - before };
}

async function* besidePeers(scope: Scope, redis: TestRedis): AsyncGenerator<Result, { ms: number; cpu: number }> {
  async function refilled<T>(work: Promise<T>): Promise<T> {
    const result = await work;
    if ((await redis.client.dbsize()) > KEYS / 2 + 10) throw new Error("Matching keys were left.");
    await loadKeyspace(redis.url, matches, KEYS);
    return result;
  }
  const cli = `redis-cli -p ${redis.port}`;
  const pipe = (flags = ""): Promise<number> =>
    timed(() => run("sh", ["-c", `${cli} --scan --pattern '${PATTERN}' ${flags} | xargs ${cli} unlink`]));

  const [ours, tuned]: [{ ms: number; cpu: number }[], number[]] = [[], []];
  const memory = [residentMb(scope.child.pid)];
  for (let round = 0; round < ROUNDS; round++) {
    ours.push(await refilled(flatOut(scope, [redis])));
    memory.push(residentMb(scope.child.pid));
    tuned.push(await refilled(pipe("--count 1000")));
  }
  const ms = median(ours.map((it) => it.ms));
  const python = process.env.TEST_PYTHON ?? "/usr/bin/python3";
  const peers: [string, number, number][] = [
    ["`redis-cli --scan \\| xargs redis-cli unlink`", await refilled(pipe()), 2.5],
    ["that pipe with `--count 1000`", median(tuned), 0.9],
    [
      "django-redis `delete_pattern`",
      Number((await refilled(run(python, ["-c", DELETE_PATTERN, redis.url, PATTERN]))).stdout),
      10,
    ],
  ];
  for (const [name, theirs, goal] of peers)
    yield {
      measure: `Delete ${formatCount(KEYS / 2)} of ${formatCount(KEYS)} keys at full pace, beside ${name}`,
      figure: `${formatDuration(ms)} against ${formatDuration(theirs)}: ${ratio(theirs / ms)}`,
      target: `${goal}x`,
      met: theirs / ms >= goal,
    };
  yield {
    measure: "Cachescope's memory before, and after each delete",
    figure: `${memory.map(Math.round).join(", ")} MB`,
  };
  return { ms, cpu: median(ours.map((it) => it.cpu)) };
}

/**
 * Another client's p99, from round trips a millisecond apart until `over`. It does not poll Cachescope meanwhile:
 * this thread would count the time of its own HTTP calls against the server.
 */
async function p99({ client }: TestRedis, over: (keys: number) => boolean): Promise<number> {
  const times: number[] = [];
  for (let keys = Infinity; !over(keys); await sleep(1))
    times.push(await timed(async () => void (keys = await client.dbsize())));
  return percentile(times, 0.99);
}

async function* atDefaultPace(scope: Scope, redis: TestRedis): AsyncGenerator<Result> {
  const estimateMs = await timed(async () => {
    const { id } = await scope.post("T/previews", { pattern: PATTERN });
    while (!(await scope.get(`/jobs/${id}`)).result?.matched) await sleep(10);
    await scope.request("POST", `/jobs/${id}/cancel`);
  });
  yield {
    measure: "A preview's first estimate",
    figure: formatDuration(estimateMs),
    target: "1 s",
    met: estimateMs <= 1000,
  };

  await redis.client.set("shop:version:list", 1);
  await loadKeyspace(redis.url, offers, 1000);
  const uncountedMs = await timed(() => invalidate(scope, { namespace: "shop:offer" }, 1000));
  await loadKeyspace(redis.url, offers, 1000);
  await scope.run("T/scans", { pace: "full" });
  const bumps: number[] = [];
  for (let version = 2; version <= 21; version++) {
    const started = performance.now();
    const job = scope.run("T/bumps", { namespace: "shop:list" });
    while (Number(await redis.client.get("shop:version:list")) < version) await sleep(1);
    bumps.push(performance.now() - started);
    await job;
  }
  // With an entry of the new version in the census, the check that follows a bump stops scanning.
  await redis.client.set("shop:v21:list:1", "x", "EX", 3600);
  await scope.run("T/scans", { pace: "full" });
  while ((await scope.get("T/versions")).versions[0].adoption !== "confirmed") await sleep(100);
  yield {
    measure: "Bump, request to effect",
    figure: `median ${formatDuration(median(bumps))}, slowest of ${bumps.length} ${formatDuration(Math.max(...bumps))}`,
    target: "under 50 ms",
    met: Math.max(...bumps) < 50,
  };

  const smallMs = await timed(() => invalidate(scope, { namespace: "shop:offer" }, 1000));
  yield {
    measure: "A namespace of 1,000 keys, at the default pace",
    figure: `${formatDuration(smallMs)}; before any census, ${formatDuration(uncountedMs)}`,
    target: "10 s",
    met: Math.max(smallMs, uncountedMs) <= 10_000,
  };

  const idleUntil = performance.now() + 5000;
  const idle = await p99(redis, () => performance.now() > idleUntil);
  const left = (await redis.client.dbsize()) - KEYS / 2;
  await redis.client.config("RESETSTAT");
  const [started, cpuBefore] = [performance.now(), cpuMs(redis.pid())];
  await scope.post("T/invalidations", { pattern: PATTERN });
  const busy = await p99(redis, (keys) => {
    if (performance.now() - started > KEYS / 5) throw new Error("The delete has not finished.");
    return keys <= left;
  });
  const ms = performance.now() - started;
  const share = (cpuMs(redis.pid()) - cpuBefore) / ms;
  yield {
    measure: "Share of the server's thread at the default pace",
    figure: `${formatPercent(share)} for ${formatDuration(ms)}`,
    target: "at most 25%",
    met: share <= 0.25,
  };
  yield {
    measure: "Another client's p99 meanwhile",
    figure: `${busy.toFixed(2)} ms, idle ${idle.toFixed(2)} ms`,
    target: "at most 1 ms over idle",
    met: busy - idle <= 1,
  };
  const latencies = await redis.client.info("latencystats");
  const [scanMs = NaN, unlinkMs = NaN] = ["scan", "unlink"].map(
    (command) => Number(new RegExp(`_${command}:.*?p99=([\\d.]+)`).exec(latencies)?.[1]) / 1000,
  );
  yield {
    measure: "How long one command held the server meanwhile, p99 by its own histogram",
    figure: `SCAN ${scanMs.toFixed(2)} ms, UNLINK ${unlinkMs.toFixed(2)} ms`,
    target: "under 1 ms",
    met: Math.max(scanMs, unlinkMs) < 1,
  };
}

export default async function* invalidation(): AsyncGenerator<Result> {
  const redis = await startRedis();
  let single: { ms: number; cpu: number };
  try {
    await loadKeyspace(redis.url, reference, KEYS);
    single = yield* withCachescope(redis.url, async function* (scope) {
      const cost = yield* besidePeers(scope, redis);
      yield* atDefaultPace(scope, redis);
      return cost;
    });
  } finally {
    await redis.stop();
  }

  const cluster = await startCluster();
  try {
    await loadKeyspace(cluster.url, reference, KEYS);
    yield* withCachescope(cluster.url, async function* (scope) {
      const { ms, cpu } = await flatOut(scope, cluster.nodes);
      yield {
        measure: "The same delete on three shards, beside one server",
        figure: `${formatDuration(ms)}: ${ratio(ms / single.ms)} the time, ${ratio(cpu / single.cpu)} the CPU of all processes`,
        target: "at most 1.3x",
        met: Math.max(ms / single.ms, cpu / single.cpu) <= 1.3,
      };
    });
  } finally {
    await cluster.stop();
  }
}

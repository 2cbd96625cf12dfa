import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import type { Keyspace } from "@/lib/api/keyspace";
import { formatBytes, formatCount, formatPercent } from "@/lib/format/numbers";
import { formatDuration } from "@/lib/format/time";
import { runBin, serveBin, spawnBin } from "@/tests/support/bin";
import { freePort, startCluster, startRedis, tempDir, type TestRedis } from "@/tests/support/redis";
import { median, percentile, timed, type Result } from "./harness";
import { loadKeyspace, mixed, reference, type Recipe } from "./keyspaces";
import { cpuPercentDuring } from "./process-use";

const KEYS = Number(process.env.BENCH_KEYS ?? 1_000_000);
const ROUNDS = 3;
/** The exporter must be told the namespaces, as Lua patterns. */
const SHAPES: [name: string, recipe: Recipe, groups: string][] = [
  ["Reference", reference, "^(shop:%a+):"],
  ["Mixed", mixed, "^(%a+):,^(app%-database%-app%-cache%-post)_"],
];

const run = promisify(execFile);
const ratio = (times: number): string => `${times.toFixed(2)}x`;

async function scan(url: string): Promise<Keyspace> {
  const { code, stdout, stderr } = await runBin(["scan", url, "--json", "--pace", "full"]);
  if (code !== 0) throw new Error(stderr);
  return JSON.parse(stdout) as Keyspace;
}

/** The median time of each, taking turns so that all meet the same noise. */
async function race(...entrants: (() => Promise<unknown>)[]): Promise<number[]> {
  const times = entrants.map((): number[] => []);
  for (let round = 0; round < ROUNDS; round++)
    for (const [index, entrant] of entrants.entries()) times[index]?.push(await timed(entrant));
  return times.map(median);
}

/** Yields the comparisons, and returns the exporter's time. That is one scrape, without its start-up. */
async function* besidePeers(redis: TestRedis, name: string, groups: string): AsyncGenerator<Result, number> {
  const address = `127.0.0.1:${await freePort()}`;
  const flags = [
    "-redis.addr",
    redis.url,
    "-web.listen-address",
    address,
    "-check-key-groups",
    groups,
    "-check-keys-batch-size",
    "1000",
  ];
  const exporter = spawn(process.env.REDIS_EXPORTER ?? "prometheus-redis-exporter", flags, { stdio: "ignore" });
  try {
    await once(exporter, "spawn");
    while (!(await fetch(`http://${address}/health`).catch(() => null))) await sleep(50);
    const scrape = async (): Promise<void> => {
      if (!(await (await fetch(`http://${address}/metrics`)).text()).includes("key_group_count"))
        throw new Error("The exporter found no key groups.");
    };
    const memkeys = (...more: string[]): Promise<unknown> =>
      run("redis-cli", ["-p", String(redis.port), "--memkeys", ...more]);
    const [ours = NaN, tuned = NaN, scraped = NaN] = await race(
      () => scan(redis.url),
      () => memkeys("--count", "1000"),
      scrape,
    );
    const plain = await timed(memkeys);
    const lead = Math.min(tuned, scraped) / ours;
    yield {
      measure: `${name}: \`scan --pace full\`, whole process`,
      figure: `${formatDuration(ours)}; \`--memkeys --count 1000\` ${formatDuration(tuned)}, exporter ${formatDuration(scraped)}: ${ratio(lead)}`,
      target: "2x the faster",
      met: lead >= 2,
    };
    yield {
      measure: `${name}: beside plain \`--memkeys\``,
      figure: `${formatDuration(plain)}: ${ratio(plain / ours)}`,
      target: "6x",
      met: plain / ours >= 6,
    };
    return scraped;
  } finally {
    exporter.kill();
  }
}

/** Another client's round trips, a millisecond apart. */
async function latencies({ client }: TestRedis, milliseconds: number): Promise<number[]> {
  const times: number[] = [];
  for (const end = performance.now() + milliseconds; performance.now() < end; await sleep(1))
    times.push(await timed(() => client.ping()));
  return times;
}

/** The share of a core that the server takes over the next three seconds. */
async function cpuShare(redis: TestRedis): Promise<number> {
  const [percent = NaN] = await cpuPercentDuring([redis.pid()], () => sleep(3000));
  return percent / 100;
}

async function* whileServing(redis: TestRedis, exporterMs: number): AsyncGenerator<Result> {
  const hitsBefore = await redis.stat("keyspace_hits");
  const truth = await scan(redis.url);
  const falseHits = (await redis.stat("keyspace_hits")) - hitsBefore;
  const allowed = truth.keys * 0.1 + 5000;
  yield {
    measure: "False `keyspace_hits`",
    figure: formatCount(falseHits),
    target: `at most ${formatCount(allowed)}`,
    met: falseHits <= allowed,
  };

  const idle = percentile(await latencies(redis, 3000), 0.99);
  const unwatched = await cpuShare(redis);
  const dataDir = tempDir();
  const scope = await serveBin([redis.url, "--data-dir", dataDir]);
  try {
    await scope.watching();
    const share = (await cpuShare(redis)) - unwatched;
    yield {
      measure: "Share of the server's thread at the default pace",
      figure: `${formatPercent(share)}, beyond the ${formatPercent(unwatched)} that it takes unwatched`,
      target: "at most 5%",
      met: share <= 0.05,
    };
    const added = percentile(await latencies(redis, 3000), 0.99) - idle;
    yield {
      measure: "Another client's p99 at the default pace",
      figure: `${formatDuration(added)} more than the idle ${formatDuration(idle)}`,
      target: "at most 1 ms over idle",
      met: added <= 1,
    };

    const large = truth.namespaces.filter(({ keys }) => keys >= KEYS / 10);
    const askedAt = Date.now();
    const isClose = ({ startedAt, namespaces }: Keyspace): boolean =>
      (startedAt ?? 0) >= askedAt &&
      large.every(
        ({ pattern, bytes }) =>
          Math.abs((namespaces.find((row) => row.pattern === pattern)?.bytes ?? 0) / (bytes ?? 1) - 1) <= 0.03,
      );
    const job = await scope.post("T/scans", { pace: "full" });
    while (!isClose(await scope.get("T/keyspace"))) await sleep(10);
    const closeMs = Date.now() - askedAt;
    yield {
      measure: "Every large namespace's memory within 3%, at full pace",
      figure: formatDuration(closeMs),
      target: `${formatDuration(exporterMs / 10)}, a tenth of the exporter's time`,
      met: closeMs <= exporterMs / 10,
    };
    await scope.ended(job.id);

    await scope.nextPolls();
    const from = Date.now();
    const reads = { hits: 0, all: 0 };
    const pages: number[] = [];
    for (let round = 0; round < ROUNDS; round++) {
      const { id } = await scope.post("T/scans", { pace: "full" });
      while (!(await scope.get(`/jobs/${id}`)).endedAt) {
        const found = await redis.client.mget(Array.from({ length: 50 }, (_, index) => `shop:detail:${index}`));
        reads.hits += found.filter(Boolean).length;
        reads.all += found.length;
        for (const path of ["T/overview", "T/keyspace"]) pages.push(await timed(() => scope.get(path)));
        await sleep(20);
      }
    }
    await scope.nextPolls();
    const error = Math.abs((await scope.get(`T/overview?from=${from - 1000}`)).hitRate - reads.hits / reads.all) * 100;
    yield {
      measure: "Error of the hit rate shown during full-pace scans",
      figure: `${error.toFixed(2)} points`,
      target: "0.5 points",
      met: error <= 0.5,
    };
    const slowest = Math.max(...pages);
    yield {
      measure: "Slowest API answer during full-pace scans",
      figure: `${formatDuration(slowest)}, of ${pages.length} requests`,
      target: "100 ms",
      met: slowest <= 100,
    };
  } finally {
    await scope.stop();
    rmSync(dataDir, { recursive: true });
  }
}

const tiny: Recipe = (index) => [["SET", `shop:${["detail", "user", "page"][index % 3]}:${index}`, 1]];

async function* atScale(): AsyncGenerator<Result> {
  const [redis, cluster] = await Promise.all([startRedis(), startCluster()]);
  try {
    for (const { url } of [redis, cluster]) await loadKeyspace(url, tiny, KEYS);
    const [single = NaN, sharded = NaN] = await race(
      () => scan(redis.url),
      () => scan(cluster.url),
    );
    yield {
      measure: "Three shards beside one server",
      figure: `${formatDuration(sharded)} against ${formatDuration(single)}: ${ratio(sharded / single)}`,
      target: "at most 1.3x",
      met: sharded / single <= 1.3,
    };

    await loadKeyspace(redis.url, (index) => tiny(KEYS + index), KEYS * 9);
    const report = join(redis.dir, "rss");
    const hook = `data:text/javascript,import{writeFileSync as w}from"node:fs";process.on("exit",()=>w("${report}",String(process.resourceUsage().maxRSS)))`;
    const tenfold = await timed(
      () =>
        spawnBin(["scan", redis.url, "--json", "--pace", "full"], { NODE_OPTIONS: `--import=${encodeURI(hook)}` })
          .exited,
    );
    const resident = Number(readFileSync(report, "utf8")) * 1024;
    yield {
      measure: "Ten times the keys",
      figure: `${formatDuration(tenfold)}: ${ratio(tenfold / single)}`,
      target: "at most 12x",
      met: tenfold / single <= 12,
    };
    yield {
      measure: "Resident memory at ten times the keys",
      figure: formatBytes(resident),
      target: "under 300 MB",
      met: resident < 300e6,
    };
  } finally {
    await Promise.all([redis.stop(), cluster.stop()]);
  }
}

export default async function* census(): AsyncGenerator<Result> {
  for (const [name, recipe, groups] of SHAPES) {
    const redis = await startRedis();
    try {
      await loadKeyspace(redis.url, recipe, KEYS);
      const exporterMs = yield* besidePeers(redis, name, groups);
      if (recipe === reference) yield* whileServing(redis, exporterMs);
    } finally {
      await redis.stop();
    }
  }
  yield* atScale();
}

import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { Batch } from "@/lib/redis/bulk";
import { serveBin } from "@/tests/support/bin";
import { startRedis, type TestRedis } from "@/tests/support/redis";
import { median, percentile, timed, type Result } from "./harness";
import { loadKeyspace } from "./keyspaces";

type Scope = Awaited<ReturnType<typeof serveBin>>;

const ZIPF_KEYS = 1_000_000;
const VALUE = "x".repeat(20);
const REPORTED = 2000;
const percent = (fraction: number): string => `${(fraction * 100).toFixed(1)}%`;

async function* onServer(
  config: string[],
  prepare: (redis: TestRedis) => Promise<unknown>,
  measure: (redis: TestRedis, scope: Scope) => AsyncGenerator<Result>,
): AsyncGenerator<Result> {
  const redis = await startRedis(config);
  await prepare(redis);
  const scope = await serveBin([redis.url, "--data-dir", `${redis.dir}/data`]);
  try {
    await scope.run("T/scans", { pace: "full" });
    yield* measure(redis, scope);
  } finally {
    await scope.stop();
    await redis.stop();
  }
}

async function sample(scope: Scope, seconds: number): Promise<void> {
  const { id } = await scope.post("T/traffic-samples", { seconds });
  // Asking about the job meanwhile would slow this process, which also makes the load.
  await sleep(seconds * 1000);
  const { error } = await scope.ended(id);
  if (error) throw new Error(error);
}

const NAMESPACES = [0, 0.2, 0.6, 0.95, 0.99].flatMap((hitRate, rank) =>
  [1, 100].map((loadMs) => ({
    name: `${["none", "few", "some", "most", "all"][rank]}:${loadMs > 1 ? "slow" : "fast"}`,
    hitRate,
    loadMs,
  })),
);

/** A cache-aside application, which knows the outcome of each of its reads. */
async function* accuracy({ client }: TestRedis, scope: Scope): AsyncGenerator<Result> {
  const truth = new Map(NAMESPACES.map(({ name }) => [name, { hits: 0, reads: 0 }]));
  let fresh = 1000;
  async function read({ name, hitRate, loadMs }: (typeof NAMESPACES)[number]): Promise<void> {
    const key = `${name}:${Math.random() < hitRate ? Math.floor(Math.random() * 1000) : fresh++}`;
    const counts = truth.get(name) ?? { hits: 0, reads: 0 };
    const found = (await client.get(key)) !== null;
    counts.reads++;
    if (found) counts.hits++;
    else await sleep(loadMs).then(() => client.set(key, VALUE, "EX", 600));
  }
  const timer = setInterval(() => [...NAMESPACES, ...NAMESPACES].forEach((it) => void read(it).catch(() => {})), 2);
  await sample(scope, 5).finally(() => clearInterval(timer));
  const { namespaces } = await scope.get("T/namespaces");
  const errors = [...truth].map(([name, { hits, reads }]) =>
    Math.abs((namespaces.find((row: { name: string }) => row.name === name)?.hitRate ?? Infinity) - hits / reads),
  );
  const worst = Math.max(...errors) * 100;
  yield {
    measure: "Inferred hit rate, 5 s sample, 0 to 99%, loads of 1 and 100 ms: worst of ten namespaces",
    figure: `${worst.toFixed(1)} points off`,
    target: "within 2 points",
    met: worst <= 2,
  };
}

/** GETs whose ranks follow Zipf's law, as batches ready to send. */
function zipfBatches(count: number, size: number): Buffer[] {
  const weights = new Float64Array(ZIPF_KEYS);
  let total = 0;
  for (let rank = 0; rank < ZIPF_KEYS; rank++) weights[rank] = total += 1 / (rank + 1);
  function key(): string {
    const point = Math.random() * total;
    let [low, high] = [0, ZIPF_KEYS - 1];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((weights[middle] ?? 0) < point) low = middle + 1;
      else high = middle;
    }
    return `item:${low}`;
  }
  return Array.from({ length: count }, () =>
    Buffer.from(new Batch().each(["GET"], Array.from({ length: size }, key)).text),
  );
}

interface Load {
  rateDuring(work: () => Promise<unknown>): Promise<number>;
  stop(): void;
}

/** Sixteen clients that each send `depth` GETs as soon as the last are answered. */
function saturate(port: number, depth: number): Load {
  const batches = zipfBatches(640_000 / depth, depth);
  const batchBytes = depth * `$${VALUE.length}\r\n${VALUE}\r\n`.length;
  let sent = 0;
  const sockets = Array.from({ length: 16 }, () => {
    const socket = connect(port, "127.0.0.1").setNoDelay();
    let received = 0;
    const send = (): unknown => socket.write(batches[sent++ % batches.length] ?? "");
    socket.on("data", (chunk) => (received += chunk.length) % batchBytes === 0 && send());
    send();
    return socket;
  });
  return {
    async rateDuring(work) {
      const before = sent;
      const ms = await timed(work);
      return ((sent - before) * depth * 1000) / ms;
    },
    stop: () => sockets.forEach((socket) => socket.destroy()),
  };
}

async function plainMonitor(port: number): Promise<void> {
  const socket = connect(port, "127.0.0.1").resume();
  socket.write("MONITOR\r\n");
  await sleep(2000);
  socket.destroy();
}

/** Five samples of 3 s, each beside the throughput just before and after it. */
async function* sampledLoad(redis: TestRedis, scope: Scope, load: Load, kind: string): AsyncGenerator<Result> {
  const rounds: { found: number; loss: number }[] = [];
  const usual = (): Promise<number> => load.rateDuring(() => sleep(2000));
  let before = await usual();
  for (let round = 0; round < 5; round++) {
    const rate = await load.rateDuring(() => sample(scope, 3));
    const { keys } = await scope.get("T/hot-keys");
    const found = keys.slice(0, 10).filter(({ key }: { key: string }) => /^item:\d$/.test(key)).length;
    const after = await usual();
    rounds.push({ found, loss: 1 - (2 * rate) / (before + after) });
    before = after;
  }
  const plain = 1 - (await load.rateDuring(() => plainMonitor(redis.port))) / before;
  const fewest = Math.min(...rounds.map(({ found }) => found));
  const loss = median(rounds.map((round) => round.loss));
  const version = (await scope.get("T/overview")).nodes[0].product;
  yield {
    measure: `True top 10 of a Zipf load over a million keys, ${kind}, allkeys-lru, ${version}: worst of five 3 s samples`,
    figure: `${fewest} found`,
    target: "9",
    met: fewest >= 9,
  };
  yield {
    measure: `Throughput lost during a sample, of ${Math.round(before / 1000)}k commands a second, ${kind}`,
    figure: `${percent(loss)} (plain MONITOR: ${percent(plain)})`,
    target: "under 10%",
    met: loss < 0.1,
  };
}

/** A whole minute with the switch on, beside the part of that minute in which no sample ran. */
async function recurringCost(scope: Scope, load: Load): Promise<Result> {
  const turn = (enabled: boolean): Promise<unknown> => scope.request("PUT", "T/recurring-sample", { enabled });
  const [started, rests] = [Date.now(), [] as number[]];
  const whole = await load.rateDuring(async () => {
    // The sample starts with the switch, so half of the rest goes on each side of it.
    rests.push(await load.rateDuring(() => sleep(27_000)));
    await turn(true);
    await sleep(6000);
    rests.push(await load.rateDuring(() => sleep(27_000)));
  });
  await turn(false);
  if ((await scope.get("T/traffic-samples")).latest.at < started) throw new Error("No recurring sample ran.");
  const [first = NaN, second = NaN] = rests;
  const loss = 1 - (2 * whole) / (first + second);
  return {
    measure: "Throughput lost to the recurring sample over a minute, unpipelined",
    figure: `${(loss * 100).toFixed(2)}% (the load itself drifted by ${percent(Math.abs(1 - first / second))})`,
    target: "under 1%",
    met: loss < 0.01,
  };
}

async function* saturated(redis: TestRedis, scope: Scope): AsyncGenerator<Result> {
  for (const depth of [32, 1]) {
    const load = saturate(redis.port, depth);
    try {
      yield* sampledLoad(redis, scope, load, depth > 1 ? "pipelined" : "unpipelined");
      if (depth === 1) yield await recurringCost(scope, load);
    } finally {
      load.stop();
    }
  }
}

async function* manyNamespaces({ client }: TestRedis, scope: Scope): AsyncGenerator<Result> {
  const names = Array.from({ length: REPORTED }, (_, index) => `service${index % 40}:kind${index}`);
  for (let second = 1; second <= 12; second++) {
    const fields = names.flatMap((name) =>
      ["hit", "miss", "load", "loadMs"].flatMap((it) => [`${it}:${name}`, second * 90]),
    );
    await Promise.all([client.hset("cachescope:counters", ...fields), sleep(1000)]);
  }
  const { namespaces } = await scope.get("T/namespaces");
  if (namespaces.length < REPORTED) throw new Error(`${namespaces.length} namespaces were listed.`);
  const p95 = await p95Of(scope, "T/namespaces");
  yield {
    measure: "The namespaces request with 2,000 reported, p95",
    figure: `${p95.toFixed(0)} ms`,
    target: "under 50 ms",
    met: p95 < 50,
  };
}

async function p95Of(scope: Pick<Scope, "get">, path: string): Promise<number> {
  const times: number[] = [];
  for (let request = 0; request < 21; request++) times.push(await timed(() => scope.get(path)));
  return percentile(times, 0.95);
}

export default async function* traffic(): AsyncGenerator<Result> {
  const warm = (index: number): string =>
    `${NAMESPACES[index % NAMESPACES.length]?.name}:${Math.floor(index / NAMESPACES.length)}`;
  yield* onServer(
    [],
    ({ url }) => loadKeyspace(url, (index) => [["SET", warm(index), VALUE]], NAMESPACES.length * 1000),
    accuracy,
  );
  yield* onServer(
    ["maxmemory 512mb", "maxmemory-policy allkeys-lru"],
    ({ url }) => loadKeyspace(url, (index) => [["SET", `item:${index}`, VALUE]], ZIPF_KEYS),
    saturated,
  );
  yield* onServer([], async () => {}, manyNamespaces);
}

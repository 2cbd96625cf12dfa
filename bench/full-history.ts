import { historySchema } from "@/lib/config/history";
import { saveSamples } from "@/lib/metrics/history-writer";
import { emptySample, withPeaks, type Sample } from "@/lib/metrics/sample";
import { SECONDS as TALLY_SECONDS } from "@/lib/slowlog/tallies";
import { accumulator } from "@/lib/store/accumulate";
import type { Db, Tables } from "@/lib/store/schema";
import { TRAFFIC_PEAKS, TRAFFIC_SUMS } from "@/lib/store/tables/traffic";
import { keptFor, ROLLUP_STEPS, startOf, STEPS, type Step } from "@/lib/store/tiers";

const history = historySchema.parse({});
const DAY = 86_400;
const COMMANDS = [
  "get",
  "set",
  "mget",
  "hgetall",
  "hset",
  "expire",
  "del",
  "zadd",
  "zrevrange",
  "lpush",
  "evalsha",
  "ping",
];
const CLIENTS = ["web", "worker", "scheduler"];

const about = (value: number): number => Math.round(value * (0.8 + 0.4 * Math.random()));

/** The start of every row that a step keeps at the default retention, oldest first. */
function times(step: number, keptAs = step as Step): number[] {
  const rows = Math.floor(keptFor(keptAs, history) / step / 1000);
  const last = startOf(Date.now(), step);
  return Array.from({ length: rows }, (_, row) => last - (rows - row) * step * 1000);
}

/** A busy server: 20,000 commands a second on 6 GB. */
function busy(t: number, step: number): Sample {
  const sums = {
    ms: 1000,
    commands: 20_000,
    hits: 15_000,
    misses: 1500,
    evicted: 200,
    expired: 900,
    netIn: 4e6,
    netOut: 3e7,
    ownCommands: 4,
    cpuUs: 3e5,
    pingUs: 200,
  };
  const levels = {
    usedMemory: 6e9,
    rss: 7e9,
    maxMemory: 8e9,
    dataset: 5e9,
    overhead: 1e9,
    clientBuffers: 2e7,
    fragmentation: 1e9,
    keys: 2e7,
    expiringKeys: 1.8e7,
    clients: 400,
    blockedClients: 5,
  };
  const scaled = (values: object, by: number): object =>
    Object.fromEntries(Object.entries<number>({ ...values }).map(([field, value]) => [field, about(value * by)]));
  const errors = { rejectedConnections: 0, oomErrors: 0, crossSlotErrors: 0 };
  const sample = withPeaks({
    ...emptySample(t),
    ...scaled(sums, step),
    ...scaled(levels, 1),
    ...errors,
    pings: step,
    fragmentationRatio: 1 + Math.random(),
  });
  return { ...sample, peakPingUs: (sample.pingUs ?? 0) / step };
}

/** A node's own history at full retention: its samples, and its commands and clients. */
export async function fillNode(db: Db, target: string): Promise<void> {
  for (const step of STEPS)
    await saveSamples(
      db,
      times(step).map((t) => ({ ...busy(t, step), target, step, node: "" })),
    );
  const saveTallies = accumulator("tallies", {});
  for (const step of STEPS) {
    const seconds = TALLY_SECONDS[step];
    const rows = (kind: string, entries: () => unknown[]): Tables["tallies"][] =>
      times(seconds, step).map((t) => ({ target, step, kind, t, body: JSON.stringify(entries()) }));
    await saveTallies(
      db,
      rows("commands", () => COMMANDS.map((name) => [name, about(5000 * seconds), about(1500 * seconds)])),
    );
    await saveTallies(
      db,
      rows("clientCommands", () => CLIENTS.map((name) => [name, about(6000 * seconds)])),
    );
  }
}

/** Namespaces that are read in every 10 s and change size with every census, at full retention. */
export async function fillNamespaces(db: Db, target: string, names: readonly string[]): Promise<void> {
  const zeros = Object.fromEntries([...TRAFFIC_SUMS, ...TRAFFIC_PEAKS].map((field) => [field, 0]));
  for (const step of [...ROLLUP_STEPS, DAY]) {
    const save = accumulator(step === DAY ? "trafficDays" : "traffic", {});
    for (const t of times(step, step === DAY ? 3600 : undefined)) {
      const counts = (): object => ({
        hit: about(900 * step),
        miss: about(90 * step),
        load: about(90 * step),
        loadMs: about(2000 * step),
        peakMisses: about(120),
        peakLoads: about(120),
      });
      const rows = ["", ...names].map((name) => ({
        ...zeros,
        ...counts(),
        ms: name ? 0 : step * 1000,
        target,
        step,
        t,
        sampled: 0,
        name,
        db: name ? 0 : -1,
      }));
      await save(db, rows as Tables["traffic"][]);
    }
  }
  const saveSizes = accumulator("namespaceSizes", {});
  for (const [step, censuses] of [
    [10, times(60, 10)],
    [3600, times(3600)],
  ] as const)
    for (const t of censuses)
      await saveSizes(
        db,
        names.map((name) => ({ target, step, t, db: 0, name, keys: about(1e6), bytes: about(3e8) })),
      );
}

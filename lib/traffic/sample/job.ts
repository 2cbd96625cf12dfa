import pLimit from "p-limit";
import type { Census } from "@/lib/api/keyspace";
import type { TrafficSample } from "@/lib/api/traffic";
import { messageOf, Problem } from "@/lib/errors/problem";
import type { JobKind } from "@/lib/feature/job";
import { stateOf, type Watch } from "@/lib/feature/services";
import type { Classifier } from "@/lib/keyspace/classifier";
import { censusNow, censusState } from "@/lib/keyspace/collector";
import { readCensus, readClassifier } from "@/lib/keyspace/stored";
import { publishHotKeys } from "../hot-keys/board";
import { isOurKey } from "../hot-keys/describe";
import { saveTicks } from "../rollups";
import { sampleNode } from "./node-sample";
import { sampleDocument, sampleState } from "./stored";
import { hotKeysOf, summarize, tickOf } from "./summary";

/** A keyspace this small takes a census no time, and may hold namespaces that the last one did not. */
const QUICK_CENSUS = { keys: 50_000, ms: 1500, duty: 0.25 };

const turnsOf = stateOf((_: Watch) => pLimit(1));

/** What the census knows of the keys, after a fresh one if keys have come or gone by the thousand. */
async function survey(watch: Watch, signal: AbortSignal): Promise<{ census: Census | null; classifier: Classifier }> {
  const databases = watch.redis.primaries.flatMap((node) => node.latest?.info.databases ?? []);
  const keys = databases.reduce((sum, database) => sum + database.keys, 0);
  const known = censusState(watch).latest?.keys ?? 0;
  if (watch.target.backgroundScans && keys <= QUICK_CENSUS.keys && Math.abs(keys - known) > known / 4) {
    const soon = AbortSignal.any([signal, AbortSignal.timeout(QUICK_CENSUS.ms)]);
    await censusNow(watch, { duty: QUICK_CENSUS.duty, signal: soon, fresh: true }).catch(() => undefined);
  }
  return { census: await readCensus(watch), classifier: await readClassifier(watch) };
}

async function sample(watch: Watch, ms: number, signal: AbortSignal): Promise<TrafficSample> {
  const { redis, target } = watch;
  await redis.refresh();
  await Promise.allSettled(redis.primaries.map((node) => node.info()));
  const { census, classifier } = await survey(watch, signal);
  const strings = census?.bigKeys.filter(({ key, type }) => (type ?? "string") === "string" && !isOurKey(key)) ?? [];
  const largestValue = Math.max(0, ...strings.map(({ bytes }) => bytes));
  const nodes = redis.nodes.filter((node) => node.role === "primary" || node.reachable);
  const settled = await Promise.allSettled(
    nodes.map((node) => sampleNode(node, { ms, signal, classifier, largestValue })),
  );
  signal.throwIfAborted();
  const seen = settled.flatMap((one) => (one.status === "fulfilled" ? one.value : []));
  const failures = settled.flatMap((one): unknown[] => (one.status === "rejected" ? [one.reason] : []));
  // Quiet replicas alone would pass for a quiet target.
  const isBlind = failures.length > 0 && !seen.some(({ node }) => node.role === "primary");
  const unexpected = failures.find((failure) => !(failure instanceof Problem));
  if (unexpected || isBlind || seen.length === 0)
    throw unexpected ?? failures[0] ?? new Problem("unavailable", `${target.name} has no node to sample.`);

  const notes = failures.map((failure) => `A node was left out: ${messageOf(failure)}`);
  const result = (sampleState(watch).latest = summarize(seen, classifier, notes));
  await watch.write(async (db) => {
    await sampleDocument.write(db, target.id, result);
    await saveTicks(db, target.id, [tickOf(result)], true);
  });
  await publishHotKeys(watch, "sample", hotKeysOf(seen, classifier), true);
  return result;
}

/** Samples every node at once, after any sample that is under way, and stores what it found. */
export function takeSample(watch: Watch, ms: number, signal: AbortSignal): Promise<TrafficSample> {
  return turnsOf(watch)(() => sample(watch, ms, signal));
}

type SampleResult = Pick<TrafficSample, "commands" | "coverage" | "notes">;

export const sampleJob: JobKind<{ seconds: number }, SampleResult> = {
  kind: "traffic-sample",
  lane: "sample",
  audited: true,
  afterRestart: "cancel",
  describe: ({ seconds }) => `Sample traffic for ${seconds} s`,
  async run({ watch, params, signal, report }) {
    const [started, ms] = [performance.now(), params.seconds * 1000];
    const timer = setInterval(() => report({ progress: Math.min(0.99, (performance.now() - started) / ms) }), 250);
    const { commands, coverage, notes } = await takeSample(watch, ms, signal).finally(() => clearInterval(timer));
    return { commands, coverage, notes };
  },
};

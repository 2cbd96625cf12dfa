import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, Problem } from "@/lib/errors/problem";
import { formatDuration } from "@/lib/format/time";
import type { Classifier } from "@/lib/keyspace/classifier";
import { comparable, sampleOf } from "@/lib/metrics/readings";
import type { Connection } from "@/lib/redis/connection";
import type { InfoReading, RedisNode } from "@/lib/redis/node";
import { checkGuard, runBurst } from "./burst";
import { Capture } from "./capture";
import { judge } from "./judge";
import { Observations } from "./observations";
import { OwnClients } from "./own-clients";
import { planBurst, FIRST_BURST_MS, type Load } from "./plan";
import { Prober } from "./prober";

/** The shortest time over which INFO gives a useful rate. */
const MEASURE_MS = 50;
/** INFO's own input rate takes this long to forget a load that has ended. */
const SETTLE_MS = 2000;

export interface NodeSample {
  node: RedisNode;
  observations: Observations;
  ms: number;
  /** How many commands the application sent for each that the bursts saw. */
  scale: number;
  notes: string[];
}

export interface SampleOrder {
  ms: number;
  signal: AbortSignal;
  classifier: Classifier;
  /** The largest string that the census found on the node's shard. */
  largestValue: number;
}

function loadBetween(before: InfoReading, now: InfoReading, largestValue = 0, roundTripMs = 0): Load {
  const { info } = now;
  const { ms, commands, netIn, cpuUs } = sampleOf(0, before, now);
  const perSecond = (count: number | null): number => (ms && count ? (count * 1000) / ms : 0);
  return {
    opsPerSec: ms ? perSecond(commands) : (info.number("instantaneous_ops_per_sec") ?? 0),
    inputBytesPerSec: Math.max(perSecond(netIn), (info.number("instantaneous_input_kbps") ?? 0) * 1024),
    cpu: perSecond(cpuUs) / 1e6,
    freeBytes: (info.number("maxmemory") || Infinity) - (info.number("used_memory") ?? 0),
    largestValue: Math.max(largestValue, info.number("client_recent_max_input_buffer") ?? 0),
    roundTripMs,
  };
}

const pause = (ms: number, signal: AbortSignal): Promise<void> => sleep(Math.max(0, ms), undefined, { signal });

/** Two readings that show a node's load. If that is too heavy for a burst, it gets a moment to pass. */
async function measure(node: RedisNode, signal: AbortSignal): Promise<[InfoReading, InfoReading]> {
  let before = await node.info();
  const patience = before.clock + SETTLE_MS;
  for (let ms = MEASURE_MS; ; ms = 4 * MEASURE_MS) {
    await pause(ms, signal);
    const now = await node.info();
    if (now.clock >= patience || !("refusal" in planBurst(loadBetween(before, now), FIRST_BURST_MS)))
      return [before, now];
    before = now;
  }
}

/** If a burst fails or has become unsafe, what the earlier ones saw still counts. */
async function runBursts(node: RedisNode, guard: Connection, prober: Prober, order: SampleOrder): Promise<NodeSample> {
  const { signal } = order;
  const observations = new Observations(order.classifier, node.role === "primary");
  const own = new OwnClients(node);
  const notes: string[] = [];
  let [before, now] = await measure(node, signal);
  const first = now;
  const deadline = first.clock + order.ms;
  let [watchedMs, longestMs, largestValue] = [0, FIRST_BURST_MS, order.largestValue];
  for (let bursts = 0; now.clock < deadline; bursts++) {
    try {
      const load = loadBetween(before, now, largestValue, prober.roundTripMs);
      const plan = planBurst(load, Math.min(longestMs, deadline - now.clock));
      if ("refusal" in plan) throw new Problem("refused", `${node.address} ${plan.refusal}.`);
      await own.refresh(now, bursts);
      const capture = new Capture(own.isOurs);
      const started = performance.now();
      await runBurst(node, guard, prober, capture, plan);
      const tookMs = performance.now() - started;
      watchedMs += tookMs;
      judge(capture.accesses, capture.refused);
      observations.add(capture.accesses, capture.commands);
      await observations.followMisses(prober);
      largestValue = Math.max(largestValue, capture.longestLine / 4);
      longestMs = capture.bytes > plan.maxBytes / 2 ? FIRST_BURST_MS : longestMs * 4;
      // Rests of one length could fall in step with the application's own rhythm.
      const restMs = Math.min(tookMs, plan.ms) * (1 / plan.duty - 1) * (0.75 + Math.random() / 2);
      await pause(Math.min(started + tookMs + restMs, deadline + 1) - performance.now(), signal);
      if (performance.now() - now.clock >= MEASURE_MS) before = now;
      now = await node.info();
    } catch (error) {
      if (bursts === 0 || !(error instanceof Problem)) throw error;
      notes.push(`The sample stopped early: ${messageOf(error)}`);
      break;
    }
  }
  await pause(observations.waitForMissesMs, signal);
  // What the bursts saw stands even if the node has gone since.
  await Promise.allSettled([observations.followMisses(prober), prober.probe(observations.top("commands"))]);

  if (prober.refusal) notes.push(`${prober.refusal.message} Without it a sample cannot tell hits from misses.`);
  else if (observations.judgedNone && prober.roundTripMs > FIRST_BURST_MS / 2)
    notes.push(
      `${node.address} is ${formatDuration(prober.roundTripMs)} away, too far to tell hits from misses within a safe burst.`,
    );
  const ms = Math.max(now.clock - first.clock, watchedMs);
  return { node, observations, ms, scale: scaleOf(first, now, observations.commands) ?? ms / watchedMs, notes };
}

/** Watches one node in bursts. */
export async function sampleNode(node: RedisNode, order: SampleOrder): Promise<NodeSample> {
  const guard = await node.connect({ purpose: "guard" });
  try {
    await checkGuard(guard, node);
    const prober = await Prober.open(node);
    return await runBursts(node, guard, prober, order).finally(() => prober.close());
  } finally {
    guard.close();
  }
}

/** Counting is better than timing here, since a busy server runs slower while it is watched. */
function scaleOf(first: InfoReading, last: InfoReading, seen: number): number | undefined {
  const sent = ({ info, own }: InfoReading): number => (info.number("total_commands_processed") ?? NaN) - own.commands;
  const scale = (sent(last) - sent(first)) / seen;
  return comparable(first, last) && Number.isFinite(scale) ? Math.max(1, scale) : undefined;
}

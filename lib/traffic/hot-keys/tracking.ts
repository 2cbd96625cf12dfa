import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import type { HotKey } from "@/lib/api/traffic";
import { Problem } from "@/lib/errors/problem";
import { stateOf, type Watch } from "@/lib/feature/services";
import { readClassifier } from "@/lib/keyspace/stored";
import { sampleOf } from "@/lib/metrics/readings";
import { isFault, RedisFault } from "@/lib/redis/fault";
import { fromBuffer, toBuffer, type ByteString } from "@/lib/redis/key-text";
import type { RedisNode } from "@/lib/redis/node";
import { asBytes, asFields, asList, type Reply } from "@/lib/redis/reply";
import { databasesOf, locate } from "../locate";
import { MAX_HOT_KEYS } from "./board";
import { hotKey, isOurKey } from "./describe";

// HOTKEYS, of Redis 8.6 and later. A server has one run, whose results the next START wipes.

const RUN_SECONDS = 2;
/** Ratios that nobody would pick by hand, by which we know a run that an earlier Cachescope left behind. */
const RATIO = { quiet: 3, busy: 19 };
const BUSY_OPS = 5000;
/** Past this many bytes a command, a key is sent whole and its size says how often. */
const WHOLE_VALUE_BYTES = 1024;

export interface Tracked {
  key: ByteString;
  cpuShare: number;
  netShare: number;
  bytesPerSec: number;
}

const turnsOf = stateOf((_: RedisNode) => pLimit(1));

function byKey(reply: Reply | undefined): Map<ByteString, number> {
  const list = asList(reply);
  return new Map(list.flatMap((key, at) => (at % 2 ? [] : [[fromBuffer(asBytes(key)), Number(list[at + 1])]])));
}

const fieldsOf = (reply: Reply): Map<string, Reply> => asFields(asList(reply)[0]);

/** A run's keys. Its figures for keys are of the sampled commands, and its totals of all. */
function parseRun(reply: Reply): Tracked[] {
  const fields = fieldsOf(reply);
  const number = (name: string): number => Number(fields.get(name)) || Infinity;
  const [cpu, net] = [byKey(fields.get("by-cpu-time-us")), byKey(fields.get("by-net-bytes"))];
  const ratio = number("sample-ratio");
  // Timing a command makes it slower, so the sampled ones can add up to more than their part of the total.
  const cpuTotal = Math.max(
    number("all-commands-all-slots-us") / ratio,
    [...cpu.values()].reduce((a, b) => a + b, 0),
  );
  return [...net].map(([key, bytes]) => ({
    key,
    cpuShare: (cpu.get(key) ?? Math.min(...cpu.values())) / cpuTotal,
    netShare: Math.min(1, (bytes * ratio) / number("net-bytes-all-commands-all-slots")),
    bytesPerSec: (bytes * ratio * 1000) / number("collection-duration-ms"),
  }));
}

/** The server counts no commands. A key that is merely large or slow leads in one share, and a hot one in both. */
export function rateOf({ cpuShare, netShare, bytesPerSec }: Tracked, nodeOps: number, bytes: number | null): number {
  // CPU time is noisy for cheap commands, and it takes at least this many to move the key's bytes.
  const ifSentWhole = bytes ? bytesPerSec / bytes : 0;
  const rate = Math.min(Math.max(cpuShare * nodeOps, ifSentWhole), netShare * nodeOps);
  return bytes && bytesPerSec / rate > WHOLE_VALUE_BYTES ? Math.min(rate, ifSentWhole) : rate;
}

/** Whether the node has the command as Redis defines it. Valkey has another of the same name. */
export async function offersTracking(node: RedisNode): Promise<boolean> {
  const { capabilities, latest } = node;
  if (!latest?.info.product?.startsWith("Redis ") || capabilities.refusal("hotkeys|start")) return false;
  if (capabilities.describe("hotkeys|get").allowed) return true;
  return node.call(["HOTKEYS", "GET"]).then(
    () => true,
    (error: unknown) => (isFault(error, "forbidden", "failed") ? false : Promise.reject(error)),
  );
}

async function run(watch: Watch, node: RedisNode, ops: number, signal: AbortSignal): Promise<HotKey[]> {
  const isOurs = (fields: Map<string, Reply>): boolean =>
    Object.values(RATIO).includes(Number(fields.get("sample-ratio")));
  const found = await node.call(["HOTKEYS", "GET"]);
  if (found !== null && (fieldsOf(found).get("tracking-active") || !isOurs(fieldsOf(found))))
    throw new Problem(
      "refused",
      `${node.address} holds a HOTKEYS run that someone else started, and a new one would wipe it; HOTKEYS RESET frees it.`,
    );
  const before = await node.info();
  const limits = [
    "COUNT",
    2 * MAX_HOT_KEYS,
    "DURATION",
    RUN_SECONDS,
    "SAMPLE",
    ops < BUSY_OPS ? RATIO.quiet : RATIO.busy,
  ];
  await node.call(["HOTKEYS", "START", "METRICS", 2, "CPU", "NET", ...limits]);
  // A little short of the run's own end, so that no other can have begun.
  await sleep(RUN_SECONDS * 1000 - 100, undefined, { signal });
  const { commands, ms } = sampleOf(0, before, await node.info());
  const reply = await node.call(["HOTKEYS", "GET"]);
  if (!isOurs(fieldsOf(reply))) throw new RedisFault("failed", `Someone else took over HOTKEYS on ${node.address}.`);
  await node.pipeline([
    ["HOTKEYS", "STOP"],
    ["HOTKEYS", "RESET"],
  ]);
  if (!commands || !ms) return [];

  const nodeOps = (commands * 1000) / ms;
  const tracked = parseRun(reply).filter(({ key }) => !isOurKey(key));
  const dbs = databasesOf(node);
  const places = await locate(
    node,
    dbs,
    tracked.map(({ key }) => toBuffer(key)),
  );
  const classifier = await readClassifier(watch);
  return tracked.map((entry, index) => {
    const [place, other] = places[index] ?? [];
    const { db = dbs.length === 1 ? (dbs[0] ?? null) : null, bytes = null } = other ? {} : { ...place };
    const opsPerSec = rateOf(entry, nodeOps, bytes);
    const figures = {
      node: node.address,
      opsPerSec,
      share: opsPerSec / nodeOps,
      bytes,
      bytesPerSec: entry.bytesPerSec,
    };
    return hotKey(classifier, "hotkeys", db, entry.key, figures);
  });
}

/** Runs HOTKEYS on one node for two seconds, after any run of ours that is under way. */
export function trackKeys(watch: Watch, node: RedisNode, ops: number, signal: AbortSignal): Promise<HotKey[]> {
  return turnsOf(node)(() => run(watch, node, ops, signal));
}

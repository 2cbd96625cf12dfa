import type { HotKey } from "@/lib/api/traffic";
import { messageOf, Problem } from "@/lib/errors/problem";
import type { JobKind } from "@/lib/feature/job";
import type { Watch } from "@/lib/feature/services";
import type { RedisNode } from "@/lib/redis/node";
import { defineDocument } from "@/lib/store/document";
import { afterPolls } from "../after-polls";
import { recentLoad } from "../node-load";
import { publishHotKeys } from "./board";
import { findByFrequency, keepsFrequencies } from "./lfu";
import { offersTracking, trackKeys } from "./tracking";

type Method = "hotkeys" | "lfu";

/** What a search would use, for the pages of any process. */
export const methodDocument = defineDocument<Method | null>("hot-key-method");
/** Why HOTKEYS is not running by itself on a busy node. */
export const pauseDocument = defineDocument<string | null>("hot-key-pause");

const TRACK_EVERY_MS = 10_000;
/** Below this, no key can be hot enough to matter, and an idle server is left alone. */
const TRACK_FROM_OPS = 500;
const ROOM_BYTES = 4 * 2 ** 20;
const LARGE_CACHE_BYTES = 2 ** 30;

const reachable = ({ redis }: Watch): RedisNode[] => redis.nodes.filter((node) => node.reachable);

const keepsLfu = ({ redis: { primaries } }: Watch): boolean =>
  primaries.length > 0 && primaries.every((node) => keepsFrequencies(node.latest?.info.text("maxmemory_policy")));

async function methodFor(watch: Watch): Promise<Method | null> {
  const [node] = reachable(watch);
  if (node && (await offersTracking(node))) return "hotkeys";
  return keepsLfu(watch) ? "lfu" : null;
}

/** A run takes about 1 MB of the server's memory. Unasked, it may displace that only from a cache a thousand times as large. */
function hasRoomForRun({ latest }: RedisNode): boolean {
  const limit = latest?.info.number("maxmemory") || Infinity;
  const evictsFreely = latest?.info.text("maxmemory_policy")?.startsWith("allkeys") ?? false;
  return (
    limit - (latest?.info.number("used_memory") ?? 0) >= ROOM_BYTES || (evictsFreely && limit >= LARGE_CACHE_BYTES)
  );
}

/** It fails only if no node could be tracked. */
async function trackNodes(watch: Watch, nodes: readonly RedisNode[], signal: AbortSignal): Promise<HotKey[]> {
  const runs = nodes.map((node) => trackKeys(watch, node, recentLoad(watch, node, 2).commands, signal));
  const settled = await Promise.allSettled(runs);
  if (settled.every(({ status }) => status === "rejected")) await Promise.all(runs);
  return settled.flatMap((run) => (run.status === "fulfilled" ? run.value : []));
}

/** Gives the reason if a node was left out. */
async function trackUnasked(watch: Watch, busy: readonly RedisNode[]): Promise<string | null> {
  const roomy = busy.filter(hasRoomForRun);
  try {
    if (roomy.length > 0)
      await publishHotKeys(watch, "hotkeys", await trackNodes(watch, roomy, watch.lifetime.signal), false);
  } catch (error) {
    if (error instanceof Problem) return messageOf(error);
    throw error;
  }
  const full = busy.find((node) => !roomy.includes(node));
  return full
    ? `HOTKEYS does not run by itself while ${full.address} is nearly full, since a run may evict about 1 MB of keys. Run it all the same, or sample traffic, which takes far less.`
    : null;
}

/** Tracks the keys of busy nodes that have HOTKEYS, for two seconds in every ten. */
export function collectTrackedKeys(watch: Watch): void {
  let stored: { method: Method | null; pause: string | null } | undefined;
  let startAt = 0;

  async function store(method: Method | null, pause: string | null): Promise<void> {
    if (method === stored?.method && pause === stored.pause) return;
    await watch.write(async (db) => {
      await methodDocument.write(db, watch.target.id, method);
      await pauseDocument.write(db, watch.target.id, pause);
    });
    stored = { method, pause };
  }

  async function tick(): Promise<void> {
    if (performance.now() < startAt || reachable(watch).length === 0) return;
    const busy = reachable(watch).filter((node) => recentLoad(watch, node, 1).commands >= TRACK_FROM_OPS);
    // A server that lacks the command is asked once, and again only while it is busy.
    const settled = stored !== undefined && stored.method !== "hotkeys" && busy.length === 0;
    const method = settled ? (keepsLfu(watch) ? "lfu" : null) : await methodFor(watch);
    if (method !== "hotkeys" || busy.length === 0) return store(method, null);
    startAt = performance.now() + TRACK_EVERY_MS;
    await store(method, stored?.pause ?? null);
    await store(method, await trackUnasked(watch, busy));
  }

  afterPolls(watch, "hot keys", () => 1000, tick);
}

export const searchJob: JobKind<Record<string, never>, { source: Method; keys: number }> = {
  kind: "hot-key-search",
  lane: "hot-keys",
  audited: true,
  afterRestart: "cancel",
  describe: () => "Find hot keys",
  async run({ watch, signal, report }) {
    await watch.redis.layout();
    const finish = async (source: Method, keys: HotKey[]): Promise<{ source: Method; keys: number }> => {
      await publishHotKeys(watch, source, keys, true);
      return { source, keys: keys.length };
    };
    if ((await methodFor(watch)) === "hotkeys") {
      const keys = await trackNodes(watch, reachable(watch), signal).catch((error: unknown) =>
        error instanceof Problem && keepsLfu(watch) ? undefined : Promise.reject(error),
      );
      if (keys) return finish("hotkeys", keys);
    }
    if (!keepsLfu(watch))
      throw new Problem(
        "refused",
        `${watch.target.name} has neither HOTKEYS nor an LFU eviction policy; a traffic sample finds hot keys on any server.`,
      );
    return finish("lfu", await findByFrequency(watch, signal, (progress) => report({ progress })));
  },
};

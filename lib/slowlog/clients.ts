import { isDeepStrictEqual } from "node:util";
import type { Range } from "@/lib/api/common";
import type { ClientGroup } from "@/lib/api/slowlog";
import { stateOf, type Watch } from "@/lib/feature/services";
import type { Source } from "@/lib/metrics/history";
import { liveMetrics } from "@/lib/metrics/live";
import { isFault } from "@/lib/redis/fault";
import { fromBuffer } from "@/lib/redis/key-text";
import type { RedisNode } from "@/lib/redis/node";
import { asBytes } from "@/lib/redis/reply";
import { defineDocument } from "@/lib/store/document";
import { HOUR_MS } from "@/lib/store/table";
import { fewGroups, listingRisk, parseClientList, splitGroup, type ClientList } from "./client-list";
import { readCounts, readPeakConnections, saveTally } from "./tallies";
import { addTo, type Tally } from "./tally";

/** The pause between lists grows with their length, so that they take a steady, tiny share of the server's time. */
const USUAL_PAUSE = { leastMs: 20_000, msPerClient: 30 };
const PAUSE_AFTER_A_JUMP = { leastMs: 2000, msPerClient: 3 };
const JUMP = 0.2;
/** Over months, pods and their addresses come and go by the thousand. */
const MAX_LISTED = 200;
/** Among the counts of commands, the entry for the time that they cover and the number of lists, each a mean over nodes. */
const COVERAGE = "";

interface Listing extends ClientList {
  clock: number;
  /** The time since the list before, in which its commands were sent. */
  ms: number;
  connected: number;
  problem: string | null;
}

const listings = stateOf((_: RedisNode): { last?: Listing } => ({}));
const problemDocument = defineDocument<string | null>("clients-problem");

function isDue(node: RedisNode): boolean {
  const { last } = listings(node);
  if (!node.reachable || !last) return node.reachable;
  const connected = node.latest?.info.number("connected_clients") ?? 0;
  const jumped = Math.abs(connected - last.connected) > Math.max(4, JUMP * last.connected);
  const { leastMs, msPerClient } = jumped ? PAUSE_AFTER_A_JUMP : USUAL_PAUSE;
  // A flood of connections is listed once without delay: the pause pays for the last list, not the next.
  return performance.now() - last.clock > Math.max(leastMs, msPerClient * last.connected);
}

async function list(node: RedisNode): Promise<Listing | undefined> {
  if (!node.latest) return undefined;
  const { info } = node.latest;
  const state = listings(node);
  const risk = listingRisk(info);
  let problem = risk && `${node.address} ${risk}.`;
  let text = "";
  try {
    if (!risk) text = fromBuffer(asBytes(await node.call(["CLIENT", "LIST"])));
  } catch (error) {
    if (!isFault(error)) throw error;
    problem = error.message;
  }
  return (state.last = {
    ...parseClientList(text, state.last?.problem === null ? state.last.commandsById : undefined),
    clock: performance.now(),
    ms: state.last ? performance.now() - state.last.clock : 0,
    connected: info.number("connected_clients") ?? 0,
    problem,
  });
}

/** One of the numbers of every group, summed over nodes. */
function summed(lists: readonly (Listing | undefined)[], index: number): Tally {
  const all: Tally = new Map();
  for (const listing of lists) for (const [group, numbers] of listing?.groups ?? []) addTo(all, group, numbers);
  const picked = [...fewGroups(all)].map(([group, numbers]): [string, number[]] => [group, [numbers[index] ?? 0]]);
  return new Map(picked.filter(([, [number]]) => number !== 0));
}

/** The latest list's clients on a node, the most connections first, without the store. */
export function currentClients(node: RedisNode): Omit<ClientGroup, "commandsPerSec">[] {
  return [...summed([listings(node).last], 0)]
    .map(([group, [connections = 0]]) => ({ ...splitGroup(group), connections }))
    .sort((a, b) => b.connections - a.connections);
}

/** The most connections first. */
export async function readClients(
  source: Source,
  range: Range,
): Promise<{ clients: ClientGroup[]; problem: string | null }> {
  const peaks = await readPeakConnections(source, range);
  const { tally, seconds: watched } = await readCounts(source, "clientCommands", range);
  const [ms = 0, lists = 1] = tally.get(COVERAGE) ?? [];
  tally.delete(COVERAGE);
  // Lists do not line up with a range, so up to one pause may be missing. Beyond that, the clients were idle.
  const seconds = Math.max(ms / 1000, watched - ms / 1000 / lists);
  const clients = [...new Set([...peaks.keys(), ...tally.keys()])].map((group) => ({
    ...splitGroup(group),
    connections: peaks.get(group) ?? 0,
    commandsPerSec: tally.size > 0 && seconds > 0 ? (tally.get(group)?.[0] ?? 0) / seconds : null,
  }));
  return {
    clients: clients.sort((a, b) => b.connections - a.connections).slice(0, MAX_LISTED),
    problem: (await problemDocument.read(source.services.db, source.target.id)) ?? null,
  };
}

export function collectClients(watch: Watch): void {
  const { redis, target } = watch;
  let saved: { connections: Tally; problem: string | null; at: number } | undefined;

  const wake = watch.lifetime.every("clients", HOUR_MS, async () => {
    const fresh = await Promise.all(redis.nodes.filter(isDue).map(list));
    if (fresh.length === 0) return;
    const lists = redis.nodes.filter((node) => node.reachable).map((node) => listings(node).last);
    const [connections, commands] = [summed(lists, 0), summed(fresh, 1)];
    const problem = lists.find((listing) => listing?.problem)?.problem ?? null;
    const at = Date.now();
    // A level that never changes is still stored now and then, or retention would take its only row.
    const changed = !isDeepStrictEqual(connections, saved?.connections) || at - (saved?.at ?? 0) > HOUR_MS;
    if (!changed && commands.size === 0 && problem === saved?.problem) return;
    const ms = Math.round(fresh.reduce((sum, listing) => sum + (listing?.ms ?? 0), 0) / fresh.length);
    const share = fresh.length / Math.max(fresh.length, lists.length);
    if (commands.size > 0) commands.set(COVERAGE, [ms * share, share]);
    await watch.write(async (db) => {
      if (changed) await saveTally(db, target.id, "connections", at, connections);
      if (commands.size > 0) await saveTally(db, target.id, "clientCommands", at - ms / 2, commands);
      if (problem !== saved?.problem) await problemDocument.write(db, target.id, problem);
    });
    saved = { connections, problem, at: changed || !saved ? at : saved.at };
  });
  liveMetrics(watch).events.on("poll", () => redis.nodes.some(isDue) && wake());
}

import { recordEvent } from "@/lib/activity/events";
import type { BumpRequest, BumpResult } from "@/lib/api/invalidation";
import { Problem } from "@/lib/errors/problem";
import type { JobKind, JobRun } from "@/lib/feature/job";
import type { Watch } from "@/lib/feature/services";
import { hurryCensus } from "@/lib/keyspace/collector";
import { readCensus } from "@/lib/keyspace/stored";
import { isFault, RedisFault } from "@/lib/redis/fault";
import { matchBytes } from "@/lib/redis/glob";
import { fromBuffer, keyBuffer, toBuffer } from "@/lib/redis/key-text";
import type { RedisNode } from "@/lib/redis/node";
import { asBytes, asList, asText } from "@/lib/redis/reply";
import { callWebhooks, publish } from "../announce";
import { patiently } from "../patience";
import { shownName } from "../request";
import { afterReading, ASSUMED_VERSION, openBook, unread, type VersionKey } from "./book";
import { entriesOf, versionsInRows, type Entries } from "./entries";
import { locateVersionKey, readVersionKey } from "./locate";

/** A look of a fixed size: all of a small database, and a fair sample of a large one. */
const GLANCE = { pages: 8, keys: 500 };
const MAX_CONFLICTS = 50;

/** Stored before the write. A run that finds one reads the key back, so that no retry bumps twice. */
type Plan = VersionKey & { from: number; to: number };
type Run = JobRun<BumpRequest, BumpResult, Plan>;

/** The highest version in the names on one node, which may be newer than the census. */
async function glance(node: RedisNode, db: number, entries: Entries): Promise<number> {
  let [cursor, highest] = ["0", 0];
  for (let page = 0; page < GLANCE.pages; page++) {
    const match = toBuffer(matchBytes(entries.match()));
    const [next, keys] = asList(await node.call(["SCAN", cursor, "MATCH", match, "COUNT", GLANCE.keys], db));
    for (const key of asList(keys)) highest = Math.max(highest, entries.versionOf(fromBuffer(asBytes(key))) ?? 0);
    cursor = asText(next);
    if (cursor === "0") break;
  }
  return highest;
}

async function highestSeen(watch: Watch, place: VersionKey): Promise<number> {
  const entries = entriesOf(watch, place);
  const nodes = watch.redis.primaries.filter((node) => !node.failure);
  const glances = nodes.map(async (node) =>
    entries
      ? glance(node, place.db, entries).catch((error: unknown) => (isFault(error) ? 0 : Promise.reject(error)))
      : 0,
  );
  const [census, ...glanced] = await Promise.all([readCensus(watch), ...glances]);
  // The watcher may not have taken this census in yet.
  const held = census?.versionKeys.find(({ db, key }) => db === place.db && key === place.key)?.value ?? 0;
  return Math.max(held, ...glanced, ...versionsInRows(census?.namespaces ?? [], place));
}

/** Compares and sets, with WATCH and MULTI. SET also takes away any TTL. */
async function raise(run: Run, place: VersionKey): Promise<Plan> {
  const { watch, signal } = run;
  const name = keyBuffer(place.key);
  const book = await openBook(watch);
  let plan = run.checkpoint;
  return patiently(run, async () => {
    const seen = plan ? 0 : await highestSeen(watch, place);
    const connection = await watch.redis.primaryFor(name).connect({ purpose: "bump", db: place.db });
    try {
      for (let conflicts = 0; conflicts < MAX_CONFLICTS; conflicts++) {
        await connection.call(["WATCH", name]);
        const from = (await readVersionKey(place.key, (command) => connection.call(command))) ?? ASSUMED_VERSION;
        if (plan && from >= plan.to) return plan;
        const highest = Math.max(from, seen, book.get(place)?.highest ?? 0);
        // A plan that was paused may have been overtaken by a bump whose key is lost since.
        const attempt = plan && highest <= plan.to ? plan : { ...place, from, to: highest + 1 };
        await run.save(attempt);
        signal.throwIfAborted();
        // On its own, since after a refused MULTI the SET would run unguarded.
        await connection.call(["MULTI"]);
        // From here, a lost connection leaves the outcome unknown.
        const earlier = plan;
        plan = attempt;
        const replies = await connection.pipeline([["SET", name, attempt.to], ["EXEC"]]);
        if (Array.isArray(replies[1])) return attempt;
        plan = earlier;
        const fault = replies.find((reply) => reply instanceof RedisFault);
        if (fault) throw fault;
      }
      throw new Problem("refused", `${place.key} keeps being changed by another client, so it was not bumped.`);
    } finally {
      connection.close();
    }
  }).catch((error: unknown) => {
    if (!plan || !isFault(error) || !error.transient) throw error;
    throw new Problem(
      "unavailable",
      `${error.message} ${place.key} may have been set to ${plan.to}; bump again to be sure.`,
    );
  });
}

const describe = ({ namespace, db, repair }: BumpRequest): string =>
  `${repair ? "Repair the version of" : "Bump"} ${shownName(namespace)}${db ? ` in database ${db}` : ""}`;

async function bump(run: Run): Promise<BumpResult> {
  const { id, watch, params } = run;
  const place = run.checkpoint ?? (await locateVersionKey(run, params));
  const { db, key, from, to } = await raise(run, place);
  const entries = entriesOf(watch, place);
  const pattern = entries?.match() ?? `${params.namespace}*`;
  const publishError = await publish(watch, db, pattern);

  const book = await openBook(watch);
  const adoption = entries ? "waiting" : null;
  const before = book.get(place) ?? unread(place);
  // Another bump may have overtaken this one.
  if (to >= (before.highest ?? 0))
    book.set({ ...afterReading(before, to, Date.now()), bumpedAt: Date.now(), bumpJob: id, adoption });
  await book.save();
  const event = { label: `${describe(params)} to ${to}`, subject: params.namespace, jobId: id };
  await callWebhooks(run, { type: "bump", db, namespace: params.namespace, pattern, from, to }, (store) =>
    recordEvent(store, watch.target.id, { kind: "bump", ...event }),
  );
  hurryCensus(watch);
  return { from, to, db, versionKey: key, adoption, publishError };
}

export const bumpJob: JobKind<BumpRequest, BumpResult, Plan> = {
  kind: "bump",
  lane: "bump",
  // One that waits for a census or a shard holds up no other.
  concurrency: 8,
  writes: true,
  afterRestart: "resume",
  describe,
  run: bump,
};

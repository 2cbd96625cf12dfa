import { Problem } from "@/lib/errors/problem";
import { stateOf, type Watch } from "@/lib/feature/services";
import { Walk } from "@/lib/keyspace/walk";
import { BulkPipe } from "@/lib/redis/bulk";
import { RedisFault } from "@/lib/redis/fault";
import { toBuffer, type ByteString } from "@/lib/redis/key-text";
import type { Keys, Survey } from "./keys";
import { patienceMs, patiently, type Run } from "./patience";

/** How often the keys are gone over, at most, while some are met on their way between shards. */
const MAX_WALKS = 4;
const STALL_MS = 2000;

export interface Visitor {
  purpose: string;
  duty: number;
  onConnect?(pipe: BulkPipe): Promise<unknown>;
  /** `lane` stands for one try at one node. Gives true if some keys' slots were elsewhere, so that they must come again. */
  onKeys(keys: ByteString[], pipe: BulkPipe, lane: object): Promise<boolean>;
  /** The keys of these lanes will come again in others. */
  onRestart?(lanes: readonly object[]): void;
  onProgress?(progress: number): void;
}

async function visitOne(run: Run, db: number, key: ByteString, visitor: Visitor): Promise<void> {
  await patiently(run, async () => {
    const pipe = await BulkPipe.open(run.watch.redis.primaryFor(toBuffer(key)), visitor.purpose);
    try {
      await pipe.select(db);
      await visitor.onConnect?.(pipe);
      if (await visitor.onKeys([key], pipe, pipe))
        throw new RedisFault("moved", "The key's slot is moving to another shard.");
    } catch (error) {
      visitor.onRestart?.([pipe]);
      throw error;
    } finally {
      pipe.close();
    }
  });
}

/** Tells why nothing is happening, while a walk waits for a node or for slots. Gives a function to call on any progress. */
function noteStalls({ watch, report }: Run): { advance(): void; stop(): void } {
  let noted = false;
  const timer = setInterval(() => {
    const failure = watch.redis.primaries.find((node) => node.failure)?.failure;
    report({ note: `Waiting for Redis: ${failure?.message ?? "a shard is busy, failing over or moving slots."}` });
    noted = true;
  }, STALL_MS);
  const advance = (): void => {
    if (noted) report({ note: null });
    noted = false;
    timer.refresh();
  };
  return { advance, stop: () => (advance(), clearInterval(timer)) };
}

/** The scans under way on a target. Those of one pace share its part of the server's thread. */
const scansOf = stateOf((_: Watch) => new Set<Visitor>());

async function scan(run: Run, { db, match, includes }: Keys, visitor: Visitor, survey?: Survey): Promise<void> {
  const stalls = noteStalls(run);
  const scans = scansOf(run.watch).add(visitor);
  try {
    for (let walks = 0; walks < MAX_WALKS; walks++) {
      const withStrays = new Set<object>();
      const walk: Walk = new Walk({
        ...visitor,
        target: run.watch.redis,
        dbs: [db],
        match,
        signal: run.signal,
        sharedBy: () => [...scans].filter(({ duty }) => duty === visitor.duty).length,
        patienceMs: patienceMs(run.watch),
        async onPage({ keys, pipe, lane }) {
          const meant = survey?.take(keys) ?? (includes ? keys.filter((key) => includes(key)) : keys);
          if (meant.length > 0 && (await visitor.onKeys(meant, pipe, lane))) withStrays.add(lane);
          stalls.advance();
          visitor.onProgress?.(walk.progress);
        },
      });
      if (!(await walk.run()).settled) break;
      if (!walk.lanes.some((lane) => withStrays.has(lane))) return;
      visitor.onRestart?.(walk.lanes);
    }
  } finally {
    stalls.stop();
    scans.delete(visitor);
  }
  throw new Problem(
    "unavailable",
    "Slots are still moving between shards, so some keys may have been missed. Run this again once they have settled.",
  );
}

/** Visits the keys on every primary. It returns only if all were covered. */
export async function sweep(run: Run, keys: Keys, visitor: Visitor): Promise<void> {
  if (keys.only !== null) return visitOne(run, keys.db, keys.only, visitor);
  const survey = keys.survey?.();
  await scan(run, keys, visitor, survey);
  const more = survey?.finish();
  if (!more) return;
  await scan(run, more.rest, { ...visitor, onProgress: (part) => visitor.onProgress?.(1 - more.share * (1 - part)) });
}

/** Whether any of the keys exists. It stops at the first. */
export async function holdsAny(run: Run, keys: Keys, duty: number): Promise<boolean> {
  if (keys.only !== null) {
    const key = toBuffer(keys.only);
    return (await patiently(run, () => run.watch.redis.call(keys.db, key, ["PTTL", key]))) !== -2;
  }
  const found = new Error("found");
  return sweep(run, keys, { purpose: "look", duty, onKeys: () => Promise.reject(found) }).then(
    () => false,
    (error: unknown) => error === found || Promise.reject(error),
  );
}

import type { Version } from "@/lib/api/invalidation";
import type { Census } from "@/lib/api/keyspace";
import type { Watch } from "@/lib/feature/services";
import { censusState } from "@/lib/keyspace/collector";
import { isFault, RedisFault } from "@/lib/redis/fault";
import { keyBuffer } from "@/lib/redis/key-text";
import type { RedisNode } from "@/lib/redis/node";
import { asText } from "@/lib/redis/reply";
import { afterReading, openBook, parseVersion, unread, type VersionKey } from "./book";
import { declaredKeys } from "./entries";

const MAX_VERSION_KEYS = 5000;
const MAX_KEY_LENGTH = 1024;
/** Keys are read this often, or less where there are so many that it would take more than `READS_PER_SECOND`. */
const READ_EVERY_MS = 2000;
const READS_PER_SECOND = 500;
const READS_PER_BATCH = 200;
/** A new census is noticed this soon. */
const TICK_MS = 500;

/** With no entries under it, only an integer with no TTL passes for a version key. Neither probe touches the key. */
async function looksLikeVersion({ redis }: Watch, { db, key, value }: Census["versionKeys"][number]): Promise<boolean> {
  const name = keyBuffer(key);
  try {
    if ((await redis.call(db, name, ["PTTL", name])) !== -1) return false;
    return value !== null || asText(await redis.call(db, name, ["OBJECT", "ENCODING", name])) === "int";
  } catch (error) {
    if (isFault(error)) return false;
    throw error;
  }
}

/** Starts watching the version keys that a census saw or the settings declare. */
async function adopt(watch: Watch, census: Census): Promise<void> {
  const book = await openBook(watch);
  const add = (place: VersionKey, value: number | null): void => {
    if (book.get(place) || place.key.length > MAX_KEY_LENGTH || book.size >= MAX_VERSION_KEYS) return;
    book.set(afterReading(unread(place), value, Date.now()));
  };
  const governing = new Set(census.namespaces.map(({ db, versionKey }) => `${db} ${versionKey}`));
  for (const seen of census.versionKeys) {
    if (book.get(seen)) continue;
    const declared = declaredKeys(watch, seen.db).some(({ key }) => key === seen.key);
    if (declared || governing.has(`${seen.db} ${seen.key}`) || (await looksLikeVersion(watch, seen)))
      add(seen, seen.value);
  }
  for (const { db, name, versionKey, declared } of census.namespaces)
    if (declared && versionKey !== null) add({ db, key: versionKey, namespace: name }, null);
}

/** Undefined while the key's slot has no primary. */
function primaryOf({ redis }: Watch, key: string): RedisNode | undefined {
  try {
    return redis.primaryFor(keyBuffer(key));
  } catch {
    return undefined;
  }
}

async function read(watch: Watch, versions: Version[]): Promise<void> {
  const book = await openBook(watch);
  for (const [db, inDb] of Map.groupBy(versions, (version) => version.db))
    for (const [node, onNode] of Map.groupBy(inDb, ({ key }) => primaryOf(watch, key)))
      for (let from = 0; node?.reachable && from < onNode.length; from += READS_PER_BATCH) {
        const batch = onNode.slice(from, from + READS_PER_BATCH);
        const commands = batch.map(({ key }) => ["GET", keyBuffer(key)] as const);
        const replies = await node.pipeline(commands, db).catch(() => []);
        replies.forEach((reply, index) => {
          const version = batch[index];
          // After a bump in the meantime, this reading is out of date.
          if (!version || book.get(version) !== version) return;
          if (reply instanceof RedisFault) {
            if (reply.kind === "failed") book.set(afterReading(version, undefined, Date.now()));
          } else book.set(afterReading(version, reply === null ? null : parseVersion(asText(reply)), Date.now()));
        });
      }
}

/** Keeps each version key's value and the highest that it ever held, which a bump must pass even if the key is lost. */
export function watchVersions(watch: Watch): void {
  let adopted: Census | undefined;
  let readAt = 0;
  watch.lifetime.every("versions", TICK_MS, async () => {
    const book = await openBook(watch);
    const { latest } = censusState(watch);
    if (latest && latest !== adopted) await adopt(watch, (adopted = latest));
    else if (performance.now() < readAt) return;
    readAt = performance.now() + Math.max(READ_EVERY_MS, (book.size / READS_PER_SECOND) * 1000);
    await read(watch, book.all);
    await book.save();
  });
}

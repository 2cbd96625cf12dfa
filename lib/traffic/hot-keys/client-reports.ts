import { z } from "zod";
import type { HotKey } from "@/lib/api/traffic";
import type { Watch } from "@/lib/feature/services";
import { readClassifier } from "@/lib/keyspace/stored";
import { isFault } from "@/lib/redis/fault";
import { toBuffer, utf8Bytes } from "@/lib/redis/key-text";
import { asFields, asList, asText, type Reply } from "@/lib/redis/reply";
import { afterPolls } from "../after-polls";
import { databasesOf, holderOf, locate, writeMark } from "../locate";
import { recentLoad } from "../node-load";
import { boardState, MAX_HOT_KEYS, publishHotKeys } from "./board";
import { hotKey } from "./describe";

const STREAM = Buffer.from("cachescope:top-keys");
const READ_EVERY_MS = 4000;
/** A process that has said nothing for this long has no hot key. */
const STALE_MS = 6000;
const MAX_ENTRIES = 1000;

const keysSchema = z.array(z.tuple([z.string().max(4096), z.number().positive()])).max(100);

function parseKeys(json: string): [key: string, reads: number][] {
  try {
    return keysSchema.parse(JSON.parse(json));
  } catch {
    // One faulty reporter must not hide what the others say.
    return [];
  }
}

/** Each key's reads a second, summed over the newest entry of each process, hottest first. */
function ratesIn(entries: Reply): [key: string, perSecond: number][] {
  const newest = new Map(
    asList(entries).map((entry) => {
      const fields = asFields(asList(entry)[1]);
      return [asText(fields.get("source")), fields];
    }),
  );
  const rates = new Map<string, number>();
  for (const fields of newest.values()) {
    const ms = Number(asText(fields.get("ms")));
    for (const [key, reads] of ms >= 1 ? parseKeys(asText(fields.get("keys"))) : [])
      rates.set(key, (rates.get(key) ?? 0) + (reads * 1000) / ms);
  }
  return [...rates].sort((a, b) => b[1] - a[1]).slice(0, MAX_HOT_KEYS);
}

async function describe(watch: Watch, db: number, rates: [string, number][]): Promise<HotKey[]> {
  if (rates.length === 0) return [];
  const classifier = await readClassifier(watch);
  const found = rates.map(async ([text, opsPerSec]) => {
    const key = utf8Bytes(text);
    const node = holderOf(watch.redis, toBuffer(key));
    const [[place] = []] = await locate(node, [db], [toBuffer(key)]);
    const bytes = place?.bytes ?? null;
    // A client may read many keys with one command.
    const { commands, reads } = recentLoad(watch, node, 3);
    const share = opsPerSec / Math.max(commands, reads, opsPerSec);
    const bytesPerSec = bytes === null ? null : bytes * opsPerSec;
    return hotKey(classifier, "clients", db, key, { node: node.address, opsPerSec, share, bytes, bytesPerSec });
  });
  return Promise.all(found);
}

/** Reads the top keys that clients report. */
export function collectClientReports(watch: Watch): void {
  let lastMark: string | null = null;

  async function read(): Promise<HotKey[]> {
    const node = holderOf(watch.redis, STREAM);
    const [before, mark] = [lastMark, writeMark(node)];
    lastMark = mark;
    if (mark !== null && mark === before) return [];
    const serverNow = (node.latest?.info.number("server_time_usec") ?? Date.now() * 1000) / 1000;
    const [places = []] = await locate(node, databasesOf(node, watch.redis.url.db), [STREAM]);
    const keys: HotKey[] = [];
    for (const { db, bytes } of places) {
      const entries = await node.call(
        ["XRANGE", STREAM, Math.floor(serverNow - STALE_MS), "+", "COUNT", MAX_ENTRIES],
        db,
      );
      // An empty reply is counted as a miss, but the server found the stream.
      if (bytes !== null && asList(entries).length === 0) node.gate.count("xrange", 0, 1, -1);
      keys.push(...(await describe(watch, db, ratesIn(entries))));
    }
    return keys;
  }

  afterPolls(
    watch,
    "top keys",
    () => READ_EVERY_MS,
    async () => {
      const keys = await read().catch((error: unknown) => (isFault(error) ? [] : Promise.reject(error)));
      if (keys.length > 0 || boardState(watch).board.clients?.keys.length)
        await publishHotKeys(watch, "clients", keys, false);
    },
  );
}

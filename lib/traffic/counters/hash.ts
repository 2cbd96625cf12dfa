import { counterSchema, MAX_NAME_LENGTH, type Counter } from "@/lib/api/traffic";
import { formatCount } from "@/lib/format/numbers";
import { isFault } from "@/lib/redis/fault";
import type { Info } from "@/lib/redis/info";
import { fromBuffer, keyText, type ByteString } from "@/lib/redis/key-text";
import type { RedisNode } from "@/lib/redis/node";
import { asBytes, asList, asText } from "@/lib/redis/reply";
import type { RedisTarget } from "@/lib/redis/target";
import { databasesOf, holderOf, locate, writeMark } from "../locate";
import { LONGEST_GAP_MS, type Ledger } from "./ledger";

const HASH = Buffer.from("cachescope:counters");
const PAGE_FIELDS = 1000;
const MAX_FIELDS = 120_000;
const COUNTERS = new Set<string>(counterSchema.options);

interface Snapshot {
  values: Map<ByteString, number>;
  /** It stopped at `MAX_FIELDS`, so a field that it lacks may exist all the same. */
  partial: boolean;
}

const EMPTY: Snapshot = { values: new Map(), partial: false };

function parseField(field: ByteString): { counter: Counter; name: string } | null {
  const colon = field.indexOf(":");
  const counter = field.slice(0, colon);
  if (colon < 0 || colon === field.length - 1 || !COUNTERS.has(counter)) return null;
  return { counter: counter as Counter, name: keyText(field.slice(colon + 1, colon + 1 + MAX_NAME_LENGTH)) };
}

/** How much a counter rose. One that is new, or that fell and so was reset, counts from zero. */
function riseOf(before: number | undefined, now: number): number {
  return before === undefined || now < before ? now : now - before;
}

/** Whether a server has only just started and loaded nothing, so that all it holds was counted since. */
function startedEmpty(info: Info): boolean {
  return (
    (info.number("uptime_in_seconds") ?? Infinity) * 1000 < LONGEST_GAP_MS &&
    info.number("rdb_last_load_keys_loaded") === 0 &&
    info.number("aof_enabled") === 0 &&
    info.number("second_repl_offset") === null &&
    info.role === "primary"
  );
}

/** Reads the counter hash of every database, and tells the ledger what has been added to it. */
export class HashReader {
  problems: string[] = [];
  fields = 0;
  private last: { hashes: Map<number, Snapshot>; server: string; mark: string | null; clock: number } | undefined;

  constructor(
    private readonly redis: RedisTarget,
    private readonly ledger: Ledger,
  ) {}

  get started(): boolean {
    return this.last !== undefined;
  }

  /** Gives whether the server could answer. It sends nothing to one that has had no write since the last call. */
  async read(): Promise<boolean> {
    const { last, redis } = this;
    const node = holderOf(redis, HASH);
    const info = node.latest?.info;
    if (!info || info.number("loading")) return false;
    const [mark, clock] = [writeMark(node), performance.now()];
    if (last && mark !== null && mark === last.mark) {
      last.clock = clock;
      return true;
    }

    const problems: string[] = [];
    const hashes = new Map<number, Snapshot>();
    const dbs = new Set([...databasesOf(node, redis.url.db), ...(last?.hashes.keys() ?? [])]);
    const [places = []] = await locate(node, [...dbs], [HASH]);
    for (const { db } of places) {
      const snapshot = await this.scan(node, db).catch((error: unknown) => {
        if (!isFault(error, "failed", "forbidden", "forbidden-key")) throw error;
        problems.push(`The counters in ${HASH.toString()} cannot be read: ${error.message}`);
        return { ...EMPTY, partial: true };
      });
      if (snapshot.partial && snapshot.values.size > 0)
        problems.push(`${HASH.toString()} has over ${formatCount(MAX_FIELDS)} fields, and the rest are not read.`);
      hashes.set(db, snapshot);
    }

    // Another server may hold an older copy of the hash, whose lower values would pass for a reset.
    const server = info.text("run_id") ?? node.address;
    const continues = last?.server === server && clock - last.clock < LONGEST_GAP_MS;
    const restarted = last !== undefined && last.server !== server && startedEmpty(info);
    for (const [db, snapshot] of hashes)
      this.count(db, continues ? (last.hashes.get(db) ?? EMPTY) : restarted ? EMPTY : undefined, snapshot);
    this.last = { hashes, server, mark: problems.length > 0 ? null : mark, clock };
    this.problems = [...new Set(problems)];
    this.fields = [...hashes.values()].reduce((sum, { values }) => sum + values.size, 0);
    return true;
  }

  private async scan(node: RedisNode, db: number): Promise<Snapshot> {
    const values = new Map<ByteString, number>();
    for (let cursor = "0", seen = 0; seen < MAX_FIELDS;) {
      const command = ["HSCAN", HASH, cursor, "COUNT", PAGE_FIELDS] as const;
      const [next, page] = asList(
        await (node.role === "primary" ? this.redis.call(db, HASH, command) : node.call(command, db)),
      );
      const pairs = asList(page);
      for (let index = 0; index + 1 < pairs.length; index += 2, seen++) {
        const value = Number(asText(pairs[index + 1]));
        if (value >= 0 && value <= Number.MAX_SAFE_INTEGER) values.set(fromBuffer(asBytes(pairs[index])), value);
      }
      cursor = asText(next);
      if (cursor === "0") return { values, partial: false };
    }
    return { values, partial: true };
  }

  /** With no `before`, the values are a baseline. */
  private count(db: number, before: Snapshot | undefined, now: Snapshot): void {
    for (const [field, value] of now.values) {
      const earlier = before?.values.get(field);
      const parsed = earlier === value ? null : parseField(field);
      if (!parsed) continue;
      const known = before && (earlier !== undefined || !before.partial);
      this.ledger.count(db, parsed.name, "hash", parsed.counter, known ? riseOf(earlier, value) : 0);
    }
  }
}

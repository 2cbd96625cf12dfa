import { BulkPipe } from "@/lib/redis/bulk";
import { isFault, RedisFault } from "@/lib/redis/fault";
import { matchBytes } from "@/lib/redis/glob";
import type { ByteString } from "@/lib/redis/key-text";
import type { RedisNode } from "@/lib/redis/node";
import { Pacer } from "./pacer";

/** One reply to SCAN. A key may come twice, and may be gone already. */
export interface Page {
  keys: ByteString[];
  db: number;
  /** The connection that scanned, in `db`. What is sent on it counts toward the pace. */
  pipe: BulkPipe;
  /** One database on one node. If the node is scanned again, that is another lane. */
  lane: Lane;
}

export interface PassOptions {
  /** Names the connections. */
  purpose: string;
  /** By default, every database that holds keys. */
  dbs?: readonly number[];
  /** A pattern, as users write them. */
  match?: string;
  /** The share of each server's thread to take, or 1 to go flat out. */
  duty: number;
  /** How many scans divide `duty` among them at the moment, this one included. */
  sharedBy?(): number;
  /** Flat out, how many keys may wait for `onPage` to finish while the scan goes on. Long names count as several. */
  keysInHand?: number;
  signal?: AbortSignal;
  /** Runs on each new connection, before its first SCAN. */
  onConnect?(pipe: BulkPipe): Promise<unknown>;
  /** Gets empty pages too. Flat out, calls overlap. Throwing a transient fault has the node scanned again. */
  onPage(page: Page): Promise<void> | void;
  /** If given, a database that cannot be selected is skipped. Otherwise that ends the walk. */
  onRefusedDb?(db: number, fault: RedisFault): void;
}

/** The scan of one database on one node. */
export class Lane {
  cursor = "0";
  finished = false;
  /** About how many keys the server has looked at, matching or not. */
  looked = 0;

  constructor(
    readonly node: RedisNode,
    readonly db: number,
    /** How many keys INFO reported at the start, if it did. */
    readonly expected: number | null,
  ) {}
}

export function progressOf(lanes: Lane[]): number {
  let [done, total] = [0, 0];
  for (const { finished, looked, expected } of lanes) {
    const size = Math.max(1, expected ?? looked * 2);
    total += size;
    done += finished ? size : Math.min(looked, size * 0.99);
  }
  return total === 0 ? 0 : done / total;
}

const KEYS_IN_HAND = 3000;

/** One scan of one node from cursor 0, on one connection: a cursor means nothing to any other server. */
export class Pass {
  readonly lanes: Lane[];

  constructor(
    readonly node: RedisNode,
    defaultDb: number,
    private readonly options: PassOptions,
  ) {
    const listed = node.latest?.info.databases;
    const dbs = options.dbs ?? listed?.map(({ db }) => db) ?? [defaultDb];
    this.lanes = dbs.map(
      (db) => new Lane(node, db, listed ? (listed.find((entry) => entry.db === db)?.keys ?? 0) : null),
    );
  }

  async run(signal: AbortSignal): Promise<void> {
    if (this.lanes.length === 0) return;
    const refusal = this.node.capabilities.refusal("scan");
    if (refusal) throw refusal;
    const pipe = await BulkPipe.open(this.node, this.options.purpose);
    try {
      await this.options.onConnect?.(pipe);
      const pacer = await Pacer.start(pipe, this.options.duty);
      // A first page from each database gives an early estimate of all.
      for (const pages of this.lanes.length > 1 ? [1, Infinity] : [Infinity])
        for (const lane of this.lanes)
          if (!lane.finished && (await this.select(pipe, lane))) await this.scan(lane, pipe, pacer, pages, signal);
    } finally {
      pipe.close();
    }
  }

  private async select(pipe: BulkPipe, lane: Lane): Promise<boolean> {
    try {
      await pipe.select(lane.db);
    } catch (error) {
      if (!this.options.onRefusedDb || !isFault(error, "forbidden", "forbidden-key", "failed")) throw error;
      this.options.onRefusedDb(lane.db, error);
      lane.finished = true;
    }
    return !lane.finished;
  }

  private async scan(lane: Lane, pipe: BulkPipe, pacer: Pacer, pages: number, signal: AbortSignal): Promise<void> {
    const { match, onPage, keysInHand = KEYS_IN_HAND } = this.options;
    const filter = match === undefined ? [] : ["MATCH", matchBytes(match)];
    const request = async (): Promise<{ keys: ByteString[]; count: number; cursor: string }> => {
      const count = pacer.keys;
      const reply = await pipe.call(["SCAN", lane.cursor, ...filter, "COUNT", count]);
      const [cursor, keys] = Array.isArray(reply) ? reply : [];
      if (cursor == null || typeof cursor === "object" || !Array.isArray(keys))
        throw new RedisFault("failed", `${this.node.address} gave SCAN a reply that is not a page of keys.`);
      return { keys: keys as ByteString[], count, cursor: String(cursor) };
    };

    const inHand: Promise<void>[] = [];
    let ahead: ReturnType<typeof request> | undefined;
    try {
      for (let more = true; more;) {
        signal.throwIfAborted();
        const { keys, count, cursor } = await (ahead ?? request());
        // Only now, so that a scan which stops and goes on later does not skip the page that was on its way.
        lane.cursor = cursor;
        lane.looked += match === undefined ? keys.length : count;
        if (keys[0] !== undefined) pacer.noteKeyBytes(keys[0].length);
        more = lane.cursor !== "0" && --pages > 0;
        ahead = more && pacer.overlaps ? heard(request()) : undefined;
        inHand.push(heard(Promise.resolve(onPage({ keys, db: lane.db, pipe, lane }))));
        const mostPages = pacer.flatOut ? Math.max(2, keysInHand / count / Math.max(1, pacer.keyBytes / 100)) : 0;
        while (inHand.length > mostPages) await inHand.shift();
        // What the last page owes is paid after the first of the next database.
        if (lane.cursor !== "0") await pacer.rest(count, signal, this.options.sharedBy?.());
      }
      await Promise.all(inHand);
      lane.finished = lane.cursor === "0";
    } finally {
      // No handler may still be at work when the caller learns that the pass is over.
      await Promise.allSettled([ahead, ...inHand]);
    }
  }
}

/** Marks a promise that is awaited later, so that a failure in the meantime does not count as unhandled. */
function heard<T>(promise: Promise<T>): Promise<T> {
  promise.catch(() => undefined);
  return promise;
}

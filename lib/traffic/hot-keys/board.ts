import type { Range } from "@/lib/api/common";
import type { HotKey, HotKeySource } from "@/lib/api/traffic";
import { stateOf, type Watch } from "@/lib/feature/services";
import type { Subject } from "@/lib/keyspace/stored";
import { accumulator } from "@/lib/store/accumulate";
import { defineDocument } from "@/lib/store/document";
import { HOUR_MS } from "@/lib/store/table";
import { HOT_KEY_PEAKS } from "@/lib/store/tables/traffic";
import { startOf } from "@/lib/store/tiers";
import { NO_DB } from "../tally";

/** What each method found when it last ran. `requested` is set if a person asked, or turned it on. */
export type Board = Partial<Record<HotKeySource, { at: number; requested: boolean; keys: HotKey[] }>>;

export const boardDocument = defineDocument<Board>("hot-keys");
export const boardState = stateOf((_: Watch): { board: Board } => ({ board: {} }));

export const MAX_HOT_KEYS = 20;
const HISTORY_STEP_SECONDS = 600;
const MAX_HISTORY_KEYS = 100;
/** Methods that run by themselves report again within this time while there is anything to report. */
const FRESH_MS = 25_000;
const SAMPLE_LEADS_MS = 60_000;
/** What an automatic reading must show to be worth keeping, or to be listed beside a sample's counted keys. */
const NOTABLE = { share: 0.02, opsPerSec: 20 };

const saveHistory = accumulator("hotKeys", { max: HOT_KEY_PEAKS });

function byHeat(a: HotKey, b: HotKey): number {
  return (b.opsPerSec ?? -1) - (a.opsPerSec ?? -1) || (b.frequency ?? 0) - (a.frequency ?? 0);
}

const isNotable = ({ share, opsPerSec }: HotKey): boolean =>
  (share ?? 1) >= NOTABLE.share && (opsPerSec ?? Infinity) >= NOTABLE.opsPerSec;

/** Keeps the first entry of each key. One whose database is unknown stands for the key in any. */
function distinct(keys: readonly HotKey[]): HotKey[] {
  return keys.filter(
    ({ key, db }, index) =>
      index === keys.findIndex((other) => other.key === key && (other.db ?? db) === (db ?? other.db)),
  );
}

/** One list from all methods. Those that count commands come before those that infer them. */
export function mergeBoard(board: Board, now: number, from = now - HOUR_MS): HotKey[] {
  const current = (source: HotKeySource): HotKey[] => {
    const { at = 0, requested = false, keys = [] } = board[source] ?? {};
    return at >= (requested ? Math.min(from, now - FRESH_MS) : now - FRESH_MS) ? keys : [];
  };
  const [sampledAt, trackedAt] = [board.sample?.at ?? 0, board.hotkeys?.at ?? 0];
  // HOTKEYS replaces a sample at once if someone asked for it, and otherwise after a minute.
  const sampleLeads = trackedAt < sampledAt + (board.hotkeys?.requested ? 0 : SAMPLE_LEADS_MS);
  const sampled = sampleLeads ? current("sample") : [];
  const tracked = current("hotkeys").filter((key) => sampled.length === 0 || (key.at > sampledAt && isNotable(key)));
  // A sample sees every process and writes too, so it outranks clients' reports for as long as it is new.
  const counted = now - sampledAt < SAMPLE_LEADS_MS ? [sampled, current("clients")] : [current("clients"), sampled];
  return distinct([...counted.flat(), ...tracked, ...current("lfu")])
    .sort(byHeat)
    .slice(0, MAX_HOT_KEYS);
}

/** The hot keys of the moment, and those of a sample or a search until a newer reading or an hour has passed. */
export function currentHotKeys(watch: Watch): HotKey[] {
  return mergeBoard(boardState(watch).board, Date.now());
}

export async function publishHotKeys(
  watch: Watch,
  source: HotKeySource,
  found: readonly HotKey[],
  requested: boolean,
): Promise<void> {
  const state = boardState(watch);
  const keys = distinct(found.toSorted(byHeat).slice(0, 2 * MAX_HOT_KEYS)).slice(0, MAX_HOT_KEYS);
  state.board = { ...state.board, [source]: { at: Date.now(), requested, keys } };
  const rows = keys
    .filter((key, rank) => isNotable(key) || (requested && rank < 3))
    .slice(0, MAX_HOT_KEYS / 2)
    .map((key) => ({ ...key, db: key.db ?? NO_DB, target: watch.target.id, t: startOf(key.at, HISTORY_STEP_SECONDS) }));
  await watch.write(async (db) => {
    await boardDocument.write(db, watch.target.id, state.board);
    await saveHistory(db, rows);
  });
}

/** The keys that were hot in a range, each at its peak. */
export async function readHotKeyHistory({ services, target }: Subject, range: Range): Promise<HotKey[]> {
  const rows = await services.db
    .selectFrom("hotKeys")
    .where("target", "=", target.id)
    .where("t", ">=", startOf(range.from, HISTORY_STEP_SECONDS))
    .where("t", "<=", range.to)
    .where("at", ">=", range.from)
    .groupBy(["key", "db", "source"])
    .select(({ fn }) => [
      "key",
      "db",
      "source",
      ...(["node", "namespace", "pattern", ...HOT_KEY_PEAKS] as const).map((column) => fn.max(column).as(column)),
    ])
    .orderBy(({ fn, lit }) => fn.coalesce(fn.max("opsPerSec"), lit(0)), "desc")
    .limit(2 * MAX_HISTORY_KEYS)
    .$castTo<HotKey>()
    .execute();
  return distinct(rows.map((row) => ({ ...row, db: row.db === NO_DB ? null : row.db })).sort(byHeat)).slice(
    0,
    MAX_HISTORY_KEYS,
  );
}

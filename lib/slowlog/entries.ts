import type { Selectable, SelectQueryBuilder } from "kysely";
import type { Range } from "@/lib/api/common";
import { logKindSchema, type LogKind, type SlowEntry } from "@/lib/api/slowlog";
import { accumulator } from "@/lib/store/accumulate";
import type { Db, Tables } from "@/lib/store/schema";
import { startOf } from "@/lib/store/tiers";

/** For each log of a target. A threshold of 0 would otherwise fill the disk. */
export const MAX_STORED = 50_000;

export type EntryRow = Selectable<Tables["slowEntries"]>;

export interface EntryFilter {
  range?: Range | undefined;
  log?: LogKind;
  command?: string | undefined;
  pattern?: string | undefined;
  clientName?: string | undefined;
  clientHost?: string | undefined;
  /** Include Cachescope's own commands. */
  own?: boolean;
}

export const saveEntries = accumulator("slowEntries", {});

export function entriesIn(
  db: Db,
  target: string,
  { range, log = "slow", own = false, ...filter }: EntryFilter,
): SelectQueryBuilder<Tables, "slowEntries", object> {
  let query = db.selectFrom("slowEntries").where("target", "=", target).where("log", "=", log);
  // An entry's time is the start of its second.
  if (range) query = query.where("at", ">=", startOf(range.from, 1)).where("at", "<=", range.to);
  if (!own) query = query.where("own", "=", 0);
  const wanted = { ...filter, command: filter.command?.toUpperCase() };
  for (const column of ["command", "pattern", "clientName", "clientHost"] as const)
    // Stored text has a NUL as its escape, and PostgreSQL refuses a raw one.
    if (wanted[column] !== undefined) query = query.where(column, "=", wanted[column].replaceAll("\0", "\\x00"));
  return query;
}

/** Field by field, since taking the rest of a row is what a long list would spend most of its time on. */
export function toEntry(row: EntryRow): SlowEntry {
  const { id, at, node, log, amount, command, subcommand, key, pattern, argumentCount } = row;
  const { clientName, clientHost, clientPort } = row;
  return {
    id,
    at,
    node,
    durationUs: log === "slow" ? amount : null,
    bytes: log === "slow" ? null : amount,
    command,
    subcommand,
    key,
    pattern,
    argumentCount,
    wholeRead: row.wholeRead === 1,
    clientName,
    clientAddress: clientPort === null ? clientHost : `${clientHost}:${clientPort}`,
    own: row.own === 1,
  };
}

/** Newest first. Cachescope's own are left out unless asked for. */
export async function readSlowEntries(
  db: Db,
  target: string,
  filter: EntryFilter & { limit: number },
): Promise<SlowEntry[]> {
  const rows = await entriesIn(db, target, filter)
    .selectAll()
    .orderBy("at", "desc")
    .orderBy("id", "desc")
    .limit(filter.limit)
    .execute();
  return rows.map(toEntry);
}

/** Drops what lies beyond `MAX_STORED`, and gives the time from which each log that lost entries is still whole. */
export async function trimEntries(db: Db, target: string): Promise<Partial<Record<LogKind, number>>> {
  const keptSince: Partial<Record<LogKind, number>> = {};
  for (const log of logKindSchema.options) {
    const cut = await entriesIn(db, target, { log, own: true })
      .select(["at", "id"])
      .orderBy("at", "desc")
      .orderBy("id", "desc")
      .limit(1)
      .offset(MAX_STORED)
      .executeTakeFirst();
    if (!cut) continue;
    await db
      .deleteFrom("slowEntries")
      .where("target", "=", target)
      .where("log", "=", log)
      .where("at", "<=", cut.at)
      .where((eb) => eb.or([eb("at", "<", cut.at), eb("id", "<=", cut.id)]))
      .execute();
    keptSince[log] = cut.at;
  }
  return keptSince;
}

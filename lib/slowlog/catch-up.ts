import type { LoggedCommand, Mark } from "./reply";

/** A log has no offset, so one reply must hold all that is new. This bounds the time that it takes a server. */
export const MAX_READ = 25_000;
/** Room for what is logged between two reads. */
const SLACK = 16;

export interface News {
  /** Oldest first. */
  entries: LoggedCommand[];
  /** Entries that left the log before we read them. */
  missed: number;
}

/** Two lives of a server can share an id, a second and a duration, but hardly a client's port too. */
export function isAt(entry: LoggedCommand, mark: Mark | LoggedCommand): boolean {
  const sameClient = !("address" in mark) || entry.address === mark.address;
  return entry.id === mark.id && entry.seconds === mark.seconds && entry.amount === mark.amount && sameClient;
}

/**
 * Reads what a log has gained since `last`, at the cost of one entry when that is nothing. `read` gives the newest
 * `count` entries, newest first. Ids start again with the server, so only a whole mark proves that an entry was seen.
 */
export async function catchUp(
  read: (count: number) => Promise<LoggedCommand[]>,
  last: Mark | LoggedCommand | null,
  most = MAX_READ,
): Promise<News> {
  for (let count = 1; ;) {
    const page = await read(count);
    const seen = last ? page.findIndex((entry) => isAt(entry, last)) : -1;
    if (seen >= 0) return { entries: page.slice(0, seen).reverse(), missed: 0 };

    const [newest, oldest] = [page[0], page.at(-1)];
    if (!newest || !oldest) return { entries: [], missed: 0 };
    const firstUnseen = last && newest.id > last.id && oldest.id > last.id ? last.id + 1 : 0;
    if (page.length < count || count === most) return { entries: page.reverse(), missed: oldest.id - firstUnseen };
    count = Math.min(most, Math.max(2 * count, newest.id - firstUnseen + SLACK));
  }
}

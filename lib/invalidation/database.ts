import { Problem } from "@/lib/errors/problem";
import type { RedisTarget } from "@/lib/redis/target";

/** The database of an action that names none. `holders` are those that hold its keys. */
export function chooseDatabase({ url, databases }: RedisTarget, holders: readonly number[], subject: string): number {
  const [only] = holders;
  if (only !== undefined && holders.length === 1) return only;
  // To work on the URL's database when the keys are all elsewhere would report done and clear nothing.
  if (url.db !== undefined && (holders.length === 0 || holders.includes(url.db))) return url.db;
  if (holders.length === 0 && databases.length <= 1) return databases[0] ?? 0;
  throw new Problem(
    "refused",
    holders.length > 0
      ? `The database is ambiguous: ${subject} is in databases ${holders.toSorted((a, b) => a - b).join(", ")}. Give db.`
      : `The database is ambiguous: ${subject} is in none of databases ${databases.join(", ")}. Check it, or give db.`,
  );
}

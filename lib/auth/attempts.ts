import { isIPv6 } from "node:net";
import { sql } from "kysely";
import { Problem } from "@/lib/errors/problem";
import { formatDuration } from "@/lib/format/time";
import type { Db } from "@/lib/store/schema";
import { HOUR_MS } from "@/lib/store/table";

export interface Allowance {
  subject: string;
  attempts: number;
  windowMs: number;
  /** What there has been too much of, for the refusal. */
  of: string;
}

/** One IPv6 customer holds a whole /64. */
function network(address: string): string {
  if (!isIPv6(address)) return address;
  const [head = [], tail = []] = address.split("::").map((part) => part.split(":").filter(Boolean));
  const groups = [...head, ...Array<string>(8 - head.length - tail.length).fill("0"), ...tail];
  return groups
    .slice(0, 4)
    .map((group) => parseInt(group, 16))
    .join(":");
}

const SIGN_INS = "attempts to sign in";
const EACH_MINUTE = {
  guess: { attempts: 10, of: SIGN_INS },
  oidc: { attempts: 120, of: SIGN_INS },
  token: { attempts: 100, of: "unknown, expired or revoked tokens from this address" },
};

export const fromAddress = (address: string, purpose: keyof typeof EACH_MINUTE = "guess"): Allowance => ({
  ...EACH_MINUTE[purpose],
  subject: `${purpose} ${network(address)}`,
  windowMs: 60_000,
});

/** For guesses from many addresses. It is wide, since anyone can use it up for someone else. */
export const atAccount = (email: string): Allowance => ({
  subject: email,
  attempts: 100,
  windowMs: HOUR_MS,
  of: SIGN_INS,
});

/** For someone who is signed in and asked for their password again. Nobody else can use it up. */
export const byPerson = (id: string): Allowance => ({
  subject: `person ${id}`,
  attempts: 10,
  windowMs: 60_000,
  of: "wrong passwords",
});

/** Counts an attempt in the store, which all processes share, and refuses it if it is one too many. */
export async function spendAttempt(db: Db, { subject, attempts, windowMs, of }: Allowance): Promise<void> {
  const now = Date.now();
  // A window that ends too far ahead was begun before the clock was set back.
  const open = sql`"signInAttempts".until between ${now} and ${now + 2 * windowMs}`;
  const spent = await db
    .insertInto("signInAttempts")
    .values({ subject, attempts: 1, until: now + windowMs })
    .onConflict((conflict) =>
      conflict.column("subject").doUpdateSet({
        attempts: sql`case when ${open} then "signInAttempts".attempts + 1 else 1 end`,
        until: sql`case when ${open} then "signInAttempts".until else excluded.until end`,
      }),
    )
    .returning(["attempts", "until"])
    .executeTakeFirstOrThrow();
  if (spent.attempts > attempts) {
    const wait = formatDuration(Math.max(1000, spent.until - now));
    throw new Problem("rate-limited", `There have been too many ${of}; try again in ${wait}.`);
  }
}

/** Attempts are counted before the guess is checked, so that a burst cannot outrun the count. A right one is free. */
export async function limitGuesses(db: Db, allowances: Allowance[], check: () => Promise<void>): Promise<void> {
  for (const allowance of allowances) await spendAttempt(db, allowance);
  await check();
  await db
    .updateTable("signInAttempts")
    .set((row) => ({ attempts: row("attempts", "-", 1) }))
    .where(
      "subject",
      "in",
      allowances.map(({ subject }) => subject),
    )
    .execute();
}

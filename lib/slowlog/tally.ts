/** Names in one stored row. Those with the smallest numbers go. */
const MAX_NAMES = 64;

/** Numbers by the name of a command or client. */
export type Tally = Map<string, number[]>;

/**
 * `connections` is a level, stored when it changes: the last of a step, and then the highest. The others are counts,
 * stored when they are not zero.
 */
export const TALLY_KINDS = ["commands", "clientCommands", "connections"] as const;
export type TallyKind = (typeof TALLY_KINDS)[number];

type Stored = [name: string, ...numbers: number[]][];

export function addTo(tally: Tally, name: string, numbers: readonly number[]): void {
  const sums = tally.get(name);
  if (sums) numbers.forEach((number, index) => (sums[index] = number + (sums[index] ?? 0)));
  else tally.set(name, [...numbers]);
}

/** One tally for several that follow each other. */
export function combine(kind: TallyKind, parts: readonly Tally[]): Tally {
  const all: Tally = new Map();
  for (const part of parts)
    for (const [name, numbers] of part) {
      if (kind !== "connections") addTo(all, name, numbers);
      else all.set(name, [parts.at(-1)?.get(name)?.[0] ?? 0, Math.max(...numbers, all.get(name)?.[1] ?? 0)]);
    }
  return all;
}

export function tallyOf({ body }: { body: string }): Tally {
  return new Map((JSON.parse(body) as Stored).map((row) => [row[0], row.slice(1) as number[]]));
}

export function bodyOf(tally: Tally): string {
  const rows: Stored = [...tally].map(([name, numbers]) => [name, ...numbers]);
  return JSON.stringify(
    rows.sort((a, b) => (b[1] ?? 0) - (a[1] ?? 0) || (b[2] ?? 0) - (a[2] ?? 0)).slice(0, MAX_NAMES),
  );
}

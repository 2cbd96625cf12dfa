/**
 * An entry is the value's JSON, so other programs can read it. `null` is a cached "not found". Where stale entries
 * are served, `~<fresh until, in epoch ms>:` comes first.
 */
export const NOT_FOUND = "null";

const TILDE = 126;

export const encode = (value: unknown): string => JSON.stringify(value) ?? NOT_FOUND;

const stamp = (json: string, freshUntil: number): string => `~${freshUntil}:${json}`;

/** The `~...:` of an entry, or nothing. */
export const stampOf = (entry: string): string =>
  entry.charCodeAt(0) === TILDE ? entry.slice(0, entry.indexOf(":") + 1) : "";

export const isStale = (entry: string): boolean =>
  entry.charCodeAt(0) === TILDE && Number(stampOf(entry).slice(1, -1)) <= Date.now();

/** `undefined` when something else wrote the key. */
export function decode<T>(entry: string): T | null | undefined {
  try {
    return JSON.parse(entry.slice(stampOf(entry).length)) as T | null;
  } catch {
    return undefined;
  }
}

/** An entry and the time that Redis keeps it, which is 0 for one that it must not keep. */
export interface Stored {
  entry: string;
  ttlMs: number;
}

interface Lifetimes {
  ttlSeconds: number;
  notFoundSeconds: number;
  staleSeconds: number;
}

/** `scale` is the jitter: the share of the nominal lifetime that this entry gets. */
export function toStored(json: string, lifetimes: Lifetimes, scale: number): Stored {
  if (json === NOT_FOUND) return { entry: json, ttlMs: Math.ceil(lifetimes.notFoundSeconds * 1000 * scale) };
  const freshMs = Math.ceil(lifetimes.ttlSeconds * 1000 * scale);
  if (lifetimes.staleSeconds === 0) return { entry: json, ttlMs: freshMs };
  return { entry: stamp(json, Date.now() + freshMs), ttlMs: freshMs + Math.ceil(lifetimes.staleSeconds * 1000) };
}

export const jittered = (jitter: number): number => 1 + jitter * (2 * Math.random() - 1);

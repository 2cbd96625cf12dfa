import type { ByteString } from "@/lib/redis/key-text";
import { isRead, type Effect } from "./commands";

/** One key of one command, in the order in which the server ran them. */
export interface Access {
  /** The database and the key. */
  id: string;
  db: number;
  key: ByteString;
  /** `probe` is our own look at the key. */
  effect: Effect | "probe";
  at: number;
  /** For a read, whether it fetches the whole value. */
  whole: boolean;
  /** For a write, how long the value was to live and about how many bytes it took to send. */
  ttlMs: number | undefined;
  sent: number;
  /** For a probe, the key's size: null if it was absent, and undefined if the server did not say. */
  bytes?: number | null;
  /** For a probe, that the server would not run it, so that it never shows in MONITOR. */
  refused?: boolean;
  /** For a read, what `judge` made of it. */
  hit?: boolean;
}

/**
 * Tells which reads hit. A read hit if the probe after it found the key, and missed if it did not or if the key was
 * written in between, since that write is the application filling it. Keys whose probe was `refused` are not judged.
 */
export function judge(all: readonly Access[], refused: ReadonlySet<string>): void {
  const accesses = refused.size === 0 ? all : all.filter(({ id }) => !refused.has(id));
  const waiting = new Map<string, Access[]>();
  /** Until when the last write keeps each key alive. */
  const written = new Map<string, number>();
  const verdicts = new Map<Access, boolean>();
  const unprobed = new Map<string, number>();

  function settle(id: string, hit: boolean | undefined): void {
    if (hit !== undefined) for (const read of waiting.get(id) ?? []) verdicts.set(read, hit);
    waiting.delete(id);
  }

  for (const [index, access] of accesses.entries()) {
    const { id, effect, at } = access;
    if (effect === "probe") {
      settle(id, access.bytes === undefined ? undefined : access.bytes !== null);
      if (access.bytes === null) written.delete(id);
      unprobed.delete(id);
      continue;
    }
    if (isRead(effect)) {
      unprobed.getOrInsert(id, index);
      // Without this, a key that is read and updated all the time would seem to be filled all the time.
      if (at < (written.get(id) ?? 0)) verdicts.set(access, true);
      else if (waiting.get(id)?.push(access) === undefined) waiting.set(id, [access]);
    }
    if (effect === "fill") {
      settle(id, false);
      written.set(id, at + (access.ttlMs ?? Infinity) - 1);
    } else if (effect === "delete" || effect === "take") {
      // The key is gone either way, so nothing later shows whether it was there.
      settle(id, undefined);
      written.delete(id);
    } else if (effect === "shrink") written.delete(id);
  }

  // Near its end a burst holds fills but not yet the probes, so the reads that it could judge would be mostly misses.
  let end = accesses.length;
  for (const index of unprobed.values()) end = Math.min(end, index);
  for (const access of accesses.slice(0, end)) access.hit = verdicts.get(access);
}

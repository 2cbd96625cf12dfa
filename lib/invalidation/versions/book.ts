import pLimit from "p-limit";
import type { Version } from "@/lib/api/invalidation";
import { stateOf, type Watch } from "@/lib/feature/services";
import { readVersions, writeVersion } from "./records";

/** What an application takes a missing version key to be. */
export const ASSUMED_VERSION = 1;

export type VersionKey = Pick<Version, "db" | "key" | "namespace">;

/** The number in a version key's value, or undefined if it holds anything else. */
export function parseVersion(text: string): number | undefined {
  return /^(?:0|[1-9]\d{0,14})$/.test(text) ? Number(text) : undefined;
}

export function unread({ db, key, namespace }: VersionKey): Version {
  const bump = { bumpedAt: null, bumpJob: null, adoption: null };
  return { db, key, namespace, value: null, highest: null, unreadable: false, resetAt: null, ...bump };
}

/** A version after a reading of its key: null if that was missing, undefined if it held no integer. */
export function afterReading(version: Version, value: number | null | undefined, now: number): Version {
  if (value === undefined) return { ...version, value: null, unreadable: true };
  const highest = value === null ? version.highest : Math.max(value, version.highest ?? value);
  const reset = highest !== null && (value ?? ASSUMED_VERSION) < highest;
  return { ...version, value, highest, unreadable: false, resetAt: reset ? (version.resetAt ?? now) : null };
}

const idOf = ({ db, key }: Pick<Version, "db" | "key">): string => `${db} ${key}`;

/** A target's versions in memory, with the store kept in step. An entry is replaced, never changed. */
class Book {
  lastBumpAt = 0;
  private readonly versions = new Map<string, Version>();
  private readonly unsaved = new Set<string>();
  private loaded = false;
  private readonly inTurn = pLimit(1);

  constructor(private readonly watch: Watch) {}

  async load(): Promise<this> {
    if (this.loaded) return this;
    const stored = await readVersions(this.watch.services.db, this.watch.target.id);
    // Another caller may have loaded and changed it in the meantime.
    for (const version of stored) if (!this.get(version)) this.versions.set(idOf(version), version);
    this.loaded = true;
    return this;
  }

  get size(): number {
    return this.versions.size;
  }

  get all(): Version[] {
    return [...this.versions.values()];
  }

  get(place: Pick<Version, "db" | "key">): Version | undefined {
    return this.versions.get(idOf(place));
  }

  set(version: Version): void {
    if (JSON.stringify(version) === JSON.stringify(this.get(version))) return;
    this.versions.set(idOf(version), version);
    this.unsaved.add(idOf(version));
    this.lastBumpAt = Math.max(this.lastBumpAt, version.bumpedAt ?? 0);
  }

  /** What cannot be stored now is tried again by the next call. */
  async save(): Promise<void> {
    const { watch, unsaved } = this;
    const write = async (): Promise<void> => {
      const changed = [...unsaved].flatMap((id) => this.versions.get(id) ?? []);
      if (changed.length === 0) return;
      await watch.write(async (db) => {
        for (const version of changed) await writeVersion(db, watch.target.id, version);
      });
      for (const version of changed) if (this.get(version) === version) unsaved.delete(idOf(version));
    };
    return this.inTurn(write);
  }
}

const bookOf = stateOf((watch: Watch) => new Book(watch));
export const openBook = (watch: Watch): Promise<Book> => bookOf(watch).load();

import type { ByteString } from "@/lib/redis/key-text";

/** Some keys of one database. */
export interface Keys {
  db: number;
  /** A pattern that matches them all. */
  match: string;
  /** If given, which of the matches are meant. */
  includes?(key: ByteString): boolean;
  /** The one key, where there is no wildcard and so no need to scan. */
  only: ByteString | null;
  /** Gives a survey for as long as it takes all the names to tell which are meant. */
  survey?(): Survey | undefined;
}

export interface Survey {
  /** Takes a page of names, and gives those that are meant whatever the others are. */
  take(keys: ByteString[]): ByteString[];
  /** After the last page: the other keys that are meant, with their share of all, or null if there are none. */
  finish(): { rest: Keys; share: number } | null;
}

/** The keys that a request stands for. */
export interface Scope extends Keys {
  /** The namespace that the action is filed under. */
  name: string;
  /** What clients and webhooks are told was cleared. */
  pattern: string;
  /** A survey has found no namespace of this name. */
  empty?: boolean;
  namespaceOf(key: ByteString): string | undefined;
}

import type { ByteString } from "@/lib/redis/key-text";

// The convention: an application reads `<prefix>version:<kind>`, takes 1 if it is missing, and names its entries
// `<prefix>v<n>:<kind>:<id>`. The namespace's name is `<prefix><kind>`. Django's fixed `1:` is part of the prefix.

/** A name, key or pattern cut around its version: `before + "v" + version + after`. */
export interface Versioned {
  before: string;
  version: number;
  after: string;
}

export function splitAtVersion(text: string): Versioned | null {
  const found = /(?<=^|:)v(\d{1,15})(?=:|$)/.exec(text) ?? /(?<=^|[_./|{-])v(\d{1,15})(?=[:_./|}-]|$)/.exec(text);
  if (!found) return null;
  return {
    before: text.slice(0, found.index),
    version: Number(found[1]),
    after: text.slice(found.index + found[0].length),
  };
}

/** Joins what stood around a version, less one of its two delimiters. */
export function withoutVersion({ before, after }: Pick<Versioned, "before" | "after">): string {
  const keepsAfter = after === "" || (after.startsWith(":") && /[^:]$/.test(before));
  return keepsAfter ? before.replace(/[:_./|-]$/, "") + after : before + after.replace(/^[:_./|-]/, "");
}

/** The namespace that `key` would govern, if its name is that of a version key. Works on key text as on bytes. */
export function namespaceOfVersionKey(key: ByteString): string | null {
  const at = key.startsWith("version:") ? 0 : key.indexOf(":version:") + 1;
  if (at === 0 && !key.startsWith("version:")) return null;
  const kind = key.slice(at + "version:".length);
  // `doc:version:7` and `doc:7:version:draft` are entries of something else.
  const holdsId = /(?:^|:)\d+(?::|$)|[0-9a-f]{8}/.test(kind) || /(?:^|:)\d{3,}:|[0-9a-f]{8}/.test(key.slice(0, at));
  return kind === "" || holdsId ? null : key.slice(0, at) + kind;
}

/**
 * The version keys that could govern a row with this pattern, likeliest first. In `shop:v3:book:detail:*` the kind may
 * be `book:detail` or `book`. A pattern with no version is taken to have it before its last segment, or else after
 * Django's prefix.
 */
export function versionKeysFor(pattern: string): string[] {
  const literal = (/^(?:\\.|[^\\*?[])*/.exec(pattern)?.[0] ?? "").replace(/\\([*?[\]])/g, "$1").replace(/:+$/, "");
  const split = splitAtVersion(literal);
  if (split && !(split.after.startsWith(":") && /(?:^|:)$/.test(split.before))) return [];
  const prefix = split?.before ?? literal.slice(0, literal.lastIndexOf(":") + 1);
  const kind = (split?.after.slice(1) ?? literal.slice(prefix.length)).split(":");
  if (!kind[0]) return [];
  const keys = kind.map((_, dropped) => `${prefix}version:${kind.slice(0, kind.length - dropped).join(":")}`);
  const django = split ? null : /^([^:]*:\d{1,2}:)([^:]+):/.exec(literal);
  return django ? [...keys, `${django[1]}version:${django[2]}`] : keys;
}

import type { NamespaceRow } from "@/lib/api/keyspace";
import { Declaration, declarationsIn } from "@/lib/keyspace/identity";
import { declaredFor, type Subject } from "@/lib/keyspace/stored";
import { versionKeysFor } from "@/lib/keyspace/versions";
import { escapeGlob } from "@/lib/redis/glob";
import { keyBytes, keyText, type ByteString } from "@/lib/redis/key-text";
import type { VersionKey } from "./book";

/** The entries that a version key governs. */
export interface Entries {
  /** A pattern for those of one version, or of any. */
  match(version?: number): string;
  versionOf(key: ByteString): number | null;
}

export const isDeclared = (subject: Subject, name: string): boolean =>
  declaredFor(subject).some((declared) => new Declaration(declared).name === name);

/** The version keys that the settings declare in a database. */
export function declaredKeys(subject: Subject, db: number): (VersionKey & { declaration: Declaration })[] {
  return declarationsIn(declaredFor(subject), db).flatMap((declaration) => {
    const { versionKey } = declaration.settings;
    return versionKey ? [{ db, key: keyText(keyBytes(versionKey)), namespace: declaration.name, declaration }] : [];
  });
}

/** Null if the names of the entries do not show their version. */
export function entriesOf(subject: Subject, { db, key }: VersionKey): Entries | null {
  const declared = declaredKeys(subject, db).find((it) => it.key === key)?.declaration.settings.pattern;
  const [, prefix, kind] = /^((?:[^]*?:)??)version:([^]+)$/.exec(escapeGlob(keyBytes(key))) ?? [];
  const stem = prefix === undefined ? undefined : `${prefix}v{version}:${kind}`;
  const own = declared?.includes("{version}") ? declared : undefined;
  const pattern = own ?? (stem && `${stem}*`);
  if (pattern === undefined) return null;
  const forms = own ? [own] : [`${stem}`, `${stem}:*`];
  const declarations = forms.map((form) => new Declaration({ pattern: form }));
  return {
    match: (version) => pattern.replace("{version}", String(version ?? "[0-9]*")),
    versionOf(name) {
      for (const declaration of declarations) {
        const digits = declaration.versionIn(name);
        if (digits) return Number(digits);
      }
      return null;
    },
  };
}

/** The versions that a census saw in the names under a version key. */
export function versionsInRows(rows: readonly NamespaceRow[], { db, key, namespace }: VersionKey): number[] {
  return rows.flatMap((row) =>
    row.version !== null &&
    row.db === db &&
    (row.name === namespace || row.versionKey === key || versionKeysFor(row.pattern).includes(key))
      ? [row.version]
      : [],
  );
}

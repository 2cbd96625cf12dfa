import type { HotKey, HotKeySource } from "@/lib/api/traffic";
import type { Classifier } from "@/lib/keyspace/classifier";
import { shownKey } from "@/lib/keyspace/mask";
import type { ByteString } from "@/lib/redis/key-text";

/** PostgreSQL indexes no row of over 2,704 bytes, and a name is part of its row's key. */
export const fitsStore = (name: string): boolean => Buffer.byteLength(name) <= 2000;

/** A long name keeps its end too, which is where ids tell keys apart. */
const cut = (text: string): string => (fitsStore(text) ? text : `${text.slice(0, 500)}…${text.slice(-100)}`);

export type Figures = Partial<Pick<HotKey, "node" | "opsPerSec" | "share" | "bytes" | "bytesPerSec" | "frequency">>;

/** A key's name as it may be stored, with the row that counts it. */
export function describeKey(
  classifier: Classifier,
  db: number | null,
  key: ByteString,
): Pick<HotKey, "key" | "namespace" | "pattern"> {
  const { name, pattern } = classifier.nearestRow(db ?? 0, key);
  return { key: cut(shownKey(key)), namespace: cut(name), pattern: cut(pattern) };
}

export function hotKey(
  classifier: Classifier,
  source: HotKeySource,
  db: number | null,
  key: ByteString,
  figures: Figures,
): HotKey {
  const unknown = { node: null, opsPerSec: null, share: null, bytes: null, bytesPerSec: null, frequency: null };
  return { ...describeKey(classifier, db, key), db, source, at: Date.now(), ...unknown, ...figures };
}

/** The counter hash, locks and the like are the clients' own business. */
export const isOurKey = (key: ByteString): boolean => key.startsWith("cachescope:");

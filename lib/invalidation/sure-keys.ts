import type { Census } from "@/lib/api/keyspace";
import type { DeclaredNamespace } from "@/lib/config/keyspace";
import { Classifier } from "@/lib/keyspace/classifier";
import { identityOfPattern } from "@/lib/keyspace/identity";
import { splitAtVersion, withoutVersion } from "@/lib/keyspace/versions";
import { literalKey } from "@/lib/redis/glob";
import { keyBytes, toBuffer, type ByteString } from "@/lib/redis/key-text";

/** A number, a digest or a UUID: what every census takes for an id. */
const PLAIN_ID = String.raw`(?:\d+|[0-9a-f]{16,128}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})`;

/** Matches a name with a plain id for each wildcard and another at its end. Null if no row could have the name. */
function plainForm(name: string): RegExp | null {
  const pieces = name.split(/(?<=:)\*(?=:)/).map(literalKey);
  if (identityOfPattern(0, `${name}:*`).name !== name || !pieces.every((piece) => piece !== null)) return null;
  const stem = pieces.map((piece) => toBuffer(piece).toString("hex").replace(/../g, "\\x$&")).join(PLAIN_ID);
  return new RegExp(`^${stem}(?:::?${PLAIN_ID})${pieces.length > 1 ? "?" : ""}$`);
}

const segmentsIn = (text: string): number => text.split(":").length;

/** A namespace, or some versions of it. */
export interface Wanted {
  db: number;
  name: string;
  inVersion(version: number | null): boolean;
}

export interface Known {
  declared: DeclaredNamespace[];
  usedNames: string[];
  /** A finished census that lacks the namespace, or the first one's estimate. */
  census: Census | null;
  classifier: Classifier;
}

/** Gives a test for the keys that belong to a namespace however the others turn out to be grouped. */
export function sureKeys({ db, name, inVersion }: Wanted, known: Known): (key: ByteString) => boolean {
  const { declared, census, classifier } = known;
  const form = plainForm(name);
  const isPlain = (key: ByteString, split = splitAtVersion(key)): boolean =>
    form?.test(split ? withoutVersion(split) : key) ?? false;
  const declarations = declared.length > 0 ? new Classifier({ declared, trees: [] }) : undefined;
  // Where ids are words, the estimate's row decides. It may have merged inner segments in haste, so those must agree.
  const wordy = new Map(
    census?.namespaces
      .filter((row) => row.name === name && row.db === db && !row.sampleKeys.some((key) => isPlain(keyBytes(key))))
      .map(({ pattern }) => [pattern, segmentsIn(pattern)]),
  );
  return (key) => {
    const claimed = declarations?.rowOf(db, key);
    if (claimed) return claimed.name === name && inVersion(claimed.version);
    const split = splitAtVersion(key);
    if (isPlain(key, split))
      return inVersion(split?.version ?? null) && !(census?.complete && classifier.rowOf(db, key));
    const row = wordy.size > 0 ? classifier.rowOf(db, key) : null;
    return row?.name === name && wordy.get(row.pattern) === segmentsIn(key) && inVersion(row.version);
  };
}

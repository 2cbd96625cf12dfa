import type { BumpRequest } from "@/lib/api/invalidation";
import type { NamespaceRow } from "@/lib/api/keyspace";
import { Problem } from "@/lib/errors/problem";
import type { Watch } from "@/lib/feature/services";
import { censusNow } from "@/lib/keyspace/collector";
import { identityOfPattern } from "@/lib/keyspace/identity";
import { readCensus } from "@/lib/keyspace/stored";
import { namespaceOfVersionKey, versionKeysFor } from "@/lib/keyspace/versions";
import { isFault } from "@/lib/redis/fault";
import { keyBuffer } from "@/lib/redis/key-text";
import { asText, type Reply } from "@/lib/redis/reply";
import { chooseDatabase } from "../database";
import { patiently, type Run } from "../patience";
import { ACTION_DUTY, shownName } from "../request";
import { ASSUMED_VERSION, openBook, parseVersion, type VersionKey } from "./book";
import { declaredKeys, isDeclared } from "./entries";

const MAX_SEGMENTS = 8;

/** Reads a version key through `send`. Null if it is missing; it refuses anything but an integer. */
export async function readVersionKey(
  key: string,
  send: (command: ["GET", Buffer]) => Promise<Reply>,
): Promise<number | null> {
  const refuse = (cause: string): never => {
    throw new Problem("refused", `${key} ${cause}, so it cannot serve as a version key. It was left as it is.`);
  };
  const reply = await send(["GET", keyBuffer(key)]).catch((error: unknown) =>
    isFault(error, "failed") && error.message.includes("WRONGTYPE") ? refuse("is not a string") : Promise.reject(error),
  );
  if (reply === null) return null;
  return parseVersion(asText(reply)) ?? refuse("does not hold a plain integer of up to 15 digits");
}

/** Where the convention would put a namespace's version key, with the shortest kind first. */
function conventionalKeys(name: string): string[] {
  const segments = name.split(":");
  return segments
    .map((_, index) => segments.toSpliced(index, 0, "v1").join(":"))
    .slice(-MAX_SEGMENTS)
    .reverse()
    .flatMap((pattern) => versionKeysFor(`${pattern}:*`).slice(0, 1));
}

const rowsNamed = async ({ watch }: Run, namespace: string): Promise<NamespaceRow[]> =>
  (await readCensus(watch))?.namespaces.filter(({ name }) => name === namespace) ?? [];

/** The version keys of a namespace that have been seen, by the watcher or by the census that `rows` are from. */
async function seenKeys({ watch }: Run, namespace: string, rows: NamespaceRow[]): Promise<VersionKey[]> {
  const paired = rows.flatMap(({ db, versionKey }) =>
    versionKey === null ? [] : [{ db, key: versionKey, namespace }],
  );
  // A key that has vanished is paired with no row any more.
  const watched = (await openBook(watch)).all.filter(
    ({ db, key, namespace: name }) =>
      name === namespace || rows.some((row) => row.db === db && versionKeysFor(row.pattern).includes(key)),
  );
  return [...paired, ...watched.sort((a, b) => b.key.length - a.key.length)];
}

/** Looks for the version keys that are newer than the census, in one database or in all. */
async function existingKeys(
  { watch }: Run,
  namespace: string,
  rows: NamespaceRow[],
  db?: number,
): Promise<VersionKey[]> {
  const { redis } = watch;
  if (db === undefined) await redis.layout();
  const places = (db === undefined ? redis.databases : [db]).flatMap((db) => {
    const declared = declaredKeys(watch, db).find((it) => it.namespace === namespace);
    const versioned = rows.find((row) => row.db === db && row.version !== null);
    const keys = declared
      ? [declared.key]
      : versioned
        ? versionKeysFor(versioned.pattern)
        : conventionalKeys(namespace);
    return keys.map((key) => ({ db, key, namespace }));
  });
  const found: VersionKey[] = [];
  for (const place of places) {
    const name = keyBuffer(place.key);
    const ttl = await redis
      .call(place.db, name, ["PTTL", name])
      .catch((error: unknown) => (isFault(error, "forbidden-key") ? -2 : Promise.reject(error)));
    if (ttl !== -2) found.push(place);
  }
  return found;
}

/** The version keys of a namespace that exist or ever did, likeliest first. */
async function knownKeys(run: Run, namespace: string, rows: NamespaceRow[], db?: number): Promise<VersionKey[]> {
  const seen = (await seenKeys(run, namespace, rows)).filter((place) => place.db === (db ?? place.db));
  return seen.length > 0 ? seen : patiently(run, () => existingKeys(run, namespace, rows, db));
}

/** A version key, or the pattern of one version, is easily given in place of the name. */
function assertName(watch: Watch, given: string): void {
  const name = namespaceOfVersionKey(given) ?? identityOfPattern(0, given).name;
  if (name !== given && !isDeclared(watch, given))
    throw new Problem("refused", `${shownName(given)} is not a namespace's name. Give it as in ${shownName(name)}.`);
}

/** The key that a bump must set. It takes a census only for a name that has neither a version key nor a row. */
export async function locateVersionKey(run: Run, { namespace, db, force }: BumpRequest): Promise<VersionKey> {
  const { watch, signal } = run;
  const { redis } = watch;
  let rows = await rowsNamed(run, namespace);
  let known = await knownKeys(run, namespace, rows, db);
  if (known.length === 0 && !rows.some((row) => row.db === (db ?? row.db))) {
    assertName(watch, namespace);
    run.report({ note: `Taking a census, since neither keys nor a version key of ${shownName(namespace)} are known.` });
    await censusNow(watch, { signal, duty: ACTION_DUTY.gentle, fresh: true });
    run.report({ note: null });
    rows = await rowsNamed(run, namespace);
    known = await knownKeys(run, namespace, rows, db);
  }

  const chosen = db ?? chooseDatabase(redis, [...new Set([...known, ...rows].map((it) => it.db))], namespace);
  const declared = declaredKeys(run.watch, chosen).find((it) => it.namespace === namespace);
  const seen = declared ?? known.find((it) => it.db === chosen);
  if (seen) return { db: chosen, key: seen.key, namespace: seen.namespace };

  const versioned = rows.find((row) => row.db === chosen && row.version !== null);
  const [key] = versioned
    ? versionKeysFor(versioned.pattern)
    : /[*?[]/.test(namespace)
      ? []
      : conventionalKeys(namespace);
  if (key === undefined)
    throw new Problem("refused", `${namespace} does not follow the version convention. Declare its versionKey.`);
  if (!force) {
    const cause =
      rows.length === 0
        ? `No namespace is named ${shownName(namespace)}, and no version key was ever seen or declared for it. Check the name on the Namespaces page`
        : `No version key was ever seen or declared for ${shownName(namespace)}, so the application may not read one. Fade or delete its keys`;
    throw new Problem("refused", `${cause}, or use force to set ${key} all the same.`);
  }
  return { db: chosen, key, namespace };
}

/** Undefined if the namespace has no version key in this database, and none was ever seen. */
export async function findVersionKey(run: Run, db: number, namespace: string): Promise<VersionKey | undefined> {
  return (await knownKeys(run, namespace, await rowsNamed(run, namespace), db))[0];
}

/** The version that the application reads now. It refuses where that is in doubt, since old versions hang on it. */
export async function currentVersion(run: Run, db: number, namespace: string): Promise<number> {
  const place = await findVersionKey(run, db, namespace);
  if (!place)
    throw new Problem("refused", `${namespace} has no version key, so nothing shows which of its versions are old.`);
  const value = await patiently(run, () =>
    readVersionKey(place.key, (command) => run.watch.redis.call(db, command[1], command)),
  );
  if ((value ?? ASSUMED_VERSION) < ((await openBook(run.watch)).get(place)?.highest ?? 0))
    throw new Problem("refused", `${place.key} has vanished or fallen. Repair the version first.`);
  return value ?? ASSUMED_VERSION;
}

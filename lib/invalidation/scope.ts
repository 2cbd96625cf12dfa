import type { InvalidationParams } from "@/lib/api/invalidation";
import { Problem } from "@/lib/errors/problem";
import type { Classifier } from "@/lib/keyspace/classifier";
import { hadKeys } from "@/lib/keyspace/history";
import { identityOfPattern } from "@/lib/keyspace/identity";
import { declaredFor, readCensus, readClassifier, readUsedNames } from "@/lib/keyspace/stored";
import { escapeGlob, literalKey } from "@/lib/redis/glob";
import { keyBytes } from "@/lib/redis/key-text";
import { DAY_MS } from "@/lib/store/table";
import { chooseDatabase } from "./database";
import type { Scope } from "./keys";
import { readPastActions } from "./past";
import { patiently, type Run } from "./patience";
import { ACTION_DUTY, printable, subjectOf } from "./request";
import type { Known, Wanted } from "./sure-keys";
import { UncountedScope } from "./survey";
import { holdsAny } from "./sweep";
import { isDeclared } from "./versions/entries";
import { currentVersion } from "./versions/locate";

const KNOWN_FOR_MS = 7 * DAY_MS;

function patternScope(classifier: Classifier, db: number, params: InvalidationParams): Scope {
  const only = params.key === undefined ? literalKey(params.pattern ?? "") : keyBytes(params.key);
  const match = params.pattern ?? escapeGlob(only ?? "");
  const name = (only === null ? identityOfPattern(db, printable(match)) : classifier.nearestRow(db, only)).name;
  return { db, match, pattern: match, only, name, namespaceOf: (key) => classifier.rowOf(db, key)?.name };
}

function namespaceScope(wanted: Wanted, known: Known): Scope {
  const { db, name, inVersion } = wanted;
  const selection = known.classifier.selection(db, name, inVersion);
  if (selection && known.census?.complete)
    return { ...selection, pattern: selection.match, db, only: null, name, namespaceOf: () => name };
  return new UncountedScope(wanted, known, selection?.match ?? `${name}:*`);
}

/** Enough of the databases that hold any of the keys to choose by. It looks, since a census may be out of date. */
async function holdersAmong(run: Run, params: InvalidationParams, candidates: Scope[]): Promise<number[]> {
  const named = ({ db }: Scope): number => Number(db === run.watch.redis.url.db);
  const holders: number[] = [];
  for (const scope of candidates.toSorted((a, b) => named(b) - named(a))) {
    if (await holdsAny(run, scope, ACTION_DUTY[params.pace])) holders.push(scope.db);
    if (holders.length > 1 || (holders.length === 1 && named(scope))) break;
  }
  return holders;
}

async function resolvePattern(run: Run, params: InvalidationParams): Promise<Scope> {
  const { redis } = run.watch;
  const classifier = await readClassifier(run.watch);
  const scopeIn = (db: number): Scope => patternScope(classifier, db, params);
  if (params.db !== undefined) return scopeIn(params.db);
  const { databases, url } = redis;
  const noChoice = databases.length === 1 && (url.db ?? databases[0]) === databases[0];
  const holders = noChoice ? databases : await holdersAmong(run, params, databases.map(scopeIn));
  return scopeIn(chooseDatabase(redis, holders, subjectOf(params)));
}

async function resolveNamespace(run: Run, params: InvalidationParams, name: string): Promise<Scope | null> {
  const { watch } = run;
  const known = {
    census: await readCensus(watch),
    classifier: await readClassifier(watch),
    declared: declaredFor(watch),
    usedNames: await readUsedNames(watch),
  };
  const scopeIn = (db: number, inVersion: Wanted["inVersion"] = () => true): Scope =>
    namespaceScope({ db, name, inVersion }, known);

  const finished = known.census?.complete ? known.census : undefined;
  const counted = new Set(finished?.namespaces.filter((row) => row.name === name).map(({ db }) => db));
  // A database that has filled since the census may hold the namespace too.
  const uncounted = watch.redis.databases.filter(
    (db) => counted.size === 0 || !finished?.databases.some((it) => it.db === db),
  );
  const candidates = (params.db === undefined ? [...counted, ...uncounted] : [params.db]).map((db) => scopeIn(db));
  const holders = candidates.length > 1 ? await holdersAmong(run, params, candidates) : candidates.map(({ db }) => db);
  if (holders.length === 0) return null;
  const db = chooseDatabase(watch.redis, holders, subjectOf(params));

  const { version } = params;
  if (version === undefined) return candidates.find((scope) => scope.db === db) ?? null;
  if (version !== "old") return scopeIn(db, (it) => it === version);
  const current = await currentVersion(run, db, name);
  return scopeIn(db, (it) => it !== null && it < current);
}

/** Null for a namespace that has no keys. */
export async function resolveScope(run: Run, params: InvalidationParams): Promise<Scope | null> {
  // This also brings the list of databases up to date.
  if (params.db === undefined) await patiently(run, () => run.watch.redis.layout());
  return params.namespace === undefined ? resolvePattern(run, params) : resolveNamespace(run, params, params.namespace);
}

async function isKnown({ watch }: Run, name: string, db: number | undefined): Promise<boolean> {
  return (
    isDeclared(watch, name) ||
    (await hadKeys(watch, name, db, Date.now() - KNOWN_FOR_MS)) ||
    // Its keys may have been cleared before any census counted them.
    (await readPastActions(watch, { namespace: name, db, limit: 1 })).length > 0
  );
}

/** A namespace that is empty for now is no error. A name that never had keys is probably mistyped. */
export async function assertKnown(run: Run, params: InvalidationParams): Promise<void> {
  const { namespace = "", db } = params;
  if (await isKnown(run, namespace, db)) return;
  const where = db === undefined ? "" : ` in database ${db}`;
  const { name } = identityOfPattern(0, namespace);
  const hint =
    name === namespace
      ? "Give a name as the Namespaces page shows it, or a pattern."
      : `A name has no version and no trailing wildcard, as in ${printable(name)}.`;
  throw new Problem("refused", `No key${where} belongs to a namespace named ${subjectOf(params)}. ${hint}`);
}

import type { NamespaceDetail, TypeShare } from "@/lib/api/keyspace";
import type { RowIdentity } from "../identity";
import { shownKey } from "../mask";
import type { Lane } from "../walk";
import { COARSE, expiryBins, expiryPeaks, type DueSeconds } from "./expiry";
import { HUGE_BYTES } from "./notable";
import { largestOf, samplesOf, type Probe, type Tally } from "./tally";

const TTL_BOUNDS = [10, 60, 300, 900, 3600, 6 * 3600, 86_400, 7 * 86_400, 30 * 86_400, null];
const Z_95 = 1.96;
/** The fewest probes that make a peak of expiries, and the fewest keys. */
const PEAK = { probes: 8, keys: 20 };

export interface Totals {
  keys: number;
  bytes: number | null;
}

/** Sums tallies, each scaled up from the part of its lane that has been scanned. */
export function totalsOf(
  tallies: Tally[],
  scaleOf: (lane: Lane) => number,
): Totals & Pick<NamespaceDetail, "keysMargin" | "bytesMargin"> {
  let [keys, sized, bytes, keysVariance, bytesVariance] = [0, 0, 0, 0, 0];
  for (const tally of tallies) {
    const scale = scaleOf(tally.lane);
    keys += tally.keys * scale;
    sized += tally.sized * scale;
    bytes += tally.bytes * scale;
    keysVariance += tally.keys * scale * (scale - 1);
    bytesVariance += tally.squaredBytes * scale * (scale - 1);
  }
  const margin = (variance: number, total: number): number => (total > 0 ? (Z_95 * Math.sqrt(variance)) / total : 0);
  return {
    keys: Math.round(keys),
    bytes: sized > 0 || keys === 0 ? Math.round(bytes) : null,
    keysMargin: margin(keysVariance, keys),
    bytesMargin: margin(bytesVariance, bytes),
  };
}

export function sumTypes(shares: TypeShare[]): TypeShare[] {
  const sums = new Map<string, TypeShare>();
  for (const { type, keys, bytes, noTtlKeys } of shares) {
    const sum = sums.getOrInsertComputed(type, () => ({ type, keys: 0, bytes: null, noTtlKeys: 0 }));
    sum.keys += keys;
    sum.noTtlKeys += noTtlKeys;
    if (bytes !== null) sum.bytes = (sum.bytes ?? 0) + bytes;
  }
  return [...sums.values()]
    .map(({ type, keys, bytes, noTtlKeys }) => ({
      type,
      keys: Math.round(keys),
      bytes: bytes && Math.round(bytes),
      noTtlKeys: Math.round(noTtlKeys),
    }))
    .sort((a, b) => b.keys - a.keys);
}

const bytesOf = (probes: Probe[]): number => probes.reduce((sum, { bytes }) => sum + bytes, 0);

/** Shares `totals` out among types as `probes` have them. */
function scaledTypes(probes: Probe[], totals: Totals): TypeShare[] {
  const probedBytes = bytesOf(probes) || 1;
  const keys = totals.keys / probes.length;
  return sumTypes(
    [...Map.groupBy(probes, ({ type }) => type)].map(([type, own]) => ({
      type,
      keys: own.length * keys,
      bytes: totals.bytes && (totals.bytes * bytesOf(own)) / probedBytes,
      noTtlKeys: own.filter(({ ttlMs }) => ttlMs === null).length * keys,
    })),
  );
}

function typesOf(probes: Probe[], large: Probe[], totals: Totals): TypeShare[] {
  const outliers = large.filter(({ bytes }) => bytes >= HUGE_BYTES);
  const usual = outliers.length > 0 ? probes.filter(({ bytes }) => bytes < HUGE_BYTES) : probes;
  if (probes.length >= totals.keys || outliers.length === 0 || usual.length === 0)
    return scaledTypes(probes.length > 0 ? probes : large, totals);
  const bytes = bytesOf(outliers);
  return sumTypes([
    ...scaledTypes(outliers, { keys: outliers.length, bytes }),
    ...scaledTypes(usual, { keys: totals.keys - outliers.length, bytes: (totals.bytes ?? 0) - bytes }),
  ]);
}

function ttlsOf(probes: Probe[], keys: number): Pick<NamespaceDetail, "ttl" | "ttlHistogram"> {
  const counts = TTL_BOUNDS.map(() => 0);
  let [withTtl, least, most] = [0, Infinity, 0];
  for (const { ttlMs } of probes) {
    if (ttlMs === null) continue;
    const seconds = Math.ceil(ttlMs / 1000);
    const bucket = TTL_BOUNDS.findIndex((bound) => bound === null || seconds <= bound);
    counts[bucket] = (counts[bucket] ?? 0) + 1;
    withTtl++;
    least = Math.min(least, seconds);
    most = Math.max(most, seconds);
  }
  const range = withTtl > 0 ? { minSeconds: least, maxSeconds: most } : { minSeconds: null, maxSeconds: null };
  return {
    ttl: probes.length > 0 ? { coverage: withTtl / probes.length, ...range } : null,
    ttlHistogram: TTL_BOUNDS.map((upToSeconds, bucket) => ({
      upToSeconds,
      keys: Math.round(((counts[bucket] ?? 0) * keys) / (probes.length || 1)),
    })),
  };
}

export interface RowEvidence {
  identity: RowIdentity;
  tallies: Tally[];
  /** Of the row's keys that are among the target's largest. */
  large: Probe[];
  versionKey: string | null;
  scaleOf(lane: Lane): number;
  /** The whole target's expiries, which the row adds to. A running estimate leaves them out, as they take the longest. */
  allDue: DueSeconds | null;
  now: number;
}

export function describeRow({
  identity,
  tallies,
  large,
  versionKey,
  scaleOf,
  allDue,
  now,
}: RowEvidence): NamespaceDetail {
  const totals = totalsOf(tallies, scaleOf);
  const probes = ([] as Probe[]).concat(...tallies.map((tally) => tally.probes));
  const keysPerProbe = totals.keys / probes.length;
  const due: DueSeconds = new Map();
  if (allDue) {
    for (const probe of probes) if (probe.due !== null) due.set(probe.due, (due.get(probe.due) ?? 0) + keysPerProbe);
    for (const [second, keys] of due) allDue.set(second, (allDue.get(second) ?? 0) + keys);
  }
  const scaled = (count: (tally: Tally) => number): number =>
    Math.round(tallies.reduce((sum, tally) => sum + count(tally) * scaleOf(tally.lane), 0));
  const { name, pattern, db, version, declared } = identity;
  const { keys, bytes, keysMargin, bytesMargin } = totals;
  const { ttl, ttlHistogram } = ttlsOf(probes, keys);
  // Spreading these objects would take longer than all the rest, and there may be thousands of rows.
  return {
    name,
    pattern,
    db,
    version,
    declared,
    versionKey,
    keys,
    bytes,
    keysMargin,
    bytesMargin,
    probedKeys: probes.length,
    types: typesOf(probes, large, totals),
    ttl,
    ttlHistogram,
    expiryPeaks: expiryPeaks(due, Math.max(PEAK.keys, PEAK.probes * keysPerProbe)),
    names: {
      unprefixed: identity.pattern === "*" || !/[:*]/.test(identity.pattern) ? totals.keys : 0,
      long: scaled(({ longNames }) => longNames),
      spaced: scaled(({ spacedNames }) => spacedNames),
    },
    sampleKeys: samplesOf(tallies).map((key) => shownKey(key)),
    largestKeys: largestOf(tallies.flatMap(({ largest }) => largest)).map(({ key, bytes }) => ({
      key: shownKey(key),
      bytes,
    })),
    expiry: expiryBins(due, now / 1000, COARSE),
  };
}

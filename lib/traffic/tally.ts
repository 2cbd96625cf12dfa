import type { Traffic } from "@/lib/api/traffic";
import type { TrafficField } from "@/lib/store/tables/traffic";

/** What one namespace counted over some time. */
export type Tally = { name: string; db: number } & Record<TrafficField, number>;

/** The name of the tally that sums all the others. It alone holds the time watched, and its `load` takes in estimates. */
export const TOTAL = "";
export const NO_DB = -1;
/** The row for all names past the cap. */
export const FOLDED = "(other namespaces)";

export const idOf = ({ db, name }: { db: number; name: string }): string => `${db} ${name}`;
export const TOTAL_ID = idOf({ db: NO_DB, name: TOTAL });

export function emptyTally(name = TOTAL, db = NO_DB): Tally {
  return {
    name,
    db,
    hit: 0,
    miss: 0,
    local: 0,
    stale: 0,
    negative: 0,
    load: 0,
    loadMs: 0,
    loadError: 0,
    absent: 0,
    duplicate: 0,
    filtered: 0,
    write: 0,
    examined: 0,
    ms: 0,
    peakMisses: 0,
    peakLoads: 0,
  };
}

/** Spelt out, since a loop over the fields' names is several times slower and one request can add 50,000 tallies. */
export function addTally(into: Tally, from: Tally): Tally {
  into.hit += from.hit;
  into.miss += from.miss;
  into.local += from.local;
  into.stale += from.stale;
  into.negative += from.negative;
  into.load += from.load;
  into.loadMs += from.loadMs;
  into.loadError += from.loadError;
  into.absent += from.absent;
  into.duplicate += from.duplicate;
  into.filtered += from.filtered;
  into.write += from.write;
  into.examined += from.examined;
  into.ms += from.ms;
  into.peakMisses = Math.max(into.peakMisses, from.peakMisses);
  into.peakLoads = Math.max(into.peakLoads, from.peakLoads);
  return into;
}

/** Adds `tally` to the one that `sums` holds under `key`, leaving `tally` itself unchanged. */
export function addUnder<Key>(sums: Map<Key, Tally>, key: Key, tally: Tally): void {
  const sum = sums.get(key);
  if (sum) addTally(sum, tally);
  else sums.set(key, addTally(emptyTally(tally.name, tally.db), tally));
}

/** Adds each of `tallies`, or those of `ids`, to `sums`. */
export function addTallies(
  sums: Map<string, Tally>,
  tallies: ReadonlyMap<string, Tally>,
  ids?: readonly string[],
): void {
  if (!ids) return tallies.forEach((tally, id) => addUnder(sums, id, tally));
  for (const id of ids) {
    const tally = tallies.get(id);
    if (tally) addUnder(sums, id, tally);
  }
}

/** Calls to the origin: as reported, or else one for each miss that a filter did not answer. */
export function loadsOf(tally: Tally, reported: boolean): number {
  return reported ? tally.load : Math.max(0, tally.miss - tally.filtered);
}

export const NO_TRAFFIC: Traffic = {
  source: null,
  hits: null,
  misses: null,
  hitRate: null,
  hitRateMargin: null,
  readsPerSec: null,
  hitsPerSec: null,
  missesPerSec: null,
  writesPerSec: null,
  loadsPerSec: null,
  loadsEstimated: false,
  meanLoadMs: null,
  savedMs: null,
};

export function hitRateOf(tally: Tally | undefined): number | null {
  return tally && tally.hit + tally.miss > 0 ? tally.hit / (tally.hit + tally.miss) : null;
}

/** Agresti and Coull's interval, which stays honest near 0 and 100%. */
function marginOf(rate: number, examined: number): number {
  const adjusted = (rate * examined + 2) / (examined + 4);
  return 1.96 * Math.sqrt((adjusted * (1 - adjusted)) / (examined + 4));
}

/** The figures of a tally that was counted over `ms`. */
export function trafficOf(tally: Tally, ms: number, source: "app" | "sampled", reportsLoads: boolean): Traffic {
  const perSecond = (count: number): number | null => (ms > 0 ? (count * 1000) / ms : null);
  const hitRate = hitRateOf(tally);
  const meanLoadMs = tally.load > 0 && tally.loadMs > 0 ? tally.loadMs / tally.load : null;
  return {
    source,
    hits: Math.round(tally.hit),
    misses: Math.round(tally.miss),
    hitRate,
    hitRateMargin: source === "sampled" && hitRate !== null ? marginOf(hitRate, tally.examined) : null,
    readsPerSec: perSecond(tally.hit + tally.miss),
    hitsPerSec: perSecond(tally.hit),
    missesPerSec: perSecond(tally.miss),
    writesPerSec: source === "sampled" ? perSecond(tally.write) : null,
    loadsPerSec: perSecond(loadsOf(tally, reportsLoads)),
    loadsEstimated: !reportsLoads,
    meanLoadMs,
    savedMs: meanLoadMs === null ? null : meanLoadMs * tally.hit,
  };
}

import { resolveRange } from "@/lib/api/common";
import type { InvalidationParams, PreviewResult } from "@/lib/api/invalidation";
import { readCensus } from "@/lib/keyspace/stored";
import { readFigures } from "@/lib/metrics/history";
import { readNamespaces } from "@/lib/traffic/namespaces";
import type { Scope } from "./keys";
import type { Run } from "./patience";
import { openBook } from "./versions/book";
import { findVersionKey } from "./versions/locate";

/** From this many extra loads a second, an origin is better off with a ramp. */
const FADE_FROM_LOADS = 50;
const HITS_WINDOW_SECONDS = 300;

type Advice = Pick<PreviewResult, "extraLoadsPerSec" | "recommended">;

/** It looks for the key, which a census that is still running has probably not met. */
async function followsVersionKey(run: Run, db: number, namespace: string): Promise<boolean> {
  const place = await findVersionKey(run, db, namespace);
  const watched = place && (await openBook(run.watch)).get(place);
  return place !== undefined && !watched?.unreadable && watched?.adoption !== "unseen";
}

/** Gives a function from the keys that each namespace would lose to what that costs, and the best way to do it. */
export async function adviser(
  run: Run,
  { db }: Scope,
  { namespace, version, expiring, key }: InvalidationParams,
): Promise<(losses: PreviewResult["namespaces"]) => Advice> {
  // Nothing reads old versions, and the keys of a cliff are about to go anyway.
  if (version === "old") return () => ({ extraLoadsPerSec: 0, recommended: "delete" });
  if (expiring) return () => ({ extraLoadsPerSec: null, recommended: "fade" });

  const { watch } = run;
  const { services } = watch;
  const target = services.targets.get(watch.target.id);
  const range = resolveRange({ window: HITS_WINDOW_SECONDS });
  const traffic = target && (await readNamespaces({ services, target }, range));
  const whole = target && (await readFigures({ services, target }, range));
  const hitsPerKey = ((whole?.readsPerSec ?? 0) * (whole?.hitRate ?? 0)) / (whole?.keys || 1);
  const hits = new Map(traffic?.namespaces.filter((it) => (it.db ?? db) === db).map((it) => [it.name, it.hitsPerSec]));
  const sizes = new Map<string, number>();
  const rows = (await readCensus(watch))?.namespaces.filter((row) => row.db === db) ?? [];
  for (const { name, keys } of rows) sizes.set(name, (sizes.get(name) ?? 0) + keys);
  const versioned = rows.find((row) => row.name === namespace && row.version !== null);
  // A bump would also clear the others under the same version key.
  const shared = rows.some(
    ({ name, versionKey }) => name !== namespace && versionKey && versionKey === versioned?.versionKey,
  );
  const bumpable = versioned && !shared && version === undefined && (await followsVersionKey(run, db, namespace ?? ""));

  return (losses) => {
    let loads: number | null = null;
    for (const { name, keys } of losses) {
      const rate = hits.get(name);
      const share = namespace !== undefined && version === undefined ? 1 : keys / (sizes.get(name) ?? keys);
      if (rate != null && keys > 0) loads = (loads ?? 0) + rate * Math.min(1, share);
    }
    // Unknown is not zero. With no figure of their own, the keys are taken to be as busy as the target's others.
    const likely = loads ?? hitsPerKey * losses.reduce((sum, { keys }) => sum + keys, 0);
    const gently = key === undefined && likely >= FADE_FROM_LOADS;
    return { extraLoadsPerSec: loads, recommended: bumpable ? "bump" : gently ? "fade" : "delete" };
  };
}

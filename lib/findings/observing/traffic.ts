import type { Watch } from "@/lib/feature/services";
import { censusState } from "@/lib/keyspace/collector";
import { HOUR_MS } from "@/lib/store/table";
import { ledgerOf } from "@/lib/traffic/counters/ledger";
import { boardState, currentHotKeys } from "@/lib/traffic/hot-keys/board";
import { homeOf } from "@/lib/traffic/places";
import type { Tick } from "@/lib/traffic/rollups";
import { sampleState } from "@/lib/traffic/sample/stored";
import { FOLDED, NO_DB, TOTAL } from "@/lib/traffic/tally";
import type { CountedNamespace, Observed } from "../observed";

const WINDOW_MS = 300_000;

/** Keeps the applications' counters by namespace, as the rules read them. */
export class Traffic {
  private readonly byName = new Map<string, CountedNamespace>();
  private counters: CountedNamespace[] = [];

  constructor(private readonly watch: Watch) {
    ledgerOf(watch).events.on("tick", (tick) => this.add(tick));
  }

  /** Objects that are replaced whenever there is news. */
  get sources(): unknown[] {
    return [this.counters, sampleState(this.watch).latest, boardState(this.watch).board];
  }

  view(now: number): Pick<Observed, "counters" | "sample" | "hotKeys"> {
    const { watch, counters } = this;
    const { latest } = sampleState(watch);
    return {
      counters,
      sample: latest && now - latest.at < HOUR_MS ? latest : null,
      hotKeys: currentHotKeys(watch),
    };
  }

  private add({ at, ms, tallies }: Tick): void {
    const census = censusState(this.watch).latest ?? null;
    let changed = false;
    for (const counts of tallies.values()) {
      const { name } = counts;
      if (name === TOTAL || name === FOLDED) continue;
      const db = homeOf(census, counts);
      const namespace = this.byName.get(name) ?? { name, db: null, ticks: [] };
      namespace.db = db === NO_DB ? null : db;
      namespace.ticks.push({ at, ms, counts });
      this.byName.set(name, namespace);
      changed = true;
    }
    for (const { name, ticks } of this.byName.values()) {
      while (at - (ticks[0]?.at ?? at) > WINDOW_MS) ticks.shift();
      if (ticks.length === 0) changed = this.byName.delete(name);
    }
    if (changed) this.counters = [...this.byName.values()];
  }
}

import type { Census, Growth } from "@/lib/api/keyspace";
import type { Watch } from "@/lib/feature/services";
import { censusState } from "@/lib/keyspace/collector";
import { readGrowth } from "@/lib/keyspace/history";
import { readCensus } from "@/lib/keyspace/stored";
import type { DatabaseInfo } from "@/lib/redis/info";
import { HOUR_MS } from "@/lib/store/table";
import { cliffsIn } from "../judging/cliffs";
import type { Cliff, Inventory, Lacking, Loss, Observed } from "../observed";
import { inventoryOf, type Knowledge } from "./inventory";

const GROWTH_MS = 15 * 60_000;
const CLIFFS_KEPT_MS = 120_000;
const MAX = { losses: 50, rowsOfALoss: 20 };

/** Follows a target's censuses, and keeps what a newer one no longer shows: cliffs that have come, keys that have gone. */
export class Censuses {
  private source: { census: Census; knowledge: Knowledge } | undefined;
  private inventory: Inventory | undefined;
  private growth: Growth = { since: null, namespaces: [] };
  private growthOf: Census | undefined;
  private pastCliffs: Cliff[] = [];
  private losses: Loss[] = [];
  private databases = new Map<string, DatabaseInfo[]>();

  constructor(private readonly watch: Watch) {}

  /** Call it on every poll, before `refresh`, so that a loss is told by the census from before it. */
  noteLosses(now: number): void {
    const before = this.databases;
    this.databases = new Map();
    for (const { address, latest } of this.watch.redis.primaries) {
      const databases = latest?.info.databases ?? [];
      this.databases.set(address, databases);
      for (const { db, keys } of before.get(address) ?? []) {
        if ((databases.find((each) => each.db === db)?.keys ?? 0) > keys / 2) continue;
        const held = this.inventory?.namespaces.filter((row) => row.db === db && row.content !== "own") ?? [];
        const rows = [true, false]
          .flatMap((which) => held.filter(({ irreplaceable }) => irreplaceable === which).slice(0, MAX.rowsOfALoss))
          .map(({ name, pattern, keys, irreplaceable }) => ({ name, pattern, db, keys, irreplaceable }));
        this.losses = [...this.losses.slice(-MAX.losses), { at: now, node: address, rows }];
      }
    }
  }

  get isBehind(): boolean {
    const { latest, running } = censusState(this.watch);
    return latest ? latest !== this.growthOf : running;
  }

  async refresh(knowledge: Knowledge, now: number): Promise<void> {
    const { latest, running } = censusState(this.watch);
    // The first census of a large server takes minutes, and its estimate already shows big keys and queues.
    const stored = this.isBehind ? await readCensus(this.watch) : null;
    const census = (running && !latest?.keys ? stored : null) ?? latest;
    if (latest && stored?.finishedAt === latest.finishedAt) {
      this.growth = await readGrowth(this.watch, now - GROWTH_MS);
      this.growthOf = latest;
      this.source = undefined;
    }
    if (!census || (census === this.source?.census && knowledge === this.source.knowledge)) return;
    const forecast = this.inventory ? cliffsIn(this.inventory, this.watch.services.settings().thresholds) : [];
    // A cliff that is still ahead is for the new census to confirm.
    this.pastCliffs = [...this.pastCliffs, ...forecast]
      .filter(({ at }) => at <= now + 1000 && now - at < CLIFFS_KEPT_MS)
      .map(({ at, row: { name, pattern, db } }) => ({ at, row: { name, pattern, db } }));
    this.source = { census, knowledge };
    this.inventory = inventoryOf(census, knowledge);
  }

  view(now: number): Pick<Observed, "census" | "growth" | "pastCliffs" | "losses"> {
    const { inventory, growth, pastCliffs, losses } = this;
    const isOld = now - (inventory?.finishedAt ?? now) > HOUR_MS;
    return { census: inventory && !isOld ? inventory : this.lack(isOld), growth, pastCliffs, losses };
  }

  private lack(isOld: boolean): Lacking {
    const { redis, target } = this.watch;
    const refusal = redis.nodes.map((node) => node.capabilities.describe("scan").reason).find(Boolean);
    const why =
      refusal ?? (target.backgroundScans ? "" : "Background scans are off, so press Scan now on the Keys page.");
    return { lacks: `a census${isOld ? " from the last hour" : ""}. ${why}`.trim(), closes: isOld };
  }
}

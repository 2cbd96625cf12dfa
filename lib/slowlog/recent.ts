import type { SlowEntry } from "@/lib/api/slowlog";
import { stateOf, type Watch } from "@/lib/feature/services";
import { readSlowEntries, toEntry, type EntryRow } from "./entries";

const KEPT_MS = 15 * 60_000;
const MAX_ENTRIES = 1000;

/** The slow log's last 15 minutes, in memory, without Cachescope's own commands. */
class RecentSlowlog {
  /** Why no slow command can be seen, or null if some can. */
  problem: string | null = "The slow log has not been read yet.";
  private kept: SlowEntry[] = [];

  constructor(private readonly watch: Watch) {}

  /** Newest first. It is the same array until an entry comes or goes. */
  get entries(): readonly SlowEntry[] {
    const since = Date.now() - KEPT_MS;
    if ((this.kept.at(-1)?.at ?? since) < since) this.kept = this.kept.filter(({ at }) => at >= since);
    return this.kept;
  }

  async load(): Promise<void> {
    const { services, target } = this.watch;
    const range = { from: Date.now() - KEPT_MS, to: Date.now() };
    this.kept = await readSlowEntries(services.db, target.id, { range, limit: MAX_ENTRIES });
  }

  add(rows: readonly EntryRow[]): void {
    const added = rows.filter(({ log, own }) => log === "slow" && !own).map(toEntry);
    if (added.length === 0) return;
    // Each kind of whole read has room of its own, so that the flood behind a KEYS does not push it out.
    const counts = new Map<string, number>();
    const hasRoom = ({ wholeRead, command }: SlowEntry): boolean => {
      const kind = wholeRead ? command : "";
      const count = (counts.get(kind) ?? 0) + 1;
      counts.set(kind, count);
      return count <= MAX_ENTRIES;
    };
    this.kept = [...added, ...this.kept].sort((a, b) => b.at - a.at || b.id - a.id).filter(hasRoom);
  }
}

export const recentSlowlog = stateOf((watch: Watch) => new RecentSlowlog(watch));

import { EventEmitter } from "node:events";
import { counterSchema, type Counter, type PostedCounter, type Via } from "@/lib/api/traffic";
import { stateOf, type Watch } from "@/lib/feature/services";
import { formatCount } from "@/lib/format/numbers";
import { saveTicks, type Tick } from "../rollups";
import { addTally, emptyTally, FOLDED, idOf, loadsOf, NO_DB, TOTAL_ID, type Tally } from "../tally";
import { RecentTicks } from "./recent";
import { Reporters, reportingDocument, type Reporting } from "./reporters";

/** Readings further apart than this are not subtracted, since that would pile an outage's counts into one moment. */
export const LONGEST_GAP_MS = 20_000;
/** How long ticks wait for a failing store before the oldest are dropped. */
const MAX_UNSAVED_MS = 15 * 60_000;

/** Where every source of an application's counters meets. What is not saved yet stays here, where readers find it. */
export class Ledger {
  readonly events = new EventEmitter<{ tick: [Tick] }>();
  readonly reporters = new Reporters(() => this.watch.services.settings().maxReportedNamespaces);
  readonly recent = new RecentTicks();
  /** How often counters are read. */
  periodMs = 2000;
  /** Settles once the stored reporters are known. */
  readonly loaded: Promise<void>;

  private readonly unsaved: Tick[] = [];
  private open = new Map<string, Tally>();
  private problems: string[] = [];
  private saving: Promise<unknown> | undefined;
  private saves = 0;
  private closedAt = performance.now();

  constructor(private readonly watch: Watch) {
    this.loaded = reportingDocument.read(watch.services.db, watch.target.id).then(
      (stored) => {
        if (!stored) this.recent.since = 0;
        for (const reporter of structuredClone(stored?.reporters ?? []))
          this.reporters.byId.set(idOf(reporter), reporter);
        this.reporters.changed ||= Boolean(stored?.notes.length);
      },
      // Live figures go on while the store fails.
      () => undefined,
    );
  }

  /** With an `amount` of 0 it only makes the name known. */
  count(db: number, name: string, via: Via, counter: Counter, amount: number): void {
    const reporter = this.reporters.admit(db, name, via, counter, amount > 0);
    if (amount === 0) return;
    const id = idOf(reporter);
    const tally = this.open.getOrInsertComputed(id, () => emptyTally(reporter.name, reporter.db));
    tally[counter] += amount;
  }

  post(posted: readonly PostedCounter[]): void {
    for (const entry of posted)
      for (const counter of counterSchema.options) {
        const amount = entry[counter];
        if (amount !== undefined) this.count(entry.db ?? NO_DB, entry.namespace, "http", counter, amount);
      }
  }

  /** What has been counted since the last tick, so that a post shows at once. */
  get pending(): Tick {
    return { at: Date.now(), ms: 0, tallies: new Map([...this.open, [TOTAL_ID, this.total(0)]]) };
  }

  /** The ids of the total and of the namespaces called one of `names`. */
  idsOf(names: readonly string[]): string[] {
    return [TOTAL_ID, ...[...this.reporters.byId.values()].filter(({ name }) => names.includes(name)).map(idOf)];
  }

  /** Ends a tick. With `answered` off no source could be read, which leaves a gap. */
  close(answered: boolean, problems: string[]): void {
    this.reporters.changed ||= problems.join() !== this.problems.join();
    this.problems = problems;
    if (this.open.size === 0 && !answered) return;
    const elapsed = Math.max(1, Math.round(performance.now() - this.closedAt));
    const ms = elapsed > LONGEST_GAP_MS ? this.periodMs : elapsed;
    this.closedAt = performance.now();
    if (this.reporters.byId.size === 0) return;
    const total = this.total(ms);
    for (const [id, tally] of this.open) {
      const reporter = this.reporters.byId.get(id);
      // A post covers an unknown time, so it has no rate of its own.
      if (!reporter || reporter.via === "http") continue;
      tally.peakMisses = Math.round((tally.miss * 1000) / ms);
      tally.peakLoads = Math.round((loadsOf(tally, reporter.reports.includes("load")) * 1000) / ms);
      total.peakMisses += tally.peakMisses;
      total.peakLoads += tally.peakLoads;
    }
    const tick = { at: Date.now(), ms, tallies: this.open.set(TOTAL_ID, total) };
    this.open = new Map();
    this.recent.add(tick);
    this.unsaved.push(tick);
    this.events.emit("tick", tick);
  }

  get reporting(): Reporting {
    const cap = formatCount(this.watch.services.settings().maxReportedNamespaces);
    const folding = `More than ${cap} namespaces are reported, so the rest are counted together as ${FOLDED}. Do their names hold ids?`;
    return {
      reporters: [...this.reporters.byId.values()],
      notes: [...this.problems, ...(this.reporters.folding ? [folding] : [])],
    };
  }

  async save(): Promise<void> {
    await this.saving;
    const { watch, reporters, unsaved } = this;
    while (Math.abs(Date.now() - (unsaved[0]?.at ?? Date.now())) > MAX_UNSAVED_MS) unsaved.shift();
    reporters.forgetIdle();
    const [ticks, { changed }] = [[...unsaved], reporters];
    if (ticks.length === 0 && !changed) return;
    reporters.changed = false;
    this.saves++;
    const saved = watch.write(async (db) => {
      await saveTicks(db, watch.target.id, ticks, false);
      if (changed) await reportingDocument.write(db, watch.target.id, this.reporting);
    });
    this.saving = saved.then(
      () => unsaved.splice(0, ticks.length),
      () => (reporters.changed ||= changed),
    );
    await this.saving;
    await saved;
  }

  /** Reads the store, and gives with it exactly the ticks that it did not hold. */
  async besideStore<T>(read: () => Promise<T>): Promise<[T, Tick[]]> {
    for (;;) {
      const { saves } = this;
      await this.saving;
      const stored = await read();
      if (saves === this.saves) return [stored, [...this.unsaved, this.pending]];
    }
  }

  private total(ms: number): Tally {
    const total = { ...emptyTally(), ms };
    let loads = 0;
    for (const [id, tally] of this.open) {
      addTally(total, tally);
      loads += loadsOf(tally, this.reporters.byId.get(id)?.reports.includes("load") ?? false);
    }
    return { ...total, load: loads };
  }
}

export const ledgerOf = stateOf((watch: Watch) => new Ledger(watch));

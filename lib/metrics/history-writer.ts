import { recordEvent, type NewEvent } from "@/lib/activity/events";
import type { TargetStatus } from "@/lib/api/metrics";
import { messageOf } from "@/lib/errors/problem";
import { stateOf, type Watch } from "@/lib/feature/services";
import { accumulator } from "@/lib/store/accumulate";
import type { Db } from "@/lib/store/schema";
import { PEAKS, SUMS } from "@/lib/store/tables/metrics";
import { ROLLUP_STEPS, startOf, type Step } from "@/lib/store/tiers";
import { addSample, emptySample, type Sample } from "./sample";
import { statusDocument } from "./status";

/** The `node` of the rows that are the whole target's. */
export const WHOLE_TARGET = "";
/** How long samples wait in memory for a failing store before the oldest are dropped. */
const MAX_UNSAVED_MS = 15 * 60_000;
const STATUS_EVERY_MS = 10_000;

export type SampleRow = Sample & { target: string; step: number; node: string };
export const saveSamples = accumulator("samples", { sum: SUMS, max: PEAKS });

/** Folds rows into one for each node and step of time. */
export function rollUp(rows: readonly SampleRow[], step: Step): SampleRow[] {
  const rolled = new Map<string, SampleRow>();
  for (const row of rows) {
    const t = startOf(row.t, step);
    const into = rolled.getOrInsertComputed(`${t} ${row.node}`, () => ({
      ...emptySample(t),
      target: row.target,
      node: row.node,
      step,
    }));
    addSample(into, row);
  }
  return [...rolled.values()];
}

/**
 * Saves a target's samples each second and their rollups every ten. What is not saved yet stays here, where readers
 * find it, so that live figures outlast a failing store and history has no hole once it recovers.
 */
class HistoryWriter {
  /** Not yet among the 1 s rows. */
  unsaved: SampleRow[] = [];
  /** Among the 1 s rows, but not yet in the coarser ones. */
  unrolled: SampleRow[] = [];
  problem: string | null = null;

  private events: NewEvent[] = [];
  private status: TargetStatus | undefined;
  private savedStatus = { outline: "", clock: -Infinity };
  private recovered = false;
  private saving = false;

  constructor(private readonly watch: Watch) {}

  addSamples(samples: ReadonlyMap<string, Sample>): void {
    for (const [node, sample] of samples) this.unsaved.push({ ...sample, target: this.watch.target.id, step: 1, node });
  }

  addEvent(event: NewEvent): void {
    this.events.push({ ...event, at: Date.now() });
  }

  /** Ends a second: everything added so far is saved in the background. */
  setStatus(status: TargetStatus): void {
    this.status = status;
    if (this.saving) return;
    this.saving = true;
    this.watch.lifetime.spawn("history", () => this.save().finally(() => (this.saving = false)));
  }

  private async save(): Promise<void> {
    const { watch, status } = this;
    const [rows, events] = [[...this.unsaved], [...this.events]];
    const outline = JSON.stringify([
      status?.status,
      status?.reason,
      status?.nodes.map(({ address, role, up }) => [address, role, up]),
    ]);
    const statusDue =
      outline !== this.savedStatus.outline || performance.now() - this.savedStatus.clock > STATUS_EVERY_MS;
    try {
      this.unrolled = await watch.write(async (db) => {
        const unrolled = [...(this.recovered ? this.unrolled : await this.findUnrolled(db)), ...rows];
        const open = startOf(Date.now(), 10);
        const closed = unrolled.filter(({ t }) => startOf(t, 10) !== open);
        await saveSamples(db, [
          ...(rows.length > 1 ? rollUp(rows, 1) : rows),
          ...ROLLUP_STEPS.flatMap((step) => rollUp(closed, step)),
        ]);
        for (const event of events) await recordEvent(db, watch.target.id, event);
        if (status && statusDue) await statusDocument.write(db, watch.target.id, status);
        return unrolled.filter(({ t }) => startOf(t, 10) === open);
      });
    } catch (error) {
      if (this.problem === null && !watch.lifetime.signal.aborted)
        watch.lifetime.log.warn(`History is not being saved: ${messageOf(error)}`);
      this.problem = messageOf(error);
      this.unsaved = this.unsaved.filter(({ t }) => Math.abs(Date.now() - t) < MAX_UNSAVED_MS);
      return;
    }
    this.unsaved.splice(0, rows.length);
    this.events.splice(0, events.length);
    if (statusDue) this.savedStatus = { outline, clock: performance.now() };
    this.recovered = true;
    this.problem = null;
  }

  /** The seconds that the last watcher saved and did not live to roll up. */
  private async findUnrolled(db: Db): Promise<SampleRow[]> {
    const rows = db.selectFrom("samples").where("target", "=", this.watch.target.id);
    const last = await rows
      .select("t")
      .where("step", "=", 10)
      .where("node", "=", WHOLE_TARGET)
      .orderBy("t", "desc")
      .limit(1)
      .executeTakeFirst();
    return rows
      .selectAll()
      .where("step", "=", 1)
      .where("t", ">=", last ? last.t + 10_000 : 0)
      .orderBy("t")
      .limit(10_000)
      .execute();
  }
}

export const historyWriter = stateOf((watch: Watch) => new HistoryWriter(watch));

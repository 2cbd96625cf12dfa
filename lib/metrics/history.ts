import { sql } from "kysely";
import type { Range } from "@/lib/api/common";
import type { Figures, Metric, Point, Series, TargetStatus } from "@/lib/api/metrics";
import type { Services, Target } from "@/lib/feature/services";
import { hasKeptDetail } from "@/lib/store/retention";
import { GAUGES, PEAKS, SUMS, type SampleField } from "@/lib/store/tables/metrics";
import { bucketColumn, bucketFor, startOf, stepFor, STEPS, withGaps, type Step } from "@/lib/store/tiers";
import { figuresOf, METRICS } from "./figures";
import { historyWriter, WHOLE_TARGET } from "./history-writer";
import { liveMetrics } from "./live";
import { addSample, emptySample, sumSamples, type Sample } from "./sample";
import { CONNECTING, statusDocument } from "./status";

/** A sum over more rows than this moves to a coarser step, whose edges then err by under 2% of the range. */
const MAX_ROWS_FOR_A_SUM = 3600;

export interface Source {
  services: Services;
  target: Pick<Target, "id" | "watch">;
}

export async function readStatus({ services, target }: Source): Promise<TargetStatus> {
  return target.watch
    ? liveMetrics(target.watch).status
    : ((await statusDocument.read(services.db, target.id)) ?? CONNECTING);
}

/** The rows of one step that lie in a range: those in the store, and those that have not reached it yet. */
async function rowsIn({ services, target }: Source, range: Range, node: string, maxRows?: number) {
  const usual = stepFor(range, services.settings().history, STEPS, maxRows);
  const step: Step = usual > 1 && (await hasKeptDetail(services.db, target.id, range)) ? 1 : usual;
  // A row counts if most of its step does.
  const from = step === 1 ? range.from - 500 : startOf(range.from + step * 500, step);
  const writer = target.watch && historyWriter(target.watch);
  const waiting = writer ? [...(step > 1 ? writer.unrolled : []), ...writer.unsaved] : [];
  return {
    step,
    stored: services.db
      .selectFrom("samples")
      .where("target", "=", target.id)
      .where("step", "=", step)
      .where("node", "=", node)
      .where("t", ">=", Math.min(from, startOf(range.to, step)))
      .where("t", "<=", range.to),
    waiting: waiting.filter((row) => row.node === node && row.t >= from && row.t <= range.to),
  };
}

function folded(fields: readonly SampleField[]) {
  const fold = (field: SampleField): string =>
    SUMS.includes(field as never) ? "sum" : PEAKS.includes(field as never) ? "max" : "avg";
  return fields.map((field) => sql<number | null>`${sql.raw(fold(field))}(${sql.ref(field)})`.as(field));
}

/** A range as one sample: its sums, and its latest levels. `t` is the newest row's, or 0 if there is none. */
export async function readSample(source: Source, range: Range, node = WHOLE_TARGET): Promise<Sample> {
  const { stored, waiting } = await rowsIn(source, range, node, MAX_ROWS_FOR_A_SUM);
  const sums = await stored.select(folded(SUMS)).executeTakeFirst();
  const last = await stored
    .select(["t", ...GAUGES])
    .orderBy("t", "desc")
    .limit(1)
    .executeTakeFirst();
  return { ...sumSamples([{ ...emptySample(0), ...sums, ...last }, ...waiting]), t: (waiting.at(-1) ?? last)?.t ?? 0 };
}

/** A range's worst seconds: only the peaks of this sample are whole. */
export async function readPeaks(source: Source, range: Range): Promise<Sample> {
  const { stored, waiting } = await rowsIn(source, range, WHOLE_TARGET, MAX_ROWS_FOR_A_SUM);
  return sumSamples([{ ...emptySample(0), ...(await stored.select(folded(PEAKS)).executeTakeFirst()) }, ...waiting]);
}

export async function readFigures(source: Source, range: Range, node?: string): Promise<Figures> {
  return figuresOf(await readSample(source, range, node));
}

export async function readSeries(
  source: Source,
  range: Range,
  metric: Metric,
  options: { node?: string | undefined; seconds?: number } = {},
): Promise<Series> {
  const { step, stored, waiting } = await rowsIn(source, range, options.node ?? WHOLE_TARGET);
  const seconds = options.seconds ?? bucketFor(range, step);
  const { fields, value, peak } = METRICS[metric];
  const rows = await stored
    .select([bucketColumn(seconds).as("bucket"), ...folded(fields)])
    .groupBy("bucket")
    .orderBy("bucket")
    .execute();
  const buckets = new Map(rows.map(({ bucket, ...row }) => [bucket, { ...emptySample(bucket), ...row }]));
  for (const row of waiting) {
    const t = startOf(row.t, seconds);
    buckets.set(t, addSample(buckets.get(t) ?? emptySample(t), row));
  }
  const points = [...buckets.values()].map((sample): Point => ({
    t: sample.t,
    value: value(sample),
    peak: seconds > 1 ? peak?.(sample) : undefined,
  }));
  const stepMs = seconds * 1000;
  const all = withGaps(
    points.sort((a, b) => a.t - b.t),
    stepMs,
  );
  // A second in which we were too busy to time a PING is no outage, so the line goes on across it.
  const untimed = ({ t, value }: Point): boolean => metric === "latencyMs" && value === null && buckets.has(t);
  return { ...range, stepMs, points: all.filter((point) => !untimed(point)) };
}

"use client";

import type { ReactNode } from "react";
import { useRange } from "@/components/data/useRange";
import { Loading } from "@/components/ui/States";
import { PLOT, ticksFor } from "./axes";
import { Legend } from "./Legend";
import { Overlay } from "./Overlay";
import { Plot, type PlotProps } from "./Plot";
import { type Mark, type Point, type Series, seriesColor, type Span } from "./series";
import { useHistoryStart } from "./useHistoryStart";

export interface TimeChartProps extends Pick<PlotProps, "format" | "limit"> {
  /** Names the chart for screen readers. */
  label: string;
  series: readonly Series[];
  /** The time axis. By default, from the first point to the last. */
  span?: Span;
  marks?: readonly Mark[];
  /** The value axis reaches at least this: 1 for a fraction. */
  max?: number;
  height?: number;
  /** False when the `Legend` is drawn elsewhere, such as in the panel's header. */
  legend?: boolean;
  /** Shown over a chart with no values. Null stands for values that are still loading. */
  empty?: ReactNode;
  /** What a drag does. By default it sets the page's time range; null turns it off. */
  onZoom?: ((span: Span) => void) | null;
}

export function TimeChart({
  label,
  series,
  span,
  marks = [],
  format,
  limit,
  max = 0,
  height = 168,
  legend = true,
  empty = "Nothing recorded in this range",
  onZoom,
}: TimeChartProps): ReactNode {
  const { zoomTo } = useRange();
  const drawn = series.map((one, index) => ({
    label: one.label,
    points: one.points,
    kind: one.kind ?? (index === 0 ? "area" : "line"),
    color: one.color ?? seriesColor(index),
    earlier: one.earlier ?? [],
  }));
  const points = drawn.flatMap((one) => [...one.points, ...one.earlier]);
  const highest = points.reduce(
    (most, point) => Math.max(most, point.value ?? 0, point.peak ?? 0),
    Math.max(max, limit?.value ?? 0),
  );
  const ticks = ticksFor(highest, format);
  const blank = points.every((point) => point.value === null);
  const historyStart = useHistoryStart();
  const axis = span && historyStart !== null ? trimmed(span, historyStart, points) : (span ?? extent(series));

  return (
    <div>
      <div className="relative -ml-2" style={{ height }}>
        {axis && (
          <>
            <Plot
              series={drawn}
              span={axis}
              height={height}
              ticks={ticks}
              format={blank ? () => "" : format}
              limit={limit}
            />
            <Overlay
              label={label}
              series={drawn}
              span={axis}
              marks={marks.filter(({ t }) => t >= axis.from && t <= axis.to)}
              format={format}
              top={ticks.at(-1) ?? 1}
              onZoom={onZoom === undefined ? zoomTo : onZoom}
            />
          </>
        )}
        {!axis && empty === null && <Loading height={height} />}
        {blank && empty && (
          <div
            className="pointer-events-none absolute grid place-items-center text-center text-xs text-muted"
            style={PLOT}
          >
            <span className="bg-surface px-2 py-1">{empty}</span>
          </div>
        )}
      </div>
      {legend && <Legend items={series} className="mt-1 pl-12" />}
    </div>
  );
}

const LEAST_TRIMMED_MS = 60_000;

/** Leaves out the time before a new target was first watched, but never a value: a slow log reaches further back. */
function trimmed({ from, to }: Span, start: number, points: readonly Point[]): Span {
  const first = points.reduce((least, { t, value }) => (value ? Math.min(least, t) : least), start);
  return { from: Math.max(from, Math.min(first, to - LEAST_TRIMMED_MS)), to };
}

function extent(series: readonly Series[]): Span | undefined {
  const ends = series.flatMap(({ points }) => [points[0]?.t ?? [], points.at(-1)?.t ?? []].flat());
  return ends.length === 0 ? undefined : { from: Math.min(...ends, Math.max(...ends) - 1000), to: Math.max(...ends) };
}

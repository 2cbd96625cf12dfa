import type { Tone } from "@/components/ui/tone";

export type { Range as Span } from "@/lib/api/common";

export interface Point {
  t: number;
  /** Null leaves a gap. */
  value: number | null;
  /** The most extreme second that a rolled-up point covers. */
  peak?: number | null;
}

export interface Series {
  label: string;
  /** Oldest first. */
  points: readonly Point[];
  /**
   * The first series is an area and the others are lines, unless this says otherwise.
   * A bar starts at its `t`. With `steps`, each value holds until the next.
   */
  kind?: "area" | "line" | "bar" | "steps";
  /** A CSS colour. By default, the palette's next. */
  color?: string;
  /** The same figure in the period that the reader compares with, moved onto this one. */
  earlier?: readonly Point[];
}

/** Something that happened, flagged on the time axis. */
export interface Mark {
  t: number;
  label: string;
  tone?: Tone;
}

export function seriesColor(index: number): string {
  return `var(--color-series-${(index % 6) + 1})`;
}

/** The usual distance between points. */
export function stepOf(points: readonly Point[]): number {
  const steps = points.slice(1).map((point, index) => point.t - (points[index]?.t ?? 0));
  return steps.sort((a, b) => a - b)[(steps.length - 1) >> 1] ?? 1000;
}

/** The point that stands for time `t`, if any does. */
export function pointAt({ points, kind }: Pick<Series, "points" | "kind">, t: number): Point | undefined {
  if (kind === "steps") return points.findLast((point) => point.t <= t);
  const reach = stepOf(points);
  if (kind === "bar") return points.find((point) => point.t <= t && t < point.t + reach);
  let nearest: Point | undefined;
  for (const point of points) {
    if (Math.abs(point.t - t) <= (nearest ? Math.abs(nearest.t - t) : reach)) nearest = point;
  }
  return nearest;
}

export function isLone(points: readonly Point[], index: number): boolean {
  return points[index]?.value != null && points[index - 1]?.value == null && points[index + 1]?.value == null;
}

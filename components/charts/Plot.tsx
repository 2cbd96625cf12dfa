"use client";

import { type ReactNode, useId } from "react";
import { Curve, Rectangle, Surface } from "recharts";
import { useZone } from "@/components/data/useZone";
import { PLOT, timeTicks } from "./axes";
import { isLone, type Point, type Series, type Span, stepOf } from "./series";
import { useWidth } from "./useWidth";

export interface PlotProps {
  series: readonly Required<Series>[];
  span: Span;
  height: number;
  /** The value axis, from zero up. */
  ticks: number[];
  format: (value: number) => string;
  limit?: { value: number; label: string };
}

interface Scales {
  x: (t: number) => number;
  y: (value: number) => number;
  span: Span;
}

const TIME_LABEL_WIDTH = 64;

/**
 * The drawing under a time chart, from recharts' shapes. Its whole charts bring a state store each, which alone
 * would put the Overview over its script budget and keep the tab busy at every refresh.
 */
export function Plot({ series, span, height, ticks, format, limit }: PlotProps): ReactNode {
  const [width, measure] = useWidth();
  const zone = useZone();
  const clip = useId();
  const [right, bottom] = [width - PLOT.right, height - PLOT.bottom];
  const x: Scales["x"] = (t) => PLOT.left + ((t - span.from) / (span.to - span.from)) * (right - PLOT.left);
  const y: Scales["y"] = (value) => bottom - (value / (ticks.at(-1) ?? 1)) * (bottom - PLOT.top);
  const rule = (value: number): string => `M${PLOT.left} ${Math.round(y(value)) + 0.5}H${right}`;
  const times = [...timeTicks(span, Math.max(2, (right - PLOT.left) / TIME_LABEL_WIDTH), zone)];

  return (
    <div ref={measure} aria-hidden className="h-full overflow-clip fill-muted text-2xs tabular-nums">
      {right > PLOT.left && (
        <Surface width={width} height={height} className="absolute">
          {ticks.map((value) => (
            <g key={value}>
              <path d={rule(value)} className={value === 0 ? "stroke-edge" : "stroke-line"} />
              <text x={PLOT.left - 7} y={y(value) + 4} textAnchor="end">
                {format(value).replace(/\.0%$/, "%")}
              </text>
            </g>
          ))}
          {/* Moved by a transform, which the browser does not count as a shift of the layout. */}
          {times.map(
            ([t, label]) =>
              x(t) < right - 16 && (
                <text key={t} transform={`translate(${x(t)} ${height - 5})`} textAnchor="middle">
                  {label}
                </text>
              ),
          )}
          <clipPath id={clip}>
            <rect x={PLOT.left} width={right - PLOT.left + 2} height={bottom + 2} />
          </clipPath>
          <g clipPath={`url(#${clip})`}>
            {series.map((one, index) =>
              one.kind === "bar" ? (
                <Bars key={index} {...one} x={x} y={y} span={span} />
              ) : (
                <Line key={index} {...one} x={x} y={y} span={span} />
              ),
            )}
          </g>
          {limit && (
            <g>
              <path d={rule(limit.value)} strokeDasharray="4 4" className="stroke-bad/70" />
              <text x={PLOT.left + 4} y={y(limit.value) + 13}>
                {limit.label}
              </text>
            </g>
          )}
        </Surface>
      )}
    </div>
  );
}

function Bars({ points, color, x, y }: Required<Series> & Scales): ReactNode {
  const slot = x(stepOf(points)) - x(0);
  const width = Math.min(Math.max(slot - 1.5, 1.5), 48);
  return points.map(({ t, value }) => {
    const height = Math.max(y(0) - y(value ?? 0), 2);
    return (
      Boolean(value) && (
        <Rectangle
          key={t}
          x={x(t) + (slot - width) / 2}
          y={y(0) - height}
          width={width}
          height={height}
          radius={[1.5, 1.5, 0, 0]}
          fill={color}
        />
      )
    );
  });
}

function Line({ points: given, earlier, kind, color, x, y, span }: Required<Series> & Scales): ReactNode {
  const fade = useId();
  const last = given.at(-1);
  const points = kind === "steps" && last ? [...given, { ...last, t: Math.max(last.t, span.to) }] : given;
  const curveOf = (
    valueOf: (point: Point) => number | null | undefined,
    along = points,
  ): Parameters<typeof Curve>[0] => ({
    type: kind === "steps" ? "stepAfter" : "linear",
    points: along.map((point) => {
      const value = valueOf(point);
      return { x: x(point.t), y: value == null ? null : y(value) };
    }),
    fill: "none",
  });
  const curve = curveOf((point) => point.value);
  const peaked = points.some(({ peak, value }) => peak != null && peak !== value);
  return (
    <g>
      <linearGradient id={fade} x2="0" y2="1">
        <stop offset="0" style={{ stopColor: color, stopOpacity: 0.18 }} />
        <stop offset="1" style={{ stopColor: color, stopOpacity: 0.01 }} />
      </linearGradient>
      {kind !== "line" && <Curve {...curve} baseLine={y(0)} fill={`url(#${fade})`} />}
      {earlier.length > 0 && (
        <Curve {...curveOf((point) => point.value, earlier)} stroke={color} strokeOpacity={0.7} strokeDasharray="2 3" />
      )}
      {peaked && <Curve {...curveOf((point) => point.peak ?? point.value)} stroke={color} strokeOpacity={0.3} />}
      <Curve {...curve} stroke={color} strokeWidth={1.5} strokeLinejoin="round" />
      {points.map(
        ({ t, value }, index) =>
          isLone(points, index) && <circle key={index} cx={x(t)} cy={y(value ?? 0)} r={1.75} fill={color} />,
      )}
    </g>
  );
}

"use client";

import { clsx } from "clsx";
import { type KeyboardEvent, type PointerEvent, type ReactNode, useEffect, useId, useState } from "react";
import { Time } from "@/components/ui/Time";
import { TONE_TEXT } from "@/components/ui/tone";
import { UNKNOWN } from "@/lib/format/numbers";
import { PLOT } from "./axes";
import { setCrosshair, useCrosshair } from "./crosshair";
import { type Mark, type Point, pointAt, type Series, type Span } from "./series";

interface OverlayProps {
  label: string;
  series: readonly Required<Series>[];
  marks: readonly Mark[];
  span: Span;
  format: (value: number) => string;
  onZoom: ((span: Span) => void) | null;
}

/** A shorter drag, as a share of the width, is a click. */
const LEAST_DRAG = 0.015;
const KEY_STEPS = 60;

/** What lies over a plot: its marks, the shared crosshair with its read-out, and the range being dragged. */
export function Overlay({ label, series, marks, span, format, onZoom }: OverlayProps): ReactNode {
  const chart = useId();
  const crosshair = useCrosshair();
  const [anchor, setAnchor] = useState<number | null>(null);
  useEffect(() => () => setCrosshair(null), []);

  const length = span.to - span.from;
  const share = (t: number): number => (t - span.from) / length;
  const left = (t: number): string => `${share(t) * 100}%`;
  const t = crosshair && crosshair.t >= span.from && crosshair.t <= span.to ? crosshair.t : null;
  const moveTo = (time: number): void => setCrosshair({ chart, t: Math.min(Math.max(time, span.from), span.to) });

  function timeOf(event: PointerEvent): number {
    const box = event.currentTarget.getBoundingClientRect();
    return span.from + ((event.clientX - box.left) / box.width) * length;
  }

  function startDrag(event: PointerEvent): void {
    moveTo(timeOf(event));

    if (!onZoom || event.button !== 0) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    setAnchor(timeOf(event));
  }

  function endDrag(): void {
    setAnchor(null);
    if (anchor === null || t === null || Math.abs(t - anchor) < length * LEAST_DRAG) return;
    onZoom?.({ from: Math.floor(Math.min(anchor, t) / 1000) * 1000, to: Math.ceil(Math.max(anchor, t) / 1000) * 1000 });
  }

  function press(event: KeyboardEvent): void {
    if (event.key === "Enter") return endDrag();
    if (event.key === "Escape") return setAnchor(null);
    if (event.key !== "ArrowLeft" && event.key !== "ArrowRight") return;
    event.preventDefault();
    setAnchor(event.shiftKey && onZoom ? (anchor ?? t ?? span.to) : null);
    moveTo((t ?? span.to) + ((event.key === "ArrowLeft" ? -1 : 1) * length) / KEY_STEPS);
  }

  function leave(): void {
    setAnchor(null);
    setCrosshair(null);
  }

  return (
    <div
      role="group"
      tabIndex={0}
      aria-roledescription="chart"
      aria-label={label}
      aria-description={`Arrow keys read values.${onZoom ? " Shift and arrow keys select a range, and Enter zooms to it." : ""}`}
      className="absolute cursor-crosshair touch-pan-y select-none"
      style={PLOT}
      onPointerMove={(event) => moveTo(timeOf(event))}
      onPointerDown={startDrag}
      onPointerUp={endDrag}
      onPointerCancel={leave}
      onPointerLeave={(event) => event.pointerType !== "touch" && leave()}
      onBlur={() => crosshair?.chart === chart && leave()}
      onKeyDown={press}
    >
      {marks.map((mark, index) => (
        <span
          key={index}
          className={clsx(
            "absolute inset-y-0 border-l border-dashed border-current/50",
            TONE_TEXT[mark.tone ?? "neutral"],
          )}
          style={{ left: left(mark.t) }}
        >
          <span className="absolute -top-1.5 -left-[3.5px] size-1.5 rotate-45 bg-current" />
        </span>
      ))}
      {anchor !== null && t !== null && (
        <span
          className="absolute inset-y-0 border-x border-accent/60 bg-accent/12"
          style={{ left: left(Math.min(anchor, t)), width: `${(Math.abs(t - anchor) / length) * 100}%` }}
        />
      )}
      {t !== null && <span className="absolute inset-y-0 border-l border-ink/40" style={{ left: left(t) }} />}
      {t !== null && (
        // The spacer gives way, so that a read-out too wide for its side of the crosshair still stays in the chart.
        <div
          className={clsx(
            "pointer-events-none absolute inset-x-0 top-0 z-2 flex",
            share(t) > 0.5 && "flex-row-reverse",
          )}
        >
          <span style={{ width: `calc(${Math.min(share(t), 1 - share(t)) * 100}% + 10px)` }} />
          <div
            role={crosshair?.chart === chart ? "status" : undefined}
            className="max-w-[min(24rem,100%)] shrink-0 rounded-md border border-edge bg-surface px-2.5 py-1.5 text-xs/5 shadow-float"
          >
            <Readout
              t={t}
              series={series}
              format={format}
              full={crosshair?.chart === chart}
              marks={marks.filter((mark) => Math.abs(mark.t - t) <= length / KEY_STEPS)}
            />
          </div>
        </div>
      )}
    </div>
  );
}

type ReadoutProps = Pick<OverlayProps, "series" | "format" | "marks"> & { t: number; full: boolean };

/** The values at `t`. Only the chart under the pointer gives names, the time and its marks. */
function Readout({ t, series, format, marks, full }: ReadoutProps): ReactNode {
  const found = series.map((one) => ({
    ...one,
    point: pointAt(one, t),
    before: pointAt({ ...one, points: one.earlier }, t),
  }));
  const text = (point: Point | undefined): string => (point?.value == null ? UNKNOWN : format(point.value));
  return (
    <>
      {full && (
        <div className="text-muted">
          <Time at={found[0]?.point?.t ?? t} />
        </div>
      )}
      {found.map(({ label, color, point, earlier, before }, index) => (
        <div key={index} className="flex items-center gap-1.5">
          <span className="size-2 shrink-0 rounded-xs" style={{ background: color }} />
          {full && <span className="mr-auto truncate pr-2">{label}</span>}
          <span className="font-medium whitespace-nowrap tabular-nums">{text(point)}</span>
          {full && point?.peak != null && point.peak !== point.value && (
            <span className="whitespace-nowrap text-muted tabular-nums">
              {point.peak < (point.value ?? 0) ? "low" : "peak"} {format(point.peak)}
            </span>
          )}
          {full && earlier.length > 0 && (
            <span className="whitespace-nowrap text-muted tabular-nums">was {text(before)}</span>
          )}
        </div>
      ))}
      {full &&
        marks.slice(0, 4).map((mark, index) => (
          <div
            key={index}
            className={clsx("mt-1 line-clamp-2 border-t pt-1 wrap-anywhere", TONE_TEXT[mark.tone ?? "neutral"])}
          >
            {mark.label}
          </div>
        ))}
    </>
  );
}

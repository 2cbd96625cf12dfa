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
  /** The top of the value axis. */
  top: number;
  onZoom: ((span: Span) => void) | null;
}

/** A shorter drag, as a share of the width, is a click. */
const LEAST_DRAG = 0.015;
const KEY_STEPS = 60;
/** More marks than this keep only their heads, since a year of deploys would paint the chart over. */
const MOST_RULED_MARKS = 24;

/** What lies over a plot: its marks, the shared crosshair with its read-out, and the range being dragged. */
export function Overlay({ label, series, marks, span, format, top, onZoom }: OverlayProps): ReactNode {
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
            "absolute inset-y-0 border-l border-dashed",
            marks.length > MOST_RULED_MARKS ? "border-transparent" : "border-current/50",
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
        <Beside share={share(t)} low={series.some((one) => (pointAt(one, t)?.value ?? 0) > top / 2)}>
          <Readout
            t={t}
            series={series}
            format={format}
            full={crosshair?.chart === chart}
            marks={marks.filter((mark) => Math.abs(mark.t - t) <= length / KEY_STEPS)}
          />
        </Beside>
      )}
    </div>
  );
}

/** Places a read-out on the crosshair's roomier side, and `low` where the line is high. It may cover the value axis. */
function Beside({ share, low, children }: { share: number; low: boolean; children: ReactNode }): ReactNode {
  const onLeft = share > 0.5;
  const gap = `(100% - ${PLOT.left}px) * ${onLeft ? 1 - share : share} + ${onLeft ? 10 : PLOT.left + 10}px`;
  return (
    <div
      className={clsx(
        "pointer-events-none absolute right-0 z-2 flex",
        low ? "bottom-1" : "top-0",
        onLeft && "flex-row-reverse",
      )}
      style={{ left: -PLOT.left }}
    >
      {/* It gives way, so that a wide read-out stays inside the chart. */}
      <span style={{ width: `calc(${gap})` }} />
      {children}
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
    <div
      role={full ? "status" : undefined}
      className="max-w-[min(24rem,100%)] shrink-0 rounded-md border border-edge bg-surface px-2.5 py-1.5 text-xs/5 shadow-float"
    >
      {full && (
        <div className="text-muted">
          <Time at={found[0]?.point?.t ?? t} />
        </div>
      )}
      {found.map(({ label, color, point, earlier, before }, index) => (
        <div key={index} className="flex items-center gap-1.5 whitespace-nowrap tabular-nums">
          <span className="size-2 shrink-0 rounded-xs" style={{ background: color }} />
          {full && <span className="mr-auto truncate pr-2">{label}</span>}
          {full && point?.peak != null && point.peak !== point.value && (
            <span className="text-muted">
              {point.peak < (point.value ?? 0) ? "low" : "peak"} {format(point.peak)}
            </span>
          )}
          {full && earlier.length > 0 && <span className="text-muted">was {text(before)}</span>}
          <span className={clsx("text-right font-medium", full && "min-w-12")}>{text(point)}</span>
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
    </div>
  );
}

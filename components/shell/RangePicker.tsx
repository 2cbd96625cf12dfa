"use client";

import { Clock, Link2, Play, ZoomOut } from "lucide-react";
import { useQueryState } from "nuqs";
import { type ReactNode, type SubmitEvent, useState } from "react";
import type { Span } from "@/components/charts/series";
import { useHydrated } from "@/components/data/useHydrated";
import { type Comparison, COMPARISONS, DEFAULT_WINDOW, useRange } from "@/components/data/useRange";
import { useZone, zoneParser } from "@/components/data/useZone";
import { Button } from "@/components/ui/Button";
import { CopyButton } from "@/components/ui/Code";
import { Field, Input } from "@/components/ui/Form";
import { closePopover, MenuItem, Popover } from "@/components/ui/Menu";
import { Tabs } from "@/components/ui/Tabs";
import { formatDate, formatDuration, formatIso, formatTime, type Zone } from "@/lib/format/time";

/** As far back as history goes by default. */
const LONGEST = 396 * 86_400;
export const WINDOWS = [60, 300, 900, 3600, 6 * 3600, 86_400, 7 * 86_400, 30 * 86_400, LONGEST];

export function windowLabel(seconds: number): string {
  if (seconds === LONGEST) return "Last 13 months";
  return `Last ${formatDuration(seconds * 1000)
    .replace(/^1 d$/, "24 h")
    .replace(/^(\d+) d$/, "$1 days")}`;
}

/** A day is named once, and not at all if the whole range is today. */
function spanLabel({ from, to }: Span, zone: Zone): string {
  const time = (at: number): string => formatTime(at, zone).slice(0, to - from < 600_000 ? 8 : 5);
  const [first, last, today] = [from, to, Date.now()].map((at) => formatDate(at, zone));
  if (first !== last) return `${first}, ${time(from)} – ${last}, ${time(to)}`;
  return `${first === today ? "" : `${first}, `}${time(from)} – ${time(to)}`;
}

/** The page's address with the range fixed, so that whoever opens it later sees the same. */
function absoluteLink(span: Span): string {
  const url = new URL(location.href);
  url.searchParams.delete("window");
  url.searchParams.set("from", String(span.from));
  url.searchParams.set("to", String(span.to));
  return url.href;
}

export function RangePicker(): ReactNode {
  const range = useRange();
  const zone = useZone();
  const hydrated = useHydrated();
  const { fixed } = range;

  function zoomOut({ from, to }: Span): void {
    const end = Math.min(to + (to - from) / 2, Date.now());
    range.zoomTo({ from: end - (to - from) * 2, to: end });
  }

  const label = (
    <span className="truncate tabular-nums">
      <span className="sr-only">Time range: </span>
      {fixed ? hydrated && spanLabel(fixed, zone) : windowLabel(range.seconds)}
      {zone === "utc" && <span className="text-muted"> UTC</span>}
      {range.compare && (
        <span className="text-muted max-sm:hidden"> vs {COMPARISONS[range.compare].label.toLowerCase()}</span>
      )}
    </span>
  );

  return (
    <div className="flex min-w-0 items-center gap-1">
      {fixed && (
        <Button
          variant="ghost"
          icon={ZoomOut}
          aria-label="Zoom out"
          title="Zoom out"
          className="max-sm:hidden"
          onClick={() => zoomOut(fixed)}
        />
      )}
      {fixed && (
        <Button
          variant="ghost"
          icon={Play}
          aria-label="Back to live"
          title="Back to live"
          className="max-sm:hidden"
          onClick={() => range.setWindow(DEFAULT_WINDOW)}
        />
      )}
      <Popover icon={Clock} label={label} className="max-sm:max-w-32" panelClassName="w-80 sm:w-96">
        <div className="sm:flex">
          <div className="grid shrink-0 grid-cols-2 p-1 max-sm:border-b sm:w-36 sm:grid-cols-1 sm:border-r">
            {WINDOWS.map((seconds) => (
              <MenuItem
                key={seconds}
                selected={!fixed && seconds === range.seconds}
                onSelect={() => range.setWindow(seconds)}
              >
                {windowLabel(seconds)}
              </MenuItem>
            ))}
          </div>
          <div className="min-w-0 flex-1 space-y-3 p-3">
            <CustomRange key={zone} />
            <RangeOptions />
          </div>
        </div>
      </Popover>
      <CopyButton
        size="md"
        icon={Link2}
        aria-label="Copy a link to this view"
        title="Copy a link to this view"
        className="max-sm:hidden"
        text={() => absoluteLink(range.spanAt(Date.now()))}
      />
    </div>
  );
}

function CustomRange(): ReactNode {
  const range = useRange();
  const zone = useZone();
  const [initial] = useState(() => range.spanAt(Date.now()));
  const [error, setError] = useState<string>();

  function apply(event: SubmitEvent<HTMLFormElement>): void {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    const read = (name: string): number => Date.parse(`${String(form.get(name))}${zone === "utc" ? "Z" : ""}`);
    const span = { from: read("from"), to: read("to") };
    if (!(span.from < span.to)) return setError("The end must come after the start.");
    range.zoomTo(span);
    closePopover(event.currentTarget);
  }

  const bounds = { type: "datetime-local", step: 1, required: true, min: "2000-01-01T00:00", max: "2200-01-01T00:00" };
  return (
    <form onSubmit={apply} className="space-y-2">
      <Field label="From">
        <Input name="from" {...bounds} defaultValue={formatIso(initial.from, zone)} className="w-full text-xs" />
      </Field>
      <Field label="To" error={error}>
        <Input name="to" {...bounds} defaultValue={formatIso(initial.to, zone)} className="w-full text-xs" />
      </Field>
      <div className="flex justify-between">
        <Button type="submit" size="sm">
          Apply range
        </Button>
        <CopyButton icon={Link2} className="sm:hidden" text={() => absoluteLink(range.spanAt(Date.now()))}>
          Copy link
        </CopyButton>
      </div>
    </form>
  );
}

function RangeOptions(): ReactNode {
  const { compare, setCompare } = useRange();
  const [zone, setZone] = useQueryState("tz", zoneParser);
  return (
    <div className="grid grid-cols-[auto_1fr] items-center justify-items-end gap-y-2 border-t pt-3 text-xs font-medium">
      <span className="justify-self-start">Compare</span>
      <Tabs<Comparison | "off">
        label="Compare with the period before"
        value={compare ?? "off"}
        onChange={(value) => setCompare(value === "off" ? null : value)}
        options={[
          { value: "off", label: "Off" },
          { value: "day", label: "Day" },
          { value: "week", label: "Week" },
        ]}
      />
      <span className="justify-self-start">Times</span>
      <Tabs<Zone>
        label="Time zone"
        value={zone}
        onChange={(value) => void setZone(value)}
        options={[
          { value: "local", label: "Local" },
          { value: "utc", label: "UTC" },
        ]}
      />
    </div>
  );
}

"use client";

import type { ReactNode } from "react";
import { useRangeApi } from "@/components/data/useApi";
import type { Tone } from "@/components/ui/tone";
import type { TimelineEvent } from "@/lib/api/activity";
import type { Mark } from "./series";
import { TimeChart, type TimeChartProps } from "./TimeChart";
import { type MetricLine, useMetricLines } from "./useMetricLines";

const EVENT_TONES: Partial<Record<TimelineEvent["kind"], Tone>> = {
  bump: "info",
  invalidation: "info",
  restart: "warn",
  failover: "warn",
  flush: "bad",
};

/** The target's actions, restarts, flushes and deploys in the page's time range. */
export function useMarks(): Mark[] {
  const events = useRangeApi("GET /targets/:target/events", { every: 5000 }).data?.events ?? [];
  return events.map((event) => ({ t: event.at, label: event.label, tone: EVENT_TONES[event.kind] }));
}

type MetricChartProps = Omit<TimeChartProps, "series" | "span" | "marks"> & { lines: readonly MetricLine[] };

/** The current target's metrics over the page's time range, with its events and any comparison. */
export function MetricChart({ lines, empty, ...chart }: MetricChartProps): ReactNode {
  const { series, span, error } = useMetricLines(lines);
  return (
    <TimeChart
      {...chart}
      series={series}
      span={span}
      marks={useMarks()}
      empty={span ? empty : error && "This could not be loaded"}
    />
  );
}

import { clsx } from "clsx";
import type { ReactNode } from "react";
import { COMPARISONS, useRange } from "@/components/data/useRange";
import { type Series, seriesColor } from "./series";

interface LegendProps {
  items: readonly Omit<Series, "points">[];
  /** Whether the chart also shows an earlier period. By default, whether any item has one. */
  compared?: boolean;
  className?: string;
}

/** Names a chart's series. One alone needs no naming. */
export function Legend({ items, compared = items.some(({ earlier }) => earlier), className }: LegendProps): ReactNode {
  const { compare } = useRange();
  const entries: { label: string; color?: string; dotted?: boolean }[] = [
    ...(items.length > 1 ? items : []),
    ...(compared && compare ? [{ label: COMPARISONS[compare].label, color: "currentColor", dotted: true }] : []),
  ];
  if (entries.length === 0) return null;
  return (
    <ul className={clsx("flex max-w-full flex-wrap gap-x-3 text-xs text-muted", className)}>
      {entries.map(({ label, color, dotted }, index) => (
        <li key={index} className="flex max-w-full items-center gap-1.5">
          <span
            className="w-2.5 shrink-0 border-t-2"
            style={{ borderColor: color ?? seriesColor(index), borderStyle: dotted ? "dotted" : "solid" }}
          />
          <span className="truncate">{label}</span>
        </li>
      ))}
    </ul>
  );
}

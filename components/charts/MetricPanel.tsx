"use client";

import { clsx } from "clsx";
import type { ComponentProps, ReactNode } from "react";
import { useRange } from "@/components/data/useRange";
import { Panel } from "@/components/ui/Panel";
import { Legend } from "./Legend";
import { MetricChart } from "./MetricChart";

type MetricPanelProps = Omit<ComponentProps<typeof MetricChart>, "label"> & {
  title: string;
  hint?: ReactNode;
  className?: string;
};

export function MetricPanel({ title, hint, className, ...chart }: MetricPanelProps): ReactNode {
  const compared = useRange().compare !== null;
  const inHeader = chart.lines.every(({ node }) => !node);
  return (
    <Panel
      title={title}
      hint={hint}
      className={className}
      actions={inHeader && <Legend items={chart.lines} compared={compared} />}
    >
      {/* Where a neighbour's header wraps, the charts still line up. */}
      <div className={clsx(inHeader && "flex h-full flex-col justify-end")}>
        <MetricChart label={title} legend={!inHeader} {...chart} />
      </div>
    </Panel>
  );
}

"use client";

import type { ReactNode } from "react";
import { MetricChart } from "@/components/charts/MetricChart";
import { useRangeApi } from "@/components/data/useApi";
import { Badge } from "@/components/ui/Badge";
import { type Column, DataTable } from "@/components/ui/DataTable";
import { Panel } from "@/components/ui/Panel";
import { EmptyLine, Loaded } from "@/components/ui/States";
import { Time } from "@/components/ui/Time";
import type { TimelineEvent } from "@/lib/api/activity";
import { formatPercent } from "@/lib/format/numbers";

type Row = Pick<TimelineEvent, "at" | "label"> & { kind: string };

const COLUMNS: Column<Row & { id: number }>[] = [
  { id: "at", header: "When", cell: ({ at }) => <Time at={at} /> },
  { id: "event", header: "Event", grow: true, cell: ({ label }) => <span title={label}>{label}</span> },
  { id: "kind", header: "Kind", hideBelow: "sm", cell: ({ kind }) => <Badge>{kind.replace("-", " ")}</Badge> },
];

/** What happened in the page's range, over the hit rate. */
export function Timeline(): ReactNode {
  const query = useRangeApi("GET /targets/:target/events", { every: 5000 });
  const findings = useRangeApi("GET /targets/:target/finding-history", { every: 5000 }).data?.findings ?? [];
  const turns = findings
    .filter(({ severity }) => severity !== "info")
    .flatMap(({ openedAt, closedAt, name, publicSubject }): Row[] => [
      { at: openedAt, kind: "finding", label: `${name} opened: ${publicSubject}` },
      ...(closedAt === null ? [] : [{ at: closedAt, kind: "finding", label: `${name} closed: ${publicSubject}` }]),
    ]);
  return (
    <Panel title="Timeline" hint="Actions, findings, restarts, flushes and deploys, over the hit rate" flush>
      <div className="border-b px-4 py-3">
        <MetricChart
          label="Hit rate"
          lines={[{ metric: "hitRate", label: "Hit rate" }]}
          format={formatPercent}
          max={1}
          height={140}
          legend={false}
          empty="No reads in this range"
        />
      </div>
      <Loaded query={query} height={44}>
        {({ events }) => (
          <DataTable
            label="Timeline"
            rows={[...events, ...turns].sort((a, b) => b.at - a.at).map((row, id) => ({ ...row, id }))}
            columns={COLUMNS}
            rowKey={({ id }) => id}
            maxHeight={260}
            empty={<EmptyLine>Nothing happened in this range.</EmptyLine>}
          />
        )}
      </Loaded>
    </Panel>
  );
}

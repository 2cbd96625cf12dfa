"use client";

import { useQueryState } from "nuqs";
import type { ReactNode } from "react";
import { useRangeApi } from "@/components/data/useApi";
import { CellButton } from "@/components/ui/Button";
import { type Column, DataTable } from "@/components/ui/DataTable";
import { Panel } from "@/components/ui/Panel";
import { EmptyLine, Loaded } from "@/components/ui/States";
import { Time } from "@/components/ui/Time";
import type { Finding } from "@/lib/api/findings";
import { formatDuration } from "@/lib/format/time";
import { FindingInUrl } from "./FindingInUrl";
import { SeverityBadge } from "./SeverityBadge";

const lasted = ({ openedAt, closedAt }: Finding): number | null => closedAt && closedAt - openedAt;

/** The findings of the page's range. Each opens with the evidence that was stored for it. */
export function PastFindings(): ReactNode {
  const query = useRangeApi("GET /targets/:target/finding-history", { every: 5000 });
  const [, setLinked] = useQueryState("finding");
  const show = ({ id }: Finding): void => void setLinked(id);
  const columns: Column<Finding>[] = [
    {
      id: "opened",
      header: "Opened",
      sort: ({ openedAt }) => openedAt,
      cell: ({ openedAt }) => <Time at={openedAt} />,
    },
    {
      id: "severity",
      header: "Severity",
      hideBelow: "sm",
      cell: ({ severity }) => <SeverityBadge severity={severity} />,
    },
    {
      id: "finding",
      header: "Finding",
      grow: true,
      sort: ({ name }) => name,
      cell: (finding) => (
        <>
          <CellButton onClick={() => show(finding)} className="mr-2 font-medium">
            {finding.name}
          </CellButton>
          <span className="text-muted">{finding.title}</span>
        </>
      ),
    },
    {
      id: "lasted",
      header: "Lasted",
      align: "right",
      sort: lasted,
      cell: (finding) => (finding.closedAt === null ? "Open" : formatDuration(lasted(finding))),
    },
  ];
  return (
    <>
      <Panel title="Findings" hint="Open at any time in this range" flush>
        <Loaded query={query} height={44}>
          {({ findings }) => (
            <DataTable
              label="Findings"
              rows={findings}
              columns={columns}
              rowKey={({ id }) => id}
              defaultSort="-opened"
              onRowClick={show}
              maxHeight={330}
              empty={<EmptyLine>Nothing was found in this range.</EmptyLine>}
            />
          )}
        </Loaded>
      </Panel>
      <FindingInUrl />
    </>
  );
}

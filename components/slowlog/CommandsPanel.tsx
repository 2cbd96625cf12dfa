"use client";

import type { ReactNode } from "react";
import { useRangeApi } from "@/components/data/useApi";
import { type Column, DataTable } from "@/components/ui/DataTable";
import { Panel } from "@/components/ui/Panel";
import { Empty, Loaded } from "@/components/ui/States";
import type { CommandTime } from "@/lib/api/slowlog";
import { formatPercent, formatRate } from "@/lib/format/numbers";
import { formatMicros } from "@/lib/format/time";
import { CommandCell, figureColumn } from "./cells";

const COLUMNS: Column<CommandTime>[] = [
  {
    id: "command",
    header: "Command",
    width: 96,
    cell: (row) => <CommandCell command={row.command} on={null} />,
    sort: (row) => row.command,
  },
  figureColumn("callsPerSec", "Calls", formatRate),
  figureColumn("meanUs", "Each", formatMicros),
  figureColumn("totalUs", "Total", formatMicros, { hideBelow: "sm" }),
  figureColumn("share", "Share", formatPercent, { bar: (row) => row.share }),
];

export function CommandsPanel(): ReactNode {
  const query = useRangeApi("GET /targets/:target/commands", { every: 5000 });
  return (
    <Panel flush title="Time by command" hint="Every command, slow or not">
      <Loaded query={query} height={200}>
        {({ commands }) => (
          <DataTable
            label="Time by command"
            rows={commands}
            columns={COLUMNS}
            rowKey={(row) => row.command}
            defaultSort="-share"
            maxHeight={400}
            empty={
              <Empty title="No commands on record">
                They are added up every 10 s from INFO commandstats, less Cachescope’s own. Some servers leave that
                section out.
              </Empty>
            }
          />
        )}
      </Loaded>
    </Panel>
  );
}

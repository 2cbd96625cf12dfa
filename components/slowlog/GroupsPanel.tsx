"use client";

import { useQueryState } from "nuqs";
import type { ReactNode } from "react";
import { CellButton } from "@/components/ui/Button";
import { type Column, DataTable } from "@/components/ui/DataTable";
import { Panel } from "@/components/ui/Panel";
import { Tabs } from "@/components/ui/Tabs";
import { Age } from "@/components/ui/Time";
import type { SlowClient, SlowGroup, SlowSummary } from "@/lib/api/slowlog";
import { formatCount } from "@/lib/format/numbers";
import { ClientCell, CommandCell, commandOf, figureColumn } from "./cells";
import { LOGS, useSlowFilter } from "./useSlowFilter";

const VIEWS = [
  { value: "command", label: "By command" },
  { value: "client", label: "By client" },
];
const MAX_HEIGHT = 330;

function columnsFor<Row extends SlowGroup | SlowClient>(
  header: string,
  name: (row: Row) => ReactNode,
  select: (row: Row) => void,
  format: (amount: number) => string,
): Column<Row>[] {
  const cell = (row: Row): ReactNode => <CellButton onClick={() => select(row)}>{name(row)}</CellButton>;
  return [
    { id: "name", header, cell },
    figureColumn<Row, "count">("count", "Count", formatCount, { width: 56 }),
    figureColumn<Row, "total">("total", "Total", format, { bar: (row) => row.total }),
    figureColumn<Row, "p99">("p99", "p99", format, { hideBelow: "sm" }),
    figureColumn<Row, "max">("max", "Worst", format, { hideBelow: "md" }),
    {
      id: "last",
      header: "Last seen",
      align: "right",
      width: 104,
      hideBelow: "md",
      cell: (row) => <Age at={row.lastAt} />,
      sort: (row) => row.lastAt,
    },
  ];
}

export function GroupsPanel({ summary }: { summary: SlowSummary }): ReactNode {
  const [{ log }, setFilter] = useSlowFilter();
  const [view, setView] = useQueryState("by", { defaultValue: "command" });
  const { format, label } = LOGS[log];
  const selectGroup = ({ command, pattern }: SlowGroup): void => void setFilter({ command, pattern });
  const selectClient = ({ name, host }: SlowClient): void => void setFilter({ clientName: name, clientHost: host });
  return (
    <Panel
      flush
      title={label}
      hint="Pick a row to see only its entries"
      actions={<Tabs label="Grouping" value={view} onChange={(next) => void setView(next)} options={VIEWS} />}
    >
      {view === "client" ? (
        <DataTable
          key="clients"
          label="Entries by client"
          rows={summary.clients}
          rowKey={({ name, host }) => `${name} ${host}`}
          columns={columnsFor(
            "Client",
            (row) => (
              <ClientCell name={row.name} address={row.host} />
            ),
            selectClient,
            format,
          )}
          onRowClick={selectClient}
          defaultSort="-total"
          maxHeight={MAX_HEIGHT}
        />
      ) : (
        <DataTable
          key="commands"
          label="Entries by command"
          rows={summary.groups}
          rowKey={(row) => `${commandOf(row)} ${row.pattern}`}
          columns={columnsFor(
            "Command and keys",
            (row) => (
              <CommandCell command={commandOf(row)} on={row.pattern} />
            ),
            selectGroup,
            format,
          )}
          onRowClick={selectGroup}
          defaultSort="-total"
          maxHeight={MAX_HEIGHT}
        />
      )}
    </Panel>
  );
}

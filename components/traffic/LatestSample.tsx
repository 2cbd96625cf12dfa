"use client";

import type { ReactNode } from "react";
import { useApi } from "@/components/data/useApi";
import { NamespaceLink } from "@/components/census/NamespaceLink";
import type { Column } from "@/components/ui/columns";
import { DataTable } from "@/components/ui/DataTable";
import { Panel } from "@/components/ui/Panel";
import { Empty } from "@/components/ui/States";
import { Age } from "@/components/ui/Time";
import type { TrafficSample } from "@/lib/api/traffic";
import { approximately, formatPercent, formatRate, plural } from "@/lib/format/numbers";
import { KeyButton } from "./hotKeyColumns";
import { RecurringSwitch } from "./RecurringSwitch";

type Row = TrafficSample["namespaces"][number];

const SHOWN_CROWDED_KEYS = 3;

function columnsFor({ ms }: TrafficSample): Column<Row>[] {
  const figure = (
    id: string,
    header: string,
    sort: (row: Row) => number | null,
    format: (value: number | null) => string,
    hideBelow?: "sm",
  ): Column<Row> => ({ id, header, align: "right", hideBelow, sort, cell: (row) => approximately(format(sort(row))) });
  const rate = (count: number): number => (count * 1000) / ms;
  return [
    {
      id: "name",
      header: "Namespace",
      sort: ({ name }) => name,
      cell: ({ name, db }) => <NamespaceLink name={name} db={db} />,
    },
    figure("reads", "Reads", ({ reads }) => rate(reads), formatRate),
    figure("writes", "Writes", ({ writes }) => rate(writes), formatRate, "sm"),
    figure("hits", "Hit rate", (row) => (row.examined ? 1 - row.misses / row.reads : null), formatPercent),
    figure(
      "unfilled",
      "Misses never filled",
      (row) => (row.examined ? rate(row.unfilledMisses) : null),
      formatRate,
      "sm",
    ),
  ];
}

/** What the newest traffic sample saw besides hot keys. */
export function LatestSample(): ReactNode {
  const latest = useApi("GET /targets/:target/traffic-samples").data?.latest;
  const crowded = latest?.crowdedKeys.slice(0, SHOWN_CROWDED_KEYS) ?? [];
  return (
    <Panel
      flush
      title="Traffic sample"
      hint={
        latest && (
          <>
            {plural(latest.commands, "command")}, {formatPercent(latest.coverage, 0)} of those sent,{" "}
            <Age at={latest.at} />
          </>
        )
      }
      actions={<RecurringSwitch />}
      footer={
        latest &&
        crowded.length + latest.notes.length > 0 && (
          <>
            {crowded.map(({ key, db, fills }) => (
              <p key={`${db} ${key}`}>
                {fills} callers filled <KeyButton name={key} db={db} /> at once.
              </p>
            ))}
            {latest.notes.map((note) => (
              <p key={note}>{note}</p>
            ))}
          </>
        )
      }
    >
      {latest ? (
        <DataTable
          label="Sampled namespaces"
          rows={latest.namespaces}
          columns={columnsFor(latest)}
          rowKey={({ db, name }) => `${db} ${name}`}
          defaultSort="-reads"
          maxHeight={260}
          empty={<Empty title="No key was read or written during the sample" />}
        />
      ) : (
        <Empty title="No sample yet">
          A sample shows each namespace&apos;s reads, writes and hit rate, misses that are never filled, and keys that
          many callers fill at once.
        </Empty>
      )}
    </Panel>
  );
}

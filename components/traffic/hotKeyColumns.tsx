"use client";

import type { ReactNode } from "react";
import { NamespaceLink } from "@/components/census/NamespaceLink";
import { useOpenKey } from "@/components/census/useOpenKey";
import { Badge } from "@/components/ui/Badge";
import { CellButton } from "@/components/ui/Button";
import type { Column } from "@/components/ui/columns";
import { KeyText } from "@/components/ui/KeyText";
import { Age } from "@/components/ui/Time";
import type { HotKey, HotKeySource } from "@/lib/api/traffic";
import {
  approximately,
  formatByteRate,
  formatBytes,
  formatCount,
  formatPercent,
  formatRate,
} from "@/lib/format/numbers";

const METHODS: Record<HotKeySource, [name: string, about: string]> = {
  sample: ["Sample", "Counted in a traffic sample"],
  clients: ["Reported", "Reads that the application reports"],
  hotkeys: ["HOTKEYS", "Inferred from the key's share of CPU time and network traffic"],
  lfu: ["LFU", "The server's logarithmic counter, which ranks keys and gives no rate"],
};

/** A name that is masked or cut short no longer leads to its key. */
export function KeyButton({ name, db }: { name: string; db: number | null }): ReactNode {
  const [, open] = useOpenKey();
  if (/••••|^.{500}….{100}$/s.test(name)) return <KeyText text={name} />;
  return (
    <CellButton onClick={() => open({ key: name, db })}>
      <KeyText text={name} />
    </CellButton>
  );
}

function figure(
  id: "opsPerSec" | "share" | "bytesPerSec",
  header: string,
  format: (value: number | null) => string,
  look: Partial<Column<HotKey>>,
): Column<HotKey> {
  return { id, header, align: "right", sort: (row) => row[id], cell: (row) => approximately(format(row[id])), ...look };
}

/** The columns that these keys have something to put in. */
export function hotKeyColumns(keys: readonly HotKey[], past: boolean): Column<HotKey>[] {
  const varies = (field: "db" | "node"): boolean => new Set(keys.map((key) => key[field])).size > 1;
  const known = (field: keyof HotKey): boolean => keys.some((key) => key[field] !== null);
  const columns: (Column<HotKey> | false)[] = [
    {
      id: "key",
      header: "Key",
      grow: true,
      sort: ({ key }) => key,
      cell: (row) => <KeyButton name={row.key} db={row.db} />,
    },
    {
      id: "namespace",
      header: "Namespace",
      grow: true,
      hideBelow: "lg",
      sort: ({ namespace }) => namespace,
      cell: ({ namespace, db }) => <NamespaceLink muted name={namespace} db={db ?? 0} />,
    },
    varies("db") && {
      id: "db",
      header: "Database",
      align: "right",
      hideBelow: "md",
      cell: ({ db }) => formatCount(db),
    },
    varies("node") && {
      id: "node",
      header: "Node",
      hideBelow: "md",
      sort: ({ node }) => node,
      cell: ({ node }) => node,
    },
    known("opsPerSec") && figure("opsPerSec", past ? "Peak rate" : "Rate", formatRate, { width: 84 }),
    known("share") && figure("share", "Share", formatPercent, { bar: ({ share }) => share }),
    known("frequency") && {
      id: "frequency",
      header: "LFU counter",
      align: "right",
      hideBelow: known("opsPerSec") ? "md" : undefined,
      sort: ({ frequency }) => frequency,
      cell: ({ frequency }) => formatCount(frequency),
    },
    {
      id: "bytes",
      header: "Memory",
      align: "right",
      hideBelow: "sm",
      sort: ({ bytes }) => bytes,
      cell: ({ bytes }) => formatBytes(bytes),
    },
    known("bytesPerSec") && figure("bytesPerSec", "Bandwidth", formatByteRate, { hideBelow: "md", width: 104 }),
    {
      id: "source",
      header: "Method",
      hideBelow: "sm",
      sort: ({ source }) => source,
      cell: ({ source }) => <Badge title={METHODS[source][1]}>{METHODS[source][0]}</Badge>,
    },
    {
      id: "at",
      header: past ? "Last hot" : "Seen",
      align: "right",
      width: 96,
      hideBelow: "md",
      sort: ({ at }) => at,
      cell: ({ at }) => <Age at={at} />,
    },
  ];
  return columns.filter((column) => column !== false);
}

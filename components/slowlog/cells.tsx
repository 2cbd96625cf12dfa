import type { ReactNode } from "react";
import type { Column } from "@/components/ui/DataTable";
import { KeyText } from "@/components/ui/KeyText";
import type { SlowEntry } from "@/lib/api/slowlog";
import { UNKNOWN } from "@/lib/format/numbers";

export function commandOf({ command, subcommand }: Pick<SlowEntry, "command" | "subcommand">): string {
  return subcommand ? `${command} ${subcommand}` : command;
}

/** A command, with the key or pattern that it was run on. */
export function CommandCell({ command, on }: { command: string; on: string | null }): ReactNode {
  return (
    <span className="flex min-w-0 gap-2">
      <span className="font-mono text-[0.94em] font-semibold">{command}</span>
      {on !== null && <KeyText text={on} className="min-w-0" />}
    </span>
  );
}

export function ClientCell({ name, address }: { name: string; address: string }): ReactNode {
  if (!name) return address || UNKNOWN;
  return (
    <span title={`${name} at ${address}`} className="flex gap-1">
      <bdi className="max-w-64 truncate">{name}</bdi> <span className="text-muted">{address}</span>
    </span>
  );
}

/** A sortable column of figures. */
export function figureColumn<Row, Field extends keyof Row & string>(
  field: Field,
  header: string,
  format: (value: Row[Field]) => string,
  rest: Partial<Column<Row>> = {},
): Column<Row> {
  return {
    id: field,
    header,
    align: "right",
    cell: (row) => format(row[field]),
    sort: (row) => row[field] as number | null,
    ...rest,
  };
}

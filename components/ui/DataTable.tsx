"use client";

import { useVirtualizer } from "@tanstack/react-virtual";
import { clsx } from "clsx";
import { ArrowDown, ArrowUp } from "lucide-react";
import { useQueryState } from "nuqs";
import { type MouseEvent, type ReactNode, useMemo, useRef } from "react";
import { type Column, sortRows } from "./columns";
import { InlineBar } from "./Progress";

export type { Column };

const ROW_HEIGHT = 36;
/** Up to this many rows are all in the page, where the browser's own search finds them. */
const MOST_PLAIN_ROWS = 60;
const HIDE_BELOW = { sm: "@max-lg:hidden", md: "@max-3xl:hidden", lg: "@max-5xl:hidden" };
const CELL = "px-2.5 whitespace-nowrap first:pl-4 last:pr-4";

interface DataTableProps<Row> {
  /** Names the table for screen readers, and its sort order in the URL. */
  label: string;
  rows: readonly Row[];
  columns: readonly Column<Row>[];
  rowKey: (row: Row) => string | number;
  /** A column's id, after a minus sign for descending order. */
  defaultSort?: string;
  /** A short cut for the mouse. Keep a link or a button in the row for the keyboard. */
  onRowClick?: (row: Row) => void;
  /** In pixels, or any CSS length. */
  maxHeight?: number | string;
  /** Shown in place of a table with no rows. */
  empty?: ReactNode;
}

/** One-line rows under a fixed header. Of a long table, only the rows in view are drawn. */
export function DataTable<Row>({
  label,
  rows,
  columns,
  rowKey,
  defaultSort = "",
  onRowClick,
  maxHeight = 580,
  empty,
}: DataTableProps<Row>): ReactNode {
  const [order, setOrder] = useQueryState(`sort-${label.toLowerCase().replaceAll(/\W+/g, "-")}`, {
    defaultValue: defaultSort,
  });
  const descending = order.startsWith("-");
  const sortedBy = columns.find((column) => column.id === order.replace(/^-/, ""));
  const sorted = useMemo(() => sortRows(rows, sortedBy?.sort, descending), [rows, sortedBy, descending]);
  const barScales = useMemo(
    () => columns.map(({ bar }) => (bar ? rows.reduce((most, row) => Math.max(most, bar(row) ?? 0), 0) : 0)),
    [rows, columns],
  );

  const scroller = useRef<HTMLDivElement>(null);
  const virtual = sorted.length > MOST_PLAIN_ROWS;
  // eslint-disable-next-line react-hooks/incompatible-library -- this only matters to the React Compiler, which is off
  const inView = useVirtualizer({
    count: sorted.length,
    enabled: virtual,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 10,
  }).getVirtualItems();
  const start = inView[0]?.index ?? 0;
  const end = virtual ? start + inView.length : sorted.length;

  if (rows.length === 0 && empty) return empty;

  const growing = columns.some((column) => column.grow) ? columns.filter((column) => column.grow) : columns.slice(0, 1);
  const cellClass = (column: Column<Row>): string =>
    clsx(
      CELL,
      column.align === "right" ? "text-right tabular-nums" : "text-left",
      column.hideBelow && HIDE_BELOW[column.hideBelow],
      column === growing[0] && growing.slice(1).every((other) => other.hideBelow) && "@max-lg:w-full!",
    );

  function sortBy(column: Column<Row>): void {
    const down = column === sortedBy ? !descending : column.align === "right";
    void setOrder(`${down ? "-" : ""}${column.id}`);
  }

  function click(event: MouseEvent, row: Row): void {
    if (event.target instanceof Element && !event.target.closest("a, button, input, label, dialog, [popover]"))
      onRowClick?.(row);
  }

  return (
    <div
      ref={scroller}
      tabIndex={0}
      className="@container relative overflow-auto -outline-offset-2 [overflow-anchor:none]"
      style={{ maxHeight }}
    >
      <table aria-label={label} aria-rowcount={sorted.length + 1} className="w-full border-separate border-spacing-0">
        <thead className="sticky top-0 z-1 bg-surface">
          <tr>
            {columns.map((column) => (
              <th
                key={column.id}
                scope="col"
                aria-sort={column === sortedBy ? (descending ? "descending" : "ascending") : undefined}
                className={clsx(cellClass(column), "h-8 border-b text-xs font-medium text-muted aria-[sort]:text-ink")}
                style={
                  growing.includes(column)
                    ? { width: `${100 / growing.length}%`, minWidth: column.width ?? 128 }
                    : { minWidth: column.width ?? (column.align && 76) }
                }
              >
                <Heading
                  column={column}
                  arrow={column === sortedBy && (descending ? "down" : "up")}
                  onSort={() => sortBy(column)}
                />
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          <Spacer rows={start} />
          {sorted.slice(start, end).map((row, offset) => (
            <tr
              key={rowKey(row)}
              aria-rowindex={start + offset + 2}
              onClick={onRowClick && ((event) => click(event, row))}
              className={clsx("group/row hover:bg-subtle/60", onRowClick && "cursor-pointer")}
              style={{ height: ROW_HEIGHT }}
            >
              {columns.map((column, index) => (
                <td
                  key={column.id}
                  className={clsx(
                    cellClass(column),
                    "border-b group-last/row:border-transparent",
                    growing.includes(column) && "max-w-0 truncate",
                  )}
                >
                  {column.bar ? (
                    <span className={clsx("flex items-center gap-2", column.align && "flex-row-reverse")}>
                      <span className="min-w-16">{column.cell(row)}</span>
                      <InlineBar
                        value={(column.bar(row) ?? 0) / (barScales[index] || 1)}
                        className={clsx("ml-2 w-12 @max-lg:hidden", column.bar(row) == null && "invisible")}
                      />
                    </span>
                  ) : (
                    column.cell(row)
                  )}
                </td>
              ))}
            </tr>
          ))}
          <Spacer rows={sorted.length - end} />
        </tbody>
      </table>
    </div>
  );
}

function Heading<Row>({
  column,
  arrow,
  onSort,
}: {
  column: Column<Row>;
  arrow: "up" | "down" | false;
  onSort: () => void;
}): ReactNode {
  if (!column.sort) return <span className={clsx(column.hideHeader && "sr-only")}>{column.header}</span>;
  const Arrow = arrow === "up" ? ArrowUp : ArrowDown;
  return (
    <button type="button" onClick={onSort} className="relative inline-flex h-6 items-center hover:text-ink">
      {column.header}
      {arrow && <Arrow size={12} className={clsx("absolute", column.align ? "-left-3.5" : "-right-3.5")} />}
    </button>
  );
}

function Spacer({ rows }: { rows: number }): ReactNode {
  return rows > 0 && <tr aria-hidden style={{ height: rows * ROW_HEIGHT }} />;
}

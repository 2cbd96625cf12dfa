"use client";

import { useInfiniteQuery } from "@tanstack/react-query";
import { useQueryState } from "nuqs";
import { type ReactNode, useEffect, useMemo } from "react";
import { callApi } from "@/components/data/client";
import { useTargetId } from "@/components/data/useLinks";
import { InvalidateButton } from "@/components/invalidation/buttons";
import { Button } from "@/components/ui/Button";
import { Code } from "@/components/ui/Code";
import { DataTable } from "@/components/ui/DataTable";
import { SearchInput } from "@/components/ui/Form";
import { Panel } from "@/components/ui/Panel";
import { Empty, ErrorState } from "@/components/ui/States";
import { formatPercent, plural } from "@/lib/format/numbers";
import { keyColumns, numbered } from "./keyColumns";
import { useOpenKey } from "@/components/census/useOpenKey";

/** A search goes on by itself until it has this many keys. */
const ENOUGH_KEYS = 100;

export function KeySearch({ showDb }: { showDb: boolean }): ReactNode {
  const [pattern, setPattern] = useQueryState("pattern", { defaultValue: "" });
  return (
    <div className="space-y-3 sm:space-y-4">
      <form
        role="search"
        key={pattern}
        className="flex gap-2"
        action={(form) => void setPattern(String(form.get("pattern")).trim())}
      >
        <SearchInput
          name="pattern"
          label="Find keys"
          placeholder="Key or pattern, as in user:4*"
          defaultValue={pattern}
          onChange={(event) => event.target.value === "" && void setPattern("")}
          className="w-full"
        />
        <Button type="submit">Search</Button>
      </form>
      {pattern !== "" && <Results pattern={pattern} showDb={showDb} onSearch={(next) => void setPattern(next)} />}
    </div>
  );
}

interface ResultsProps {
  pattern: string;
  showDb: boolean;
  /** An empty pattern ends the search. */
  onSearch: (pattern: string) => void;
}

function Results({ pattern, showDb, onSearch }: ResultsProps): ReactNode {
  const target = useTargetId();
  const [, open] = useOpenKey();
  const { data, error, isFetching, hasNextPage, fetchNextPage, refetch } = useInfiniteQuery({
    queryKey: ["key-search", target, pattern],
    queryFn: ({ pageParam }) =>
      callApi("POST /targets/:target/keys/search", { params: { target }, body: { pattern, cursor: pageParam } }),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ cursor }) => cursor,
    // A search costs the server something, so nothing but the reader runs it again.
    staleTime: "static",
    gcTime: 0,
    retry: false,
  });
  const rows = useMemo(() => numbered(data?.pages.flatMap(({ keys }) => keys) ?? []), [data]);
  const columns = useMemo(() => keyColumns(open, showDb), [open, showDb]);
  const goesOn = hasNextPage && !error && rows.length < ENOUGH_KEYS;
  useEffect(() => {
    if (goesOn && !isFetching) void fetchNextPage();
  }, [goesOn, isFetching, fetchNextPage]);

  const busy = isFetching || goesOn;
  const looked = hasNextPage ? ` in the first ${formatPercent(data?.pages.at(-1)?.progress, 0)} of the keyspace` : "";
  return (
    <Panel
      title="Search results"
      hint={data && plural(rows.length, "key") + looked}
      actions={
        <>
          {hasNextPage && (
            <Button size="sm" busy={busy} onClick={() => void fetchNextPage()}>
              Look further
            </Button>
          )}
          {rows.length > 0 && (
            <InvalidateButton
              request={{ pattern, db: rows.every(({ db }) => db === rows[0]?.db) ? rows[0]?.db : undefined }}
              label="Invalidate matches"
              size="sm"
            />
          )}
          <Button size="sm" variant="ghost" onClick={() => onSearch("")}>
            {busy ? "Stop" : "Clear"}
          </Button>
        </>
      }
      footer={rows.length > 0 && error?.message}
      flush
    >
      <DataTable
        label="Search results"
        rows={rows}
        columns={columns}
        rowKey={({ place }) => place}
        defaultSort="key"
        maxHeight={392}
        onRowClick={(row) => row.masked || open(row)}
        empty={
          error ? (
            <ErrorState error={error} onRetry={() => void (data ? fetchNextPage() : refetch())} />
          ) : busy ? (
            <Empty title="Searching…" />
          ) : (
            <Empty
              title="No key matches"
              action={
                !/^\*|[*\\]$/.test(pattern) && (
                  <Button onClick={() => onSearch(`*${pattern}*`)}>Look inside names</Button>
                )
              }
            >
              A pattern must match the whole name. Use <Code>*</Code> for any text and <Code>?</Code> for one byte.
            </Empty>
          )
        }
      />
    </Panel>
  );
}

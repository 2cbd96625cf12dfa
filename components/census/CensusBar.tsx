"use client";

import { useQueryClient } from "@tanstack/react-query";
import { Feather, RefreshCw, X, Zap } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import { useAction } from "@/components/data/useAction";
import { useApi } from "@/components/data/useApi";
import { useCan } from "@/components/data/useSession";
import { Menu, MenuItem } from "@/components/ui/Menu";
import { InlineError } from "@/components/ui/States";
import type { CensusStatus, Pace } from "@/lib/api/keyspace";
import { formatCompact, formatPercent } from "@/lib/format/numbers";
import { formatDuration } from "@/lib/format/time";

function describe({ progress, expectedKeys, secondsLeft }: NonNullable<CensusStatus["running"]>): string {
  if (expectedKeys === 0) return "Starting";
  const left = secondsLeft ? `, ${formatDuration(secondsLeft * 1000)} left` : "";
  return `${formatPercent(progress, 0)} of ${formatCompact(expectedKeys)} keys${left}`;
}

/** One button starts, follows and stops a census. Its width is fixed, so a background census moves nothing on the page. */
export function CensusBar(): ReactNode {
  const queries = useQueryClient();
  const mayScan = useCan("operator");
  const start = useAction("POST /targets/:target/scans");
  const cancel = useAction("POST /targets/:target/scans/cancel");
  const { data: status } = useApi("GET /targets/:target/keyspace/status", {
    every: (data) => (data?.running ? 1000 : 2000),
  });
  const running = status?.running;

  // A census that has ended has new figures for the whole page.
  const endedAt = useRef(status?.endedAt);
  useEffect(() => {
    if (endedAt.current !== undefined && endedAt.current !== status?.endedAt) void queries.invalidateQueries();
    endedAt.current = status?.endedAt;
  }, [status?.endedAt, queries]);

  const scan = (pace: Pace) => (): void => start.mutate({ body: { pace } });
  const failure = !running && status?.error && `The last census failed: ${status.error}`;
  const error = start.error?.message ?? cancel.error?.message ?? failure;
  return (
    <>
      <InlineError>{error}</InlineError>
      <Menu
        label={running ? `Scanning ${formatPercent(running.progress, 0)}` : "Scan now"}
        icon={RefreshCw}
        className="w-36 tabular-nums"
        busy={start.isPending || cancel.isPending}
        disabled={!mayScan}
        title={running ? describe(running) : mayScan ? undefined : "This needs the operator role."}
      >
        {running && (
          <MenuItem icon={X} onSelect={() => cancel.mutate({})} hint={describe(running)}>
            Cancel census
          </MenuItem>
        )}
        <MenuItem icon={Feather} onSelect={scan("gentle")} hint="At most 5% of the server's thread">
          Gently
        </MenuItem>
        <MenuItem icon={Zap} onSelect={scan("full")} hint="As fast as the server can go; other clients will notice">
          At full pace
        </MenuItem>
      </Menu>
    </>
  );
}

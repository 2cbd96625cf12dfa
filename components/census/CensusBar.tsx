"use client";

import { useQueryClient } from "@tanstack/react-query";
import { Feather, RefreshCw, Zap } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import { useAction } from "@/components/data/useAction";
import { useApi } from "@/components/data/useApi";
import { useCan } from "@/components/data/useSession";
import { Button } from "@/components/ui/Button";
import { Menu, MenuItem } from "@/components/ui/Menu";
import { Progress } from "@/components/ui/Progress";
import { InlineError } from "@/components/ui/States";
import type { Pace } from "@/lib/api/keyspace";
import { formatCompact, formatPercent } from "@/lib/format/numbers";
import { formatDuration } from "@/lib/format/time";

/** For a page's header: the census under way with its progress, and the buttons that start and stop one. */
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
  const error =
    start.error?.message ?? cancel.error?.message ?? (status?.error && `The last census failed: ${status.error}`);
  return (
    <>
      {running ? (
        <div className="flex flex-wrap items-center gap-2 text-xs text-muted tabular-nums">
          <Progress label="Census" value={running.progress} className="w-20" />
          <span>
            {formatPercent(running.progress, 0)} of {formatCompact(running.expectedKeys)} keys
            {Boolean(running.secondsLeft) && `, ${formatDuration((running.secondsLeft ?? 0) * 1000)} left`}
          </span>
          {mayScan && (
            <Button size="sm" variant="ghost" busy={cancel.isPending} onClick={() => cancel.mutate({})}>
              Cancel
            </Button>
          )}
        </div>
      ) : (
        <InlineError>{error}</InlineError>
      )}
      <Menu
        label="Scan now"
        icon={RefreshCw}
        busy={start.isPending}
        disabled={!mayScan}
        title={mayScan ? undefined : "This needs the operator role."}
      >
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

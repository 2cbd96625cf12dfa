"use client";

import type { ReactNode } from "react";
import { useEarlierReply } from "@/components/charts/useEarlier";
import { useApi } from "@/components/data/useApi";
import { useRange } from "@/components/data/useRange";
import { describeLimit } from "@/components/memory/limit";
import { recentMove } from "@/components/namespaces/hitRate";
import { OriginStat } from "@/components/traffic/OriginStat";
import { Change } from "@/components/ui/Change";
import { Stat, StatRow } from "@/components/ui/Stat";
import type { Metric, Overview } from "@/lib/api/metrics";
import { formatBytes, formatPercent, formatRate } from "@/lib/format/numbers";
import { formatDuration } from "@/lib/format/time";

/** The figures that say whether the cache is working, each with its change. */
export function Headline({ overview }: { overview: Overview | undefined }): ReactNode {
  const { earlier, reply } = useEarlierReply("GET /targets/:target/overview");
  const live = !useRange().fixed;
  const recent = useApi("GET /targets/:target/overview", { query: { window: 10 }, every: 2000, enabled: live }).data;
  const move = live ? recentMove(overview?.hitRate, recent?.hitRate) : null;
  const before = earlier ? reply : overview?.previous;

  /** Until there is an earlier figure to compare with, a few words on what this one is. */
  function hint(metric: Metric, otherwise: string, look: { points?: boolean; worse?: "up" | "down" } = {}): ReactNode {
    if (overview?.[metric] == null) return null;
    if (earlier && before?.[metric] === null) return "No earlier data";
    return before?.[metric] == null ? (
      otherwise
    ) : (
      <Change now={overview[metric]} before={before[metric]} against={earlier?.phrase} {...look} />
    );
  }

  return (
    <StatRow>
      <Stat
        label="Hit rate"
        value={overview?.readsPerSec === 0 ? "No reads" : formatPercent(overview?.hitRate)}
        hint={
          move ? (
            <span className={move.fell ? "font-medium text-warn" : undefined}>{move.text}</span>
          ) : (
            hint("hitRate", `of ${formatRate(overview?.readsPerSec)} reads`, { points: true, worse: "down" })
          )
        }
      />
      <OriginStat />
      <Stat label="Commands" value={formatRate(overview?.opsPerSec)} hint={hint("opsPerSec", "From your clients")} />
      <Stat
        label="CPU"
        value={formatPercent(overview?.cpu)}
        hint={hint("cpu", "Main thread", { points: true, worse: "up" })}
      />
      <Stat
        label="Memory"
        value={formatBytes(overview?.usedMemoryBytes)}
        hint={hint("usedMemoryBytes", overview ? describeLimit(overview) : "", { worse: "up" })}
      />
      <Stat
        label="Evictions"
        value={formatRate(overview?.evictionsPerSec)}
        hint={hint("evictionsPerSec", "Keys pushed out", { worse: "up" })}
      />
      <Stat
        label="Latency"
        value={formatDuration(overview?.latencyMs)}
        hint={hint("latencyMs", "PING round trip", { worse: "up" })}
      />
    </StatRow>
  );
}

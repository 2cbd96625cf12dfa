"use client";

import { clsx } from "clsx";
import type { ReactNode } from "react";
import { InlineBar } from "@/components/ui/Progress";
import type { NamespaceTraffic, Traffic } from "@/lib/api/traffic";
import { approximately, formatCount, formatPercent, formatRate, UNKNOWN } from "@/lib/format/numbers";
import { hitRateTone, recentMove } from "./hitRate";
import type { Holdings } from "./join";

export function sourceText(traffic: Traffic | undefined): string {
  if (!traffic?.source) return "Not measured";
  if (traffic.source === "app") return "From the application";
  return traffic.hitRateMargin === null
    ? "From a sample"
    : `From a sample, ±${(traffic.hitRateMargin * 100).toFixed(1)} pts`;
}

export function trafficRate(traffic: Traffic | undefined, rate: "readsPerSec" | "missesPerSec"): string {
  return approximately(formatRate(traffic?.[rate]), traffic?.source === "sampled");
}

export function hitRateText(traffic: Traffic | undefined): string {
  if (!traffic?.source) return UNKNOWN;
  return traffic.readsPerSec === 0
    ? "No reads"
    : approximately(formatPercent(traffic.hitRate), traffic.source === "sampled");
}

/** A hit rate with its source and a bar. */
export function HitRate({ traffic }: { traffic: NamespaceTraffic | undefined }): ReactNode {
  const rate = traffic?.hitRate ?? null;
  const move = recentMove(rate, traffic?.recentHitRate);
  return (
    <span className="flex items-center justify-end gap-2" title={sourceText(traffic)}>
      <span className={clsx("w-14 text-2xs @max-3xl:hidden", move?.fell ? "font-medium text-warn" : "text-muted")}>
        {move?.text ?? (rate !== null && traffic?.source)}
      </span>

      <InlineBar
        value={rate}
        tone={hitRateTone(rate)}
        className={clsx("w-12 @max-lg:hidden", rate === null && "invisible")}
      />
      <span className={clsx("min-w-12", rate === null && "text-muted")}>{hitRateText(traffic)}</span>
    </span>
  );
}

export function ttlCoverageText(holdings: Holdings | null): string {
  return approximately(
    formatPercent(holdings?.ttlCoverage, 0),
    holdings !== null && holdings.probedKeys < holdings.keys,
  );
}

export function ttlBasis(holdings: Holdings | null): string | undefined {
  if (holdings?.ttlCoverage == null) return undefined;
  return holdings.probedKeys < holdings.keys
    ? `From a sample of ${formatCount(holdings.probedKeys)}`
    : "Every key was probed";
}

export function marginText(holdings: Holdings | null): string | undefined {
  return holdings?.margin ? `±${formatPercent(holdings.margin, 0)} until the census ends` : undefined;
}

"use client";

import type { ReactNode } from "react";
import { useEarlierReply } from "@/components/charts/useEarlier";
import { useRangeApi } from "@/components/data/useApi";
import { Change } from "@/components/ui/Change";
import { Stat } from "@/components/ui/Stat";
import type { Traffic } from "@/lib/api/traffic";
import { approximately, formatRate } from "@/lib/format/numbers";
import { formatDuration } from "@/lib/format/time";

export function formatLoads(traffic: Traffic | undefined): string {
  return approximately(formatRate(traffic?.loadsPerSec), traffic?.loadsEstimated);
}

function basisOf({ source, loadsPerSec, loadsEstimated, meanLoadMs }: Traffic): string {
  if (source === null) return "Needs counters";
  if (loadsPerSec === null) return "Nothing reported";
  if (source === "sampled") return "From sampled misses";
  if (loadsEstimated) return "From reported misses";
  return meanLoadMs === null ? "Reported" : `${formatDuration(meanLoadMs)} each`;
}

export function OriginStat(): ReactNode {
  const { data } = useRangeApi("GET /targets/:target/origin");
  const { earlier, reply } = useEarlierReply("GET /targets/:target/origin");
  const before = earlier ? reply?.loadsPerSec : data?.previousLoadsPerSec;
  const change = data?.loadsPerSec != null && before != null && (
    <Change now={data.loadsPerSec} before={before} against={earlier?.phrase} worse="up" />
  );
  return <Stat label="Origin loads" value={formatLoads(data)} hint={change || (data && basisOf(data))} />;
}

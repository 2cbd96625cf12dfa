import { readAudit } from "@/lib/activity/audit";
import { readEvents } from "@/lib/activity/events";
import type { AuditEntry, TimelineEvent } from "@/lib/api/activity";
import { rangeBefore, type Range } from "@/lib/api/common";
import type { Finding } from "@/lib/api/findings";
import type { Changes } from "@/lib/api/insight";
import type { Metric } from "@/lib/api/metrics";
import type { SlowGroup } from "@/lib/api/slowlog";
import type { TargetSettings } from "@/lib/config/target";
import type { TargetCall } from "@/lib/feature/feature";
import { readFindingsIn } from "@/lib/findings/records";
import { formatBytes, formatCount, formatPercent, formatRate, type Figure } from "@/lib/format/numbers";
import { formatDuration } from "@/lib/format/time";
import { METRICS } from "@/lib/metrics/figures";
import { readFigures, readPeaks } from "@/lib/metrics/history";
import { readSlowGroups } from "@/lib/slowlog/summary";
import { readChanges } from "./changes";

const MAX_ACTIONS = 200;

const FIGURES: [label: string, metric: Metric, format: (value: Figure) => string][] = [
  ["Hit rate", "hitRate", formatPercent],
  ["Commands", "opsPerSec", formatRate],
  ["Misses", "missesPerSec", formatRate],
  ["Latency of PING", "latencyMs", formatDuration],
  ["Main thread CPU", "cpu", formatPercent],
  ["Evictions", "evictionsPerSec", formatRate],
  ["Memory", "usedMemoryBytes", formatBytes],
  ["Clients", "clients", formatCount],
];

/** All that a report tells. */
export interface Incident {
  target: TargetSettings;
  range: Range;
  baseUrl: string;
  figures: { label: string; before: string; during: string; worst: string }[];
  findings: Finding[];
  events: TimelineEvent[];
  actions: AuditEntry[];
  changes: Changes;
  slowGroups: SlowGroup[];
}

export async function readIncident(call: TargetCall, range: Range): Promise<Incident> {
  const { services, target } = call;
  const [before, during] = [await readFigures(call, rangeBefore(range)), await readFigures(call, range)];
  const peaks = await readPeaks(call, range);
  const figures = FIGURES.map(([label, metric, format]) => ({
    label,
    before: format(before[metric]),
    during: format(during[metric]),
    worst: format(METRICS[metric].peak?.(peaks)),
  }));
  return {
    target,
    range,
    baseUrl: services.publicUrl(),
    figures,
    findings: await readFindingsIn(services.db, target.id, range),
    events: await readEvents(services.db, target.id, range),
    actions: await readAudit(services.db, { targets: [target.id], range, limit: MAX_ACTIONS }),
    changes: await readChanges(call, range),
    slowGroups: await readSlowGroups(services.db, target.id, { range }),
  };
}

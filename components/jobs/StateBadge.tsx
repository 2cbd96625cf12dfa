import type { ReactNode } from "react";
import { Badge } from "@/components/ui/Badge";
import { type Tone, TONE_ICON } from "@/components/ui/tone";
import type { AuditEntry } from "@/lib/api/activity";

const LOOKS: Record<AuditEntry["outcome"], [label: string, tone: Tone]> = {
  queued: ["Queued", "neutral"],
  running: ["Running", "info"],
  paused: ["Paused", "warn"],
  done: ["Done", "good"],
  failed: ["Failed", "bad"],
  cancelled: ["Cancelled", "neutral"],
  refused: ["Refused", "warn"],
};

export function StateBadge({ state }: { state: AuditEntry["outcome"] }): ReactNode {
  const [label, tone] = LOOKS[state];
  return (
    <Badge tone={tone} icon={TONE_ICON[tone]}>
      {label}
    </Badge>
  );
}

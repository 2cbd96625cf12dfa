import { CircleCheck, CircleDashed, OctagonAlert, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Badge } from "@/components/ui/Badge";
import type { TargetSummary } from "@/lib/api/metrics";

const STATES = {
  up: { label: "Up", tone: "good", icon: CircleCheck },
  connecting: { label: "Connecting", tone: "neutral", icon: CircleDashed },
  degraded: { label: "Degraded", tone: "warn", icon: TriangleAlert },
  down: { label: "Down", tone: "bad", icon: OctagonAlert },
} as const;

export function TargetState({ status }: Pick<TargetSummary, "status">): ReactNode {
  const { label, ...look } = STATES[status];
  return <Badge {...look}>{label}</Badge>;
}

export function Environment({ name }: { name: string | null }): ReactNode {
  return (
    name && (
      <Badge tone={/^prod/i.test(name) ? "info" : "neutral"} className="max-w-20 min-w-0 sm:max-w-40">
        <span className="truncate">{name}</span>
      </Badge>
    )
  );
}

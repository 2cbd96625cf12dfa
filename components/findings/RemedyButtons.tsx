"use client";

import { Eraser, type LucideIcon, Play, Shuffle, Trash2, Wind, Wrench } from "lucide-react";
import { type ReactNode, use } from "react";
import { useAction } from "@/components/data/useAction";
import { useWriteRefusal } from "@/components/data/useSession";
import { ShowDialog } from "@/components/invalidation/DialogHost";
import { Button } from "@/components/ui/Button";
import { InlineError } from "@/components/ui/States";
import type { Finding, RemedyAction } from "@/lib/api/findings";
import { RemedyDialog } from "./RemedyDialog";

const LOOKS: Record<RemedyAction["do"], { label: string; icon: LucideIcon }> = {
  "spread-ttls": { label: "Spread TTLs", icon: Shuffle },
  "delete-key": { label: "Delete", icon: Trash2 },
  invalidate: { label: "Invalidate", icon: Eraser },
  "repair-version": { label: "Repair version", icon: Wrench },
  "delete-old-versions": { label: "Delete old versions", icon: Trash2 },
  "purge-memory": { label: "Purge memory", icon: Wind },
  "resume-job": { label: "Resume", icon: Play },
};

export function RemedyButtons({ finding: { remedy, closedAt, severity } }: { finding: Finding }): ReactNode {
  const show = use(ShowDialog);
  const resume = useAction("POST /jobs/:id/resume");
  const refusal = useWriteRefusal();
  if (closedAt !== null || remedy.actions.length === 0) return null;
  return (
    <div className="flex max-w-full flex-wrap items-center gap-2">
      <InlineError>{resume.error?.message}</InlineError>
      {remedy.actions.map((action) => (
        <Button
          key={action.do}
          variant={severity === "info" ? "secondary" : "primary"}
          icon={LOOKS[action.do].icon}
          disabled={refusal !== null}
          title={refusal ?? undefined}
          busy={resume.isPending}
          onClick={() =>
            action.do === "resume-job"
              ? resume.mutate({ params: { id: action.jobId } })
              : show(<RemedyDialog action={action} onClose={() => show(null)} />)
          }
        >
          <span className="max-w-60 truncate">
            {LOOKS[action.do].label}
            {action.do === "invalidate" && ` ${action.namespace}`}
          </span>
        </Button>
      ))}
    </div>
  );
}

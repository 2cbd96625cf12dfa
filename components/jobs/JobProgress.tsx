"use client";

import { Ban, Pause, Play } from "lucide-react";
import type { ReactNode } from "react";
import { useAction } from "@/components/data/useAction";
import { hasEnded } from "@/components/data/useJob";
import { useCan } from "@/components/data/useSession";
import { Button, type ButtonLook } from "@/components/ui/Button";
import { Progress } from "@/components/ui/Progress";
import { InlineError } from "@/components/ui/States";
import type { Job } from "@/lib/api/jobs";
import { formatPercent } from "@/lib/format/numbers";
import { describeResult } from "@/lib/format/outcome";
import { StateBadge } from "./StateBadge";

/** How far an unfinished job has got, and what it waits for. */
export function JobProgress({ job }: { job: Job }): ReactNode {
  const paused = job.state === "paused";
  return (
    <div className="space-y-1.5">
      <div className="flex items-center gap-2">
        <StateBadge state={job.state} />
        <span className="min-w-0 flex-1 truncate tabular-nums">{describeResult(job.params, job.result)}</span>
        <span className="text-muted tabular-nums">{formatPercent(job.progress, 0)}</span>
      </div>
      <Progress label={job.summary} value={job.progress || (paused ? 0 : null)} tone={paused ? "warn" : "info"} />
      {job.note && <p className="text-xs wrap-anywhere text-muted">{job.note}</p>}
    </div>
  );
}

export function JobControls({ job, size }: { job: Job; size?: ButtonLook["size"] }): ReactNode {
  const pause = useAction("POST /jobs/:id/pause");
  const resume = useAction("POST /jobs/:id/resume");
  const cancel = useAction("POST /jobs/:id/cancel");
  if (!useCan("operator") || hasEnded(job)) return null;
  const call = { params: { id: job.id } };
  const error = pause.error ?? resume.error ?? cancel.error;
  return (
    <>
      <InlineError>{error?.message}</InlineError>
      {job.state === "paused" ? (
        <Button size={size} variant="primary" icon={Play} busy={resume.isPending} onClick={() => resume.mutate(call)}>
          Resume
        </Button>
      ) : (
        <Button size={size} icon={Pause} busy={pause.isPending} onClick={() => pause.mutate(call)}>
          Pause
        </Button>
      )}
      <Button size={size} icon={Ban} busy={cancel.isPending} onClick={() => cancel.mutate(call)}>
        Cancel job
      </Button>
    </>
  );
}

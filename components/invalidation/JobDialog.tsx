"use client";

import type { ReactNode } from "react";
import { useApi } from "@/components/data/useApi";
import { hasEnded, useJob } from "@/components/data/useJob";
import { JobControls, JobProgress } from "@/components/jobs/JobProgress";
import { Button } from "@/components/ui/Button";
import { Dialog } from "@/components/ui/Dialog";
import { Notice } from "@/components/ui/Notice";
import type { Adoption, BumpResult, InvalidationResult } from "@/lib/api/invalidation";
import type { Job } from "@/lib/api/jobs";
import { describeResult } from "@/lib/format/outcome";
import { Protections } from "./Protections";
import { Recovery } from "./Recovery";
import { Where } from "./Where";

type ActionResult = Partial<InvalidationResult & BumpResult>;

const ADOPTION = {
  waiting: { tone: "neutral", text: "Waiting for the application to write under the new version." },
  confirmed: { tone: "good", text: "The application writes under the new version." },
  unseen: {
    tone: "warn",
    text: "No entry of the new version has appeared. Either the namespace is idle, or the application does not read this version key and still serves its old entries; then fade or delete them.",
  },
} as const satisfies Record<Adoption, unknown>;

function AdoptionNotice({ id }: { id: string }): ReactNode {
  const adoptionOf = (job: Job | undefined): Adoption | null => (job?.result as ActionResult | null)?.adoption ?? null;
  const { data } = useApi("GET /jobs/:id", { params: { id }, every: (job) => adoptionOf(job) !== "confirmed" && 1000 });
  const adoption = adoptionOf(data);
  return adoption && <Notice tone={ADOPTION[adoption].tone}>{ADOPTION[adoption].text}</Notice>;
}

interface JobDialogProps {
  started: Job;
  namespace: string | undefined;
  onClose: () => void;
}

/** A delete, fade or bump from its start to the recovery of the hit rate. */
export function JobDialog({ started, namespace, onClose }: JobDialogProps): ReactNode {
  const job = useJob(started.id) ?? started;
  const result = job.result as ActionResult | null;
  const done = describeResult(job.params, result);
  const ended = hasEnded(job);
  return (
    <Dialog
      sticky
      onClose={onClose}
      title={job.summary}
      description={<Where db={result?.db} />}
      footer={
        // These buttons appear under the pointer, in time for the second half of a double click.
        <div className="contents" onClickCapture={(event) => event.detail > 1 && event.stopPropagation()}>
          <JobControls job={job} />
          <Button variant={ended ? "primary" : "secondary"} data-autofocus onClick={onClose}>
            Close
          </Button>
        </div>
      }
    >
      <div className="space-y-4">
        {!ended && (
          <div className="space-y-1.5">
            <JobProgress job={job} />
            <p className="text-xs text-muted">
              If you close this, it {job.state === "paused" ? "stays paused" : "goes on"} on the Activity page.
            </p>
          </div>
        )}
        {job.state === "done" && <Notice tone="good" title={done} />}
        {job.state === "cancelled" && (
          <Notice tone="warn" title="Cancelled">
            {done}
          </Notice>
        )}
        {job.state === "failed" && (
          <Notice tone="bad" title={result?.affected ? `Failed part-way: ${done}` : "Failed"}>
            {job.error}
          </Notice>
        )}
        {job.state === "done" && job.kind === "bump" && <AdoptionNotice id={job.id} />}
        {result?.publishError && (
          <Notice tone="warn" title="Applications were not told to drop their local copies">
            {result.publishError}
          </Notice>
        )}
        <Protections title="Protected, and left alone" protections={result?.protections ?? []} />
        {job.kind !== "delete-key" && job.state !== "failed" && (
          <Recovery namespace={namespace} db={result?.db} job={job} at={job.createdAt} />
        )}
      </div>
    </Dialog>
  );
}

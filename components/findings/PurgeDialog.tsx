"use client";

import type { ReactNode } from "react";
import { useAction } from "@/components/data/useAction";
import { hasEnded, useJob } from "@/components/data/useJob";
import { Button } from "@/components/ui/Button";
import { Dialog } from "@/components/ui/Dialog";
import { Notice } from "@/components/ui/Notice";
import { formatBytes } from "@/lib/format/numbers";

export function PurgeDialog({ node, onClose }: { node: string; onClose: () => void }): ReactNode {
  const purge = useAction("POST /targets/:target/purges");
  const job = useJob<{ freedBytes: number | null }>(purge.data?.id);
  const error = purge.error?.message ?? job?.error;
  const done = job?.state === "done";
  const busy = purge.isPending || (purge.isSuccess && !hasEnded(job));
  return (
    <Dialog
      sticky={busy}
      title="Purge memory"
      description={node}
      onClose={onClose}
      footer={
        <>
          <Button onClick={onClose}>{done ? "Close" : "Cancel"}</Button>
          {!done && (
            <Button variant="primary" busy={busy} onClick={() => purge.mutate({ body: { node } })}>
              Purge memory
            </Button>
          )}
        </>
      }
    >
      <div className="space-y-3">
        <p>
          The server gives its wholly free pages back to the system. No key changes, but it serves nobody meanwhile,
          which takes longer the more there is to give back.
        </p>
        {error && <Notice tone="bad">{error}</Notice>}
        {done && (
          <Notice
            tone="good"
            title={job.result?.freedBytes ? `${formatBytes(job.result.freedBytes)} given back` : "Done"}
          >
            What is still wasted lies in partly used pages, which only active defragmentation or a restart frees.
          </Notice>
        )}
      </div>
    </Dialog>
  );
}

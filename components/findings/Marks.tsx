"use client";

import { Bell, BellOff, UserCheck, UserX } from "lucide-react";
import { type ReactNode, use } from "react";
import { useAction } from "@/components/data/useAction";
import { useCan } from "@/components/data/useSession";
import { ShowDialog } from "@/components/invalidation/DialogHost";
import { Button } from "@/components/ui/Button";
import { InlineError } from "@/components/ui/States";
import { Time } from "@/components/ui/Time";
import type { Finding } from "@/lib/api/findings";
import { SilenceDialog } from "./SilenceDialog";

/** Who acknowledged or silenced a finding. */
export function Marks({ finding: { acknowledged, silenced } }: { finding: Finding }): ReactNode {
  if (!acknowledged && !silenced) return null;
  return (
    <div className="text-xs wrap-anywhere text-muted">
      {acknowledged && (
        <p>
          Acknowledged by {acknowledged.by} at <Time at={acknowledged.at} />
        </p>
      )}
      {silenced && (
        <p>
          Silenced by {silenced.by} until <Time at={silenced.until} />: {silenced.reason}
        </p>
      )}
    </div>
  );
}

export function MarkButtons({ finding }: { finding: Finding }): ReactNode {
  const { id, acknowledged, silenced, closedAt } = finding;
  const show = use(ShowDialog);
  const acknowledge = useAction(`${acknowledged ? "DELETE" : "POST"} /targets/:target/findings/:id/acknowledgement`);
  const unsilence = useAction("DELETE /targets/:target/findings/:id/silence");
  if (!useCan("operator")) return null;
  const call = { params: { id } };
  const error = acknowledge.error ?? unsilence.error;
  return (
    <>
      {closedAt === null && (
        <Button
          size="sm"
          icon={acknowledged ? UserX : UserCheck}
          busy={acknowledge.isPending}
          onClick={() => acknowledge.mutate(call)}
        >
          {acknowledged ? "Unacknowledge" : "Acknowledge"}
        </Button>
      )}
      {silenced ? (
        <Button size="sm" icon={Bell} busy={unsilence.isPending} onClick={() => unsilence.mutate(call)}>
          End silence
        </Button>
      ) : (
        <Button
          size="sm"
          icon={BellOff}
          onClick={() => show(<SilenceDialog finding={finding} onClose={() => show(null)} />)}
        >
          Silence
        </Button>
      )}
      <InlineError>{error?.message}</InlineError>
    </>
  );
}

"use client";

import dynamic from "next/dynamic";
import type { ReactNode } from "react";
import { BumpDialog, InvalidateDialog } from "@/components/invalidation/buttons";
import type { RemedyAction } from "@/lib/api/findings";
import type { InvalidationRequest } from "@/lib/api/invalidation";

const PurgeDialog = dynamic(async () => (await import("./PurgeDialog")).PurgeDialog);

interface RemedyDialogProps {
  action: Exclude<RemedyAction, { do: "resume-job" }>;
  onClose: () => void;
}

export function RemedyDialog({ action, onClose }: RemedyDialogProps): ReactNode {
  if (action.do === "purge-memory") return <PurgeDialog node={action.node} onClose={onClose} />;
  if (action.do === "delete-key")
    return <InvalidateDialog request={{ key: action.key, db: action.db }} onClose={onClose} />;
  const { namespace, db } = action;
  if (action.do === "repair-version") return <BumpDialog namespace={namespace} db={db} repair onClose={onClose} />;
  const only: Partial<InvalidationRequest> =
    action.do === "spread-ttls"
      ? { mode: "fade", fadeSeconds: action.seconds, expiring: { from: action.from, to: action.to } }
      : { version: action.do === "delete-old-versions" ? "old" : undefined };
  return <InvalidateDialog request={{ namespace, db, ...only }} onClose={onClose} />;
}

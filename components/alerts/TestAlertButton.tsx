"use client";

import { Send } from "lucide-react";
import type { ReactNode } from "react";
import { useAction } from "@/components/data/useAction";
import { Button } from "@/components/ui/Button";
import { InlineError } from "@/components/ui/States";

/** Sends a test alert to a saved channel, and says what its receiver answered. */
export function TestAlertButton({ channel }: { channel: string }): ReactNode {
  const test = useAction("POST /alert-tests");
  return (
    <span className="inline-flex flex-wrap items-center justify-end gap-2">
      <span role="status" className="text-xs text-good">
        {test.isSuccess && "The receiver took it."}
      </span>
      <InlineError>{test.error?.message}</InlineError>
      <Button size="sm" icon={Send} busy={test.isPending} onClick={() => test.mutate({ body: { channel } })}>
        Send test<span className="sr-only"> to {channel}</span>
      </Button>
    </span>
  );
}

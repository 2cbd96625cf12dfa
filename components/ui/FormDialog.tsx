"use client";

import { type ReactNode, useId } from "react";
import { Button } from "./Button";
import { Dialog } from "./Dialog";
import { Notice } from "./Notice";
import { submitted } from "./Form";

interface FormDialogProps {
  title: string;
  description?: ReactNode;
  /** The main button's text. */
  verb: string;
  danger?: boolean;
  action: { isPending: boolean; error: Error | null };
  onSubmit: Parameters<typeof submitted>[0];
  onClose: () => void;
  /** A second button, and what came of it. */
  aside?: { button: ReactNode; outcome: ReactNode };
  children: ReactNode;
}

/** A dialog that sends one request. Its outcome stays in view beside the buttons, however long the form is. */
export function FormDialog({ verb, danger, action, onSubmit, aside, children, ...dialog }: FormDialogProps): ReactNode {
  const form = useId();
  const outcome = action.error ? (
    <Notice tone="bad">{action.error.message.replaceAll("`", "")}</Notice>
  ) : (
    aside?.outcome
  );
  const footer = (
    <>
      {outcome && <div className="mb-1 w-full">{outcome}</div>}
      {aside && <span className="mr-auto">{aside.button}</span>}
      <Button onClick={dialog.onClose}>Cancel</Button>
      <Button type="submit" form={form} variant={danger ? "danger" : "primary"} busy={action.isPending}>
        {verb}
      </Button>
    </>
  );
  return (
    <Dialog sticky {...dialog} footer={footer}>
      <form id={form} method="post" onSubmit={submitted(onSubmit)} className="space-y-3.5">
        {children}
      </form>
    </Dialog>
  );
}

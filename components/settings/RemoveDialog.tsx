"use client";

import type { ReactNode } from "react";
import { FormDialog } from "@/components/ui/FormDialog";
import { useAction } from "@/components/data/useAction";

interface RemoveDialogProps {
  route: "DELETE /settings/:list/:id" | "DELETE /people/:id" | "DELETE /tokens/:id";
  params: { list?: string; id: string };
  verb?: string;
  name: string;
  onClose: () => void;
  /** What will follow from it. */
  children: ReactNode;
}

export function RemoveDialog({
  route,
  params,
  verb = "Remove",
  name,
  onClose,
  children,
}: RemoveDialogProps): ReactNode {
  const remove = useAction(route);
  return (
    <FormDialog
      title={`${verb} ${name}?`}
      verb={verb}
      danger
      action={remove}
      onClose={onClose}
      onSubmit={() => remove.mutate({ params }, { onSuccess: onClose })}
    >
      <p>{children}</p>
    </FormDialog>
  );
}

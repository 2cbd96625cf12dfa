"use client";

import type { ReactNode } from "react";
import { useTarget } from "@/components/data/useTarget";

/** The server that an action is about to change. The page that names it is hidden behind the dialog. */
export function Where({ db }: { db: number | null | undefined }): ReactNode {
  const target = useTarget();
  return [target?.name, target?.environment, db == null ? null : `db ${db}`].filter(Boolean).join(" · ");
}

"use client";

import dynamic from "next/dynamic";
import { useQueryState } from "nuqs";
import type { ReactNode } from "react";

const LinkedFinding = dynamic(async () => (await import("./LinkedFinding")).LinkedFinding);

/** Opens the finding that the address names, as an alert's link does. */
export function FindingInUrl(): ReactNode {
  const [id, setId] = useQueryState("finding");
  return id && <LinkedFinding id={id} onClose={() => void setId(null)} />;
}

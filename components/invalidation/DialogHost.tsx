"use client";

import { usePathname } from "next/navigation";
import { createContext, type ReactNode, useState } from "react";

/** Shows a dialog, or with null closes it. */
export const ShowDialog = createContext<(dialog: ReactNode) => void>(() => undefined);

/** Holds the dialog of an action, which often takes away the very row or button that opened it. */
export function DialogHost({ children }: { children: ReactNode }): ReactNode {
  const [dialog, show] = useState<ReactNode>();
  const path = usePathname();
  const [shownOn, setShownOn] = useState(path);
  if (path !== shownOn) {
    setShownOn(path);
    show(null);
  }
  return (
    <ShowDialog value={show}>
      {children}
      {dialog}
    </ShowDialog>
  );
}

"use client";

import { ChevronsUp, Eraser } from "lucide-react";
import dynamic from "next/dynamic";
import { type ReactNode, useContext } from "react";
import { useWriteRefusal } from "@/components/data/useSession";
import { Button, type ButtonLook } from "@/components/ui/Button";
import type { InvalidationRequest } from "@/lib/api/invalidation";
import type { BumpSubject } from "./BumpDialog";
import { ShowDialog } from "./DialogHost";

export const InvalidateDialog = dynamic(async () => (await import("./InvalidateDialog")).InvalidateDialog);
export const BumpDialog = dynamic(async () => (await import("./BumpDialog")).BumpDialog);
const PatternDialog = dynamic(async () => (await import("./PatternDialog")).PatternDialog);

interface OpenerProps extends ButtonLook {
  label: string;
  children: (close: () => void) => ReactNode;
}

/** A button and the dialog that it opens. It is left out for a reader who cannot act. */
function Opener({ label, children, ...look }: OpenerProps): ReactNode {
  const show = useContext(ShowDialog);
  if (useWriteRefusal() !== null) return null;
  return (
    <Button {...look} onClick={() => show(children(() => show(null)))}>
      {label}
    </Button>
  );
}

type Labelled = ButtonLook & { label?: string };

export function InvalidateButton({ request, label, ...look }: Labelled & { request: InvalidationRequest }): ReactNode {
  return (
    <Opener icon={Eraser} label={label ?? "Invalidate"} {...look}>
      {(close) => <InvalidateDialog request={request} onClose={close} />}
    </Opener>
  );
}

export function BumpButton({ namespace, db, repair, label, ...look }: Labelled & BumpSubject): ReactNode {
  return (
    <Opener icon={ChevronsUp} label={label ?? (repair ? "Repair version" : "Bump")} {...look}>
      {(close) => <BumpDialog namespace={namespace} db={db} repair={repair} onClose={close} />}
    </Opener>
  );
}

export function InvalidateByPatternButton(look: ButtonLook): ReactNode {
  return (
    <Opener icon={Eraser} label="Invalidate by pattern" {...look}>
      {(close) => <PatternDialog onClose={close} />}
    </Opener>
  );
}

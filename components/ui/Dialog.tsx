"use client";

import { clsx } from "clsx";
import { X } from "lucide-react";
import { type ComponentProps, type ReactNode, useId, useLayoutEffect, useRef } from "react";
import { createPortal } from "react-dom";
import { useHydrated } from "@/components/data/useHydrated";
import { Button } from "./Button";

type ModalProps = Omit<ComponentProps<"dialog">, "onClose" | "open"> & {
  onClose: () => void;
  /** A click outside does not close it, since what it holds would be lost. */
  sticky?: boolean;
};

/** The browser's own modal, which traps and restores focus. It is open while mounted, and focuses `data-autofocus`. */
export function Modal({ onClose, sticky, className, ...rest }: ModalProps): ReactNode {
  const ref = useRef<HTMLDialogElement>(null);
  const hydrated = useHydrated();
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    dialog?.querySelector<HTMLElement>("[data-autofocus]")?.focus();
    return () => dialog?.close();
  }, [hydrated]);
  if (!hydrated) return null;
  return createPortal(
    <dialog
      ref={ref}
      onCancel={(event) => event.target === event.currentTarget && onClose()}
      onMouseDown={(event) => !sticky && event.target === event.currentTarget && onClose()}
      className={clsx(
        "flex-col border-edge bg-surface text-ink shadow-float backdrop:bg-[rgb(8_9_12/0.5)] open:flex",
        className,
      )}
      {...rest}
    />,
    document.body,
  );
}

interface DialogProps extends Pick<ModalProps, "onClose" | "sticky"> {
  /** Defaults to true, for a dialog that is mounted only while shown. */
  open?: boolean;
  title: ReactNode;
  description?: ReactNode;
  /** Buttons, the main one last. */
  footer?: ReactNode;
  children: ReactNode;
}

function Titled({
  open = true,
  onClose,
  sticky,
  title,
  description,
  footer,
  className,
  children,
}: DialogProps & { className: string }): ReactNode {
  const titleId = useId();
  if (!open) return null;
  return (
    <Modal onClose={onClose} sticky={sticky} aria-labelledby={titleId} className={className}>
      <div className="flex items-start justify-between gap-4 border-b px-5 py-3.5">
        <div className="min-w-0">
          <h2 id={titleId} className="line-clamp-3 text-base font-semibold wrap-anywhere">
            {title}
          </h2>
          {description && <div className="wrap-anywhere text-muted">{description}</div>}
        </div>
        <Button variant="ghost" size="sm" icon={X} aria-label="Close" onClick={onClose} className="-mr-1.5" />
      </div>
      <div tabIndex={0} className="min-h-0 flex-auto overflow-y-auto px-5 py-4 -outline-offset-2">
        {children}
      </div>
      {footer && (
        <div className="flex flex-wrap items-center justify-end gap-2 border-t bg-canvas px-5 py-3">{footer}</div>
      )}
    </Modal>
  );
}

export function Dialog({ wide, ...props }: DialogProps & { wide?: boolean }): ReactNode {
  // Hung from the top, so that content which arrives late does not move what is being read.
  const place =
    "mx-auto mt-3 max-h-[calc(100dvh-1.5rem)] w-[calc(100%-1.5rem)] rounded-xl border sm:mt-[8dvh] sm:max-h-[86dvh]";
  return <Titled {...props} className={clsx(place, wide ? "max-w-3xl" : "max-w-xl")} />;
}

export function Drawer(props: DialogProps): ReactNode {
  return <Titled {...props} className="ml-auto h-dvh max-h-none w-full max-w-lg border-l" />;
}

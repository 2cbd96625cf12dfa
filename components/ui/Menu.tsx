"use client";

import { clsx } from "clsx";
import { Check, type LucideIcon } from "lucide-react";
import { type FocusEvent, type KeyboardEvent, type ReactNode, useId, useState } from "react";
import { Button, type ButtonProps } from "./Button";

type PopoverProps = ButtonProps & {
  /** The button's content. With only an `icon`, give an `aria-label`. */
  label?: ReactNode;
  panelClassName?: string;
};

/** A button that opens `children` beneath it. They are mounted only while it is open, and `data-autofocus` is focused. */
export function Popover({ label, panelClassName = "p-3", children, ...button }: PopoverProps): ReactNode {
  const id = useId();
  const [open, setOpen] = useState(false);
  return (
    <span className="contents" onKeyDown={open ? moveFocus : undefined} onBlur={open ? closeIfLeft : undefined}>
      <Button popoverTarget={id} {...button}>
        {label}
      </Button>
      <div
        id={id}
        popover="auto"
        onBeforeToggle={(event) => event.target === event.currentTarget && setOpen(event.newState === "open")}
        onToggle={(event) => event.currentTarget.querySelector<HTMLElement>("[data-autofocus]")?.focus()}
        className={clsx("popover", panelClassName)}
      >
        {open && children}
      </div>
    </span>
  );
}

function moveFocus(event: KeyboardEvent<HTMLElement>): void {
  const inField = event.target instanceof HTMLInputElement && event.target.type !== "search";
  if (!["ArrowDown", "ArrowUp"].includes(event.key) || inField) return;
  event.preventDefault();
  const items = [...event.currentTarget.querySelectorAll<HTMLElement>("[data-menu-item]:enabled")];
  const current = items.findIndex((item) => item === document.activeElement);
  items.at(event.key === "ArrowDown" ? (current + 1) % items.length : Math.max(current, 0) - 1)?.focus();
}

/** The browser closes a popover at a click outside it, but leaves it open behind the Tab key. */
function closeIfLeft({ currentTarget, relatedTarget }: FocusEvent<HTMLElement>): void {
  // A click inside may focus an ancestor, such as a table that scrolls.
  if (!relatedTarget || currentTarget.contains(relatedTarget) || relatedTarget.contains(currentTarget)) return;
  currentTarget.querySelector<HTMLElement>("[popover]")?.hidePopover();
}

export function closePopover(inside: Element): void {
  inside.closest<HTMLElement>("[popover]")?.hidePopover();
}

/** A popover of `MenuItem`s. A dialog that an item opens belongs outside the menu, which unmounts its items. */
export function Menu(props: PopoverProps): ReactNode {
  return <Popover panelClassName="min-w-48 p-1" {...props} />;
}

interface MenuItemProps {
  onSelect: () => void;
  icon?: LucideIcon;
  /** A second, quieter line. */
  hint?: ReactNode;
  selected?: boolean;
  disabled?: boolean;
  children: ReactNode;
}

export function MenuItem({ onSelect, icon: Icon, hint, selected, disabled, children }: MenuItemProps): ReactNode {
  return (
    <button
      type="button"
      data-menu-item
      disabled={disabled}
      aria-pressed={selected}
      onClick={(event) => {
        closePopover(event.currentTarget);
        onSelect();
      }}
      className="flex w-full items-start gap-2 rounded-md px-2 py-1.5 text-left -outline-offset-2 enabled:hover:bg-subtle disabled:opacity-50"
    >
      {Icon && <Icon size={14} className="mt-0.75 text-muted" />}
      <span className="max-w-80 min-w-0 flex-1">
        {children}
        {hint && <span className="block text-xs text-muted">{hint}</span>}
      </span>
      {selected && <Check size={14} className="mt-0.75 text-accent" />}
    </button>
  );
}

import { clsx } from "clsx";
import { LoaderCircle, type LucideIcon } from "lucide-react";
import Link from "next/link";
import type { ComponentProps, ReactNode } from "react";

const VARIANTS = {
  primary: "border-transparent bg-ink text-surface hover:bg-ink/85",
  secondary: "border-edge bg-surface text-ink shadow-xs hover:bg-subtle",
  ghost: "border-transparent text-muted hover:bg-ink/5 hover:text-ink",
  danger: "border-transparent bg-bad text-surface hover:bg-bad/90",
};

const SIZES = { sm: "h-6.5 min-w-6.5 text-xs", md: "h-8 min-w-8 text-sm" };

export interface ButtonLook {
  variant?: keyof typeof VARIANTS;
  /** `sm` fits a table row or a panel's header. */
  size?: keyof typeof SIZES;
  /** With no children, give an `aria-label` too. */
  icon?: LucideIcon;
}

/** The button's classes, for an element that cannot be a `Button`, such as a download link. */
export function buttonClass({ variant = "secondary", size = "md" }: ButtonLook = {}, labelled = true): string {
  return clsx(
    "inline-flex shrink-0 items-center justify-center gap-1.5 rounded-md border font-medium whitespace-nowrap transition-colors disabled:cursor-not-allowed disabled:opacity-50",
    VARIANTS[variant],
    SIZES[size],
    labelled && (size === "sm" ? "px-2" : "px-3"),
  );
}

export type ButtonProps = ButtonLook & ComponentProps<"button"> & { busy?: boolean };

export function Button({
  variant,
  size,
  icon: Icon,
  busy,
  disabled,
  className,
  children,
  ...rest
}: ButtonProps): ReactNode {
  return (
    <button
      type="button"
      disabled={disabled || busy}
      className={clsx(buttonClass({ variant, size }, Boolean(children)), className)}
      {...rest}
    >
      {busy ? <LoaderCircle size={14} className="animate-spin" /> : Icon && <Icon size={14} />}
      {children}
    </button>
  );
}

export function ButtonLink({
  variant,
  size,
  icon: Icon,
  className,
  children,
  ...rest
}: ButtonLook & ComponentProps<typeof Link>): ReactNode {
  return (
    <Link prefetch={false} className={clsx(buttonClass({ variant, size }, Boolean(children)), className)} {...rest}>
      {Icon && <Icon size={14} />}
      {children}
    </Link>
  );
}

/** A table cell's text as a button: the keyboard's way to what a click on the row does. */
export function CellButton({ className, ...rest }: ComponentProps<"button">): ReactNode {
  return (
    <button
      type="button"
      className={clsx("max-w-full truncate text-left align-bottom -outline-offset-2 hover:underline", className)}
      {...rest}
    />
  );
}

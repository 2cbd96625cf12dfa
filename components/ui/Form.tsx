import { clsx } from "clsx";
import { ChevronDown, Search } from "lucide-react";
import type { ComponentProps, ReactNode, SyntheticEvent } from "react";

/** On a phone the text is 16 px, below which Safari zooms the page when a field takes focus. */
const CONTROL =
  "min-w-0 rounded-md border border-edge bg-surface text-ink -outline-offset-1 placeholder:text-muted/80 disabled:bg-subtle disabled:text-muted aria-invalid:border-bad pointer-coarse:text-[16px]";

interface FieldProps {
  label: ReactNode;
  hint?: ReactNode;
  error?: ReactNode;
  className?: string;
  /** One `Input`, `Select` or `Textarea`. */
  children: ReactNode;
}

export function Field({ label, hint, error, className, children }: FieldProps): ReactNode {
  return (
    <div className={clsx("min-w-0 space-y-1 text-left", className)}>
      <label className="flex flex-col gap-1">
        <span className="text-xs font-medium">{label}</span>
        {children}
      </label>
      {hint && <p className="text-xs text-muted">{hint}</p>}
      {error && (
        <p role="alert" className="text-xs text-bad">
          {error}
        </p>
      )}
    </div>
  );
}

export function Input({ className, ...rest }: ComponentProps<"input">): ReactNode {
  return (
    <input spellCheck={false} autoCapitalize="none" className={clsx(CONTROL, "h-8 px-2.5", className)} {...rest} />
  );
}

export function Textarea({ className, ...rest }: ComponentProps<"textarea">): ReactNode {
  return <textarea spellCheck={false} rows={3} className={clsx(CONTROL, "px-2.5 py-1.5", className)} {...rest} />;
}

export function Select({ className, ...rest }: ComponentProps<"select">): ReactNode {
  return (
    <span className={clsx("relative inline-flex min-w-0 items-center", className)}>
      <select className={clsx(CONTROL, "h-8 w-full appearance-none pr-7 pl-2.5")} {...rest} />
      <ChevronDown size={14} className="pointer-events-none absolute right-2 text-muted" />
    </span>
  );
}

export function Checkbox({
  label,
  hint,
  className,
  ...rest
}: ComponentProps<"input"> & { label: ReactNode; hint?: ReactNode }): ReactNode {
  return (
    <label className={clsx("flex items-start gap-2 has-disabled:text-muted", className)}>
      <input type="checkbox" className="mt-0.75 size-3.5 shrink-0 accent-accent" {...rest} />
      <span className="min-w-0">
        {label}
        {hint && <span className="block text-xs text-muted">{hint}</span>}
      </span>
    </label>
  );
}

export function SearchInput({
  label,
  className = "w-56",
  ...rest
}: ComponentProps<"input"> & { label: string }): ReactNode {
  return (
    <span className={clsx("relative flex max-w-full items-center", className)}>
      <Search size={14} className="pointer-events-none absolute left-2.5 text-muted" />
      <Input type="search" aria-label={label} placeholder={label} className="w-full pl-8" {...rest} />
    </span>
  );
}

/** A form's submit handler, which is given a reader of the form's fields by name. */
export function submitted(
  handle: (field: (name: string) => string, data: FormData) => void,
): (event: SyntheticEvent<HTMLFormElement>) => void {
  return (event) => {
    event.preventDefault();
    const data = new FormData(event.currentTarget);
    handle((name) => String(data.get(name) ?? ""), data);
  };
}

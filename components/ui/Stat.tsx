import { clsx } from "clsx";
import type { ReactNode } from "react";
import { type Tone, TONE_TEXT } from "./tone";

interface StatProps {
  label: string;
  value: ReactNode;
  /** One short line under the figure: its change, or what it rests on. */
  hint?: ReactNode;
  tone?: Tone;
  children?: ReactNode;
}

export function Stat({ label, value, hint, tone, children }: StatProps): ReactNode {
  return (
    <div
      role="group"
      aria-label={label}
      className="min-w-0 flex-1 basis-32 border-r border-b px-4 py-3 md:max-xl:basis-1/4"
    >
      <div className="truncate text-xs font-medium text-muted">{label}</div>
      <div className={clsx("mt-1 truncate text-xl font-semibold tracking-tight tabular-nums", tone && TONE_TEXT[tone])}>
        {value}
      </div>
      <div
        className="mt-0.5 min-h-4 truncate text-xs text-muted tabular-nums"
        title={typeof hint === "string" ? hint : undefined}
      >
        {hint}
      </div>
      {children}
    </div>
  );
}

/** A strip of `Stat`s that wraps to fit. */
export function StatRow({ children }: { children: ReactNode }): ReactNode {
  return (
    <div className="shrink-0 overflow-clip rounded-lg border bg-surface">
      <div className="-mr-px -mb-px flex flex-wrap">{children}</div>
    </div>
  );
}

import { clsx } from "clsx";
import type { ReactNode } from "react";
import { type Tone, TONE_ICON, TONE_TEXT } from "./tone";

interface NoticeProps {
  tone?: Tone;
  title?: ReactNode;
  action?: ReactNode;
  className?: string;
  children?: ReactNode;
}

/** A sentence that must be seen: a refusal, a caveat or an outcome. */
export function Notice({ tone = "neutral", title, action, className, children }: NoticeProps): ReactNode {
  const Icon = TONE_ICON[tone];
  return (
    <div
      role={tone === "bad" ? "alert" : "status"}
      className={clsx(
        "flex items-start gap-2.5 rounded-lg border px-3 py-2.5",
        // The amber that is dark enough for text makes a muddy tint.
        tone === "warn" ? "border-series-3/35 bg-series-3/8" : "border-current/20 bg-current/5",
        TONE_TEXT[tone],
        className,
      )}
    >
      <Icon size={16} className="mt-0.5" />
      <div className="flex min-w-0 flex-1 flex-wrap items-start justify-between gap-x-4 gap-y-2 text-ink">
        <div className="min-w-0 flex-1 basis-56 wrap-anywhere">
          {title && <p className="font-medium">{title}</p>}
          {children}
        </div>
        {action}
      </div>
    </div>
  );
}

"use client";

import type { ReactNode } from "react";
import { useNow } from "@/components/data/useNow";
import { useZone } from "@/components/data/useZone";
import { type Figure, isKnown, UNKNOWN } from "@/lib/format/numbers";
import { formatAge, formatDate, formatDateTime, formatDay, formatTime, type Zone } from "@/lib/format/time";

/** Shows `text` for a moment, with the full date and time as its tooltip. */
function Moment({ at, text }: { at: Figure; text: (at: number, zone: Zone) => string }): ReactNode {
  const zone = useZone();
  if (!isKnown(at)) return UNKNOWN;
  return (
    <time
      dateTime={new Date(at).toISOString()}
      title={formatDateTime(at, zone)}
      className="whitespace-nowrap tabular-nums"
    >
      {text(at, zone)}
    </time>
  );
}

/** A moment in the reader's zone, with its day unless that is today. */
export function Time({ at }: { at: Figure }): ReactNode {
  const now = useNow(60_000);
  function text(time: number, zone: Zone): string {
    const day = formatDate(time, zone, now);
    return day === formatDay(now, zone) ? formatTime(time, zone) : `${day}, ${formatTime(time, zone)}`;
  }
  return <Moment at={at} text={text} />;
}

export function Day({ at }: { at: Figure }): ReactNode {
  return <Moment at={at} text={formatDate} />;
}

/** `3 min ago`, kept current. */
export function Age({ at }: { at: Figure }): ReactNode {
  const now = useNow();
  return <Moment at={at} text={(time) => formatAge(time, now)} />;
}

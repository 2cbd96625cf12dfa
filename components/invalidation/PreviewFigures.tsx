import type { ReactNode } from "react";
import { KeyText } from "@/components/ui/KeyText";
import { Progress } from "@/components/ui/Progress";
import { Stat, StatRow } from "@/components/ui/Stat";
import { approximately, formatBytes, formatCount, formatRate, isKnown, UNKNOWN } from "@/lib/format/numbers";
import type { Preview } from "./usePreview";

const SAMPLES_SHOWN = 4;

export function PreviewFigures({ result, ready, progress, note, atOnce }: Preview & { atOnce: boolean }): ReactNode {
  const exact = ready && result?.exact === true;
  const shown = (text: string): string => (result ? approximately(text, !exact) : UNKNOWN);
  const loads = result?.extraLoadsPerSec;
  const [first, ...others] = result?.namespaces ?? [];
  return (
    <section aria-label="Preview" className="space-y-2">
      <StatRow>
        <Stat
          label="Keys to clear"
          value={shown(formatCount(result && result.matched - result.protected))}
          hint={
            result &&
            (result.protected > 0 ? `of ${shown(formatCount(result.matched))} matched` : ready && "none is protected")
          }
        />
        <Stat
          label={atOnce ? "Memory freed" : "Freed on expiry"}
          value={isKnown(result?.freedBytes) ? shown(formatBytes(result.freedBytes)) : UNKNOWN}
          hint={
            result &&
            (isKnown(result.bytes)
              ? result.protected > 0 && `of ${shown(formatBytes(result.bytes))}`
              : "sizes are refused")
          }
        />
        <Stat
          label="Extra origin loads"
          value={isKnown(loads) ? approximately(formatRate(loads), loads > 0) : UNKNOWN}
          hint={ready && (isKnown(loads) ? "at first, if all go at once" : "no hits measured")}
        />
      </StatRow>
      <div className="flex min-h-4 items-center gap-3 text-xs text-muted">
        <span className="min-w-0 wrap-anywhere">
          {exact
            ? "Every match was checked."
            : (note ?? (ready ? "Counting. You need not wait for the exact figures." : "Looking for the keys."))}
        </span>
        {!exact && <Progress label="Preview" value={progress} className="min-w-12 flex-1" />}
      </div>
      {result && result.samples.length > 0 && (
        <ul aria-label="Some of the keys" className="rounded-md border bg-canvas px-3 py-2 text-xs/5">
          {result.samples.slice(0, SAMPLES_SHOWN).map((key) => (
            <li key={key}>
              <KeyText text={key} />
            </li>
          ))}
        </ul>
      )}
      {first && others.length > 0 && (
        <p className="text-xs text-muted">
          From several namespaces:{" "}
          {[first, ...others].map(({ name, keys }, index) => (
            <span key={name}>
              {index > 0 && ", "}
              <KeyText text={name} className="text-ink" /> ({shown(formatCount(keys))})
            </span>
          ))}
        </p>
      )}
    </section>
  );
}

import { formatPercent, formatRate } from "@/lib/format/numbers";
import { formatDuration } from "@/lib/format/time";
import { culpritItems, missRise } from "../judging/misses";
import { isLacking } from "../observed";
import type { Rule } from "../rule";

const JUST_BEFORE_MS = 10 * 60_000;

export const hitRateDrop: Rule = {
  kind: "hit-rate-drop",
  name: "Hit rate drop",
  // Time for a cause, or word of an invalidation, to arrive first.
  openAfterMs: 5000,
  closeAfterMs: 5000,
  check(seen, open) {
    const finding = open("");
    const rise = missRise(seen, finding);
    if (!rise || isLacking(rise)) return rise ?? [];
    const { ratio, level, missesPerSec, culprits } = rise;
    const began = finding?.openedAt ?? seen.now;
    const [from, to] = [formatPercent(1 - level, 0), formatPercent(1 - ratio, 0)];
    return [
      {
        severity: "warning",
        subject: seen.name,
        identity: "",
        level,
        scope: culprits.length > 0 ? { namespaces: culprits.slice(0, 1).map(({ name }) => name) } : {},
        size: ratio,
        title: `The hit rate fell from ${from} to ${to}${culprits[0] ? `, most of all in ${culprits[0].name}` : ""}.`,
        facts: { "Hit rate": to, "Recent level": from, Misses: formatRate(missesPerSec) },
        lists: {
          "More misses in": culpritItems(culprits),
          "Just before": seen.events
            .filter(({ at }) => at <= began && began - at < JUST_BEFORE_MS)
            .slice(0, 5)
            .map(({ label, at }) => ({ name: label, value: `${formatDuration(began - at)} earlier` })),
        },
        chart: { of: "metric", metric: "hitRate" },
        links: [{ to: "namespaces" }, { to: "activity" }],
        advice:
          culprits.length > 0
            ? "Look for a deploy that changed these keys' names or TTLs, or for new traffic that asks for other ids."
            : "Sample the traffic to see which namespace misses, then look for a deploy that changed its key names or TTLs.",
      },
    ];
  },
};

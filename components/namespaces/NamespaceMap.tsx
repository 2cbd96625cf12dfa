"use client";

import { clsx } from "clsx";
import type { ReactNode } from "react";
import { type Tile, Treemap } from "@/components/charts/Treemap";
import { useLinks } from "@/components/data/useLinks";
import { TONE_TEXT } from "@/components/ui/tone";
import { approximately, formatBytes, formatPercent, plural } from "@/lib/format/numbers";
import { HIT_RATE_BANDS, hitRateTone } from "./hitRate";
import type { Namespace } from "./join";

const MAP_HEIGHT = 232;
/** Beyond this many, tiles are slivers; the rest share one. */
const MOST_TILES = 40;

/** Area is memory, or the number of keys where sizes are unknown. Colour is hit rate. */
export function NamespaceMap({
  namespaces,
  by,
  estimated,
  manyDatabases,
}: {
  namespaces: Namespace[];
  by: "bytes" | "keys";
  estimated: boolean;
  manyDatabases: boolean;
}): ReactNode {
  const links = useLinks();
  const sizeOf = (namespace: Namespace): number => namespace.holdings?.[by] ?? 0;
  const sizeText = (size: number): string =>
    approximately(by === "bytes" ? formatBytes(size) : plural(size, "key"), estimated);
  const ranked = namespaces.filter(sizeOf).sort((a, b) => sizeOf(b) - sizeOf(a));

  const tiles = ranked.slice(0, MOST_TILES).map((namespace): Tile => {
    const { id, name, db, traffic } = namespace;
    const hits =
      traffic?.hitRate == null
        ? ""
        : ` · ${approximately(formatPercent(traffic.hitRate, 0), traffic.source === "sampled")} hits`;
    return {
      id,
      label: name,
      detail: sizeText(sizeOf(namespace)) + hits + (manyDatabases && db ? ` · db ${db}` : ""),
      size: sizeOf(namespace),
      tone: hitRateTone(traffic?.hitRate),
      href: links.namespace(name, db),
    };
  });
  const rest = ranked.slice(MOST_TILES);
  const size = rest.reduce((sum, namespace) => sum + sizeOf(namespace), 0);
  if (size > 0)
    tiles.push({ id: "rest", label: plural(rest.length, "other"), detail: sizeText(size), size, tone: "neutral" });
  return <Treemap tiles={tiles} height={MAP_HEIGHT} />;
}

export function HitRateLegend(): ReactNode {
  return (
    <ul aria-label="Hit rate" className="flex flex-wrap gap-x-3 text-xs text-muted">
      {[...HIT_RATE_BANDS, { label: "Not measured", tone: "neutral" } as const].map(({ label, tone }) => (
        <li key={label} className="flex items-center gap-1.5">
          <span
            className={clsx("size-2.5 rounded-xs bg-current/25 inset-ring inset-ring-current/40", TONE_TEXT[tone])}
          />
          {label}
        </li>
      ))}
    </ul>
  );
}

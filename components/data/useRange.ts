import { createParser, parseAsStringLiteral, type SingleParserBuilder, useQueryStates } from "nuqs";
import type { Range as Span } from "@/lib/api/common";

export const DEFAULT_WINDOW = 300;

export const COMPARISONS = {
  day: { label: "Day before", shiftMs: 86_400_000 },
  week: { label: "Week before", shiftMs: 7 * 86_400_000 },
};
export type Comparison = keyof typeof COMPARISONS;

/** The bounds are the API's, and keep every time within what a Date can show. */
const wholeNumber = (most: number): SingleParserBuilder<number> =>
  createParser({
    parse: (text) => (/^[1-9]\d*$/.test(text) && Number(text) <= most ? Number(text) : null),
    serialize: String,
  });

const PARSERS = {
  window: wholeNumber(10 * 366 * 86_400).withDefault(DEFAULT_WINDOW),
  from: wholeNumber(8e12),
  to: wholeNumber(8e12),
  compare: parseAsStringLiteral<Comparison>(["day", "week"]),
};

/** The parameters that every link between pages keeps. */
export const KEPT_PARAMS = [...Object.keys(PARSERS), "tz"];

export interface Range {
  /** As the API takes it. */
  query: { window: number } | Span;
  /** The fixed range, or null while it follows the clock. */
  fixed: Span | null;
  seconds: number;
  compare: Comparison | null;
  /** Where the range lies at the time `now`. */
  spanAt: (now: number) => Span;
  setWindow: (seconds: number) => void;
  zoomTo: (span: Span) => void;
  setCompare: (compare: Comparison | null) => void;
}

/** The one time range, which lives in the URL. Each change is a step that Back undoes. */
export function useRange(): Range {
  const [{ window, from, to, compare }, set] = useQueryStates(PARSERS, { history: "push" });
  const fixed = from !== null && to !== null && from < to ? { from, to } : null;
  return {
    query: fixed ?? { window },
    fixed,
    seconds: fixed ? (fixed.to - fixed.from) / 1000 : window,
    compare,
    spanAt: (now) => fixed ?? { from: now - window * 1000, to: now },
    setWindow: (seconds) => void set({ window: seconds, from: null, to: null }),
    zoomTo: (span) => void set({ window: null, from: Math.round(span.from), to: Math.round(span.to) }),
    setCompare: (next) => void set({ compare: next }),
  };
}

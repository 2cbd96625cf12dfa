import { skipToken, useQuery } from "@tanstack/react-query";
import { apiUrl, type Call, callApi, type ReadRoute, type Reply } from "@/components/data/client";
import { polling, refreshEvery } from "@/components/data/useApi";
import { useTargetId } from "@/components/data/useLinks";
import { COMPARISONS, type Range, useRange } from "@/components/data/useRange";
import type { Point, Span } from "./series";

interface Earlier {
  /** Such as "the day before". */
  phrase: string;
  shiftMs: number;
}

/** What the reader asked to compare the range with, if anything. */
export function earlierOf({ compare }: Range): Earlier | null {
  return (
    compare && { phrase: `the ${COMPARISONS[compare].label.toLowerCase()}`, shiftMs: COMPARISONS[compare].shiftMs }
  );
}

export function earlierSpan(range: Range, { shiftMs }: Earlier): Span {
  const { from, to } = range.spanAt(Date.now());
  return { from: from - shiftMs, to: to - shiftMs };
}

/** An earlier range's points, moved onto the page's range for `Series.earlier`. */
export function shifted(points: readonly Point[] | undefined, earlier: Earlier | null): Point[] | undefined {
  return earlier ? (points ?? []).map(({ t, value }) => ({ t: t + earlier.shiftMs, value })) : undefined;
}

/** A route's reply for the page's range a day or a week earlier. `earlier` is null unless the reader asked to compare. */
export function useEarlierReply<R extends ReadRoute>(
  route: R,
  { query }: Call<R> = {},
): { earlier: Earlier | null; reply: Reply<R> | undefined } {
  const params = { target: useTargetId() };
  const range = useRange();
  const earlier = earlierOf(range);
  const { data } = useQuery({
    queryKey: [apiUrl(route, { params, query }), range.query, range.compare],
    queryFn: earlier
      ? () =>
          callApi(route, {
            params,
            query: { ...(query as object), ...earlierSpan(range, earlier) },
          } as unknown as Call<R>)
      : skipToken,
    ...polling<Reply<R>>(refreshEvery(range, 5000)),
  });
  return { earlier, reply: data };
}

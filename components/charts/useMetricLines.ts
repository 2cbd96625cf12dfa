import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { callApi, type Reply } from "@/components/data/client";
import { polling, refreshEvery } from "@/components/data/useApi";
import { useTargetId } from "@/components/data/useLinks";
import { type Range, useRange } from "@/components/data/useRange";
import { useLoadError } from "@/components/ui/States";
import type { Metric } from "@/lib/api/metrics";
import type { Series, Span } from "./series";
import { earlierOf, earlierSpan, shifted } from "./useEarlier";

export type MetricLine = Omit<Series, "points" | "earlier"> & { metric: Metric; node?: string };

type Answer = Span & Pick<Series, "points" | "earlier"> & { id: string };

const idOf = ({ metric, node = "" }: MetricLine): string => `${metric} ${node}`;

const ROUTE = "GET /targets/:target/series";
/** Each line costs a request, so a chart of many nodes refreshes less often. */
const EVERY_MS_PER_LINE = 1000;

/**
 * The lines of one chart over the page's range. They are one query, so that they arrive and are drawn together, and
 * all stay on screen while another range loads.
 */
export function useMetricLines(lines: readonly MetricLine[]): {
  series: Series[];
  span: Span | undefined;
  error: Error | null;
} {
  const target = useTargetId();
  const range = useRange();
  const earlier = earlierOf(range);

  async function read(line: MetricLine): Promise<Answer> {
    const over = (span: Range["query"]): Promise<Reply<typeof ROUTE>> =>
      callApi(ROUTE, {
        params: { target },
        query: { metric: line.metric, node: line.node, ...span },
      });
    const [now, before] = await Promise.all([over(range.query), earlier && over(earlierSpan(range, earlier))]);
    return { ...now, id: idOf(line), earlier: shifted(before?.points, earlier) };
  }

  const query = useQuery({
    queryKey: ["lines", target, lines.map(idOf), range.query, range.compare],
    queryFn: () => Promise.all(lines.map(read)),
    placeholderData: keepPreviousData,
    ...polling<Answer[]>(refreshEvery(range, Math.max(2, lines.length - 1) * EVERY_MS_PER_LINE)),
  });
  const series = lines.map((line) => {
    const found = query.data?.find(({ id }) => id === idOf(line));
    return { ...line, points: found?.points ?? [], earlier: earlier ? (found?.earlier ?? []) : undefined };
  });
  return { series, span: query.data?.[0], error: useLoadError(query) };
}

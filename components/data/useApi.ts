import { useQuery, type UseQueryOptions, type UseQueryResult } from "@tanstack/react-query";
import { type ApiError, apiUrl, type Call, callApi, type ReadRoute, type Reply } from "./client";
import { useTargetId } from "./useLinks";
import { type Range, useRange } from "./useRange";

export interface Read<R extends ReadRoute> extends Call<R> {
  /** Milliseconds between refreshes, or false for none. A hidden tab never refreshes. */
  every?: number | false | ((data: Reply<R> | undefined) => number | false);
  enabled?: boolean;
}

export type Answer<R extends ReadRoute> = UseQueryResult<Reply<R>, ApiError>;
type Options<R extends ReadRoute> = UseQueryOptions<Reply<R>, ApiError>;

const DEFAULT_EVERY_MS = 5000;

/** Cachescope failed or was silent, as opposed to refusing, so asking again may help. */
export const mayPass = ({ status }: ApiError): boolean => status === 0 || status >= 500;

/** Keeps a query current. One that has stopped refreshing, as for a range in the past, still retries a failure. */
export function polling<T>(
  every: number | ((data: T | undefined) => number | false),
): Pick<UseQueryOptions<T, ApiError>, "meta" | "refetchInterval"> {
  return {
    meta: { polled: true },
    refetchInterval: ({ state: { data, error } }) =>
      (typeof every === "function" ? every(data) : every) || (error !== null && mayPass(error) && DEFAULT_EVERY_MS),
  };
}

/** The query for a route. While only `range` changes, the last answer stays on screen. */
export function readOptions<R extends ReadRoute>(
  route: R,
  target: string,
  read: Read<R>,
  range?: Range["query"],
): Options<R> {
  const { every = DEFAULT_EVERY_MS, enabled } = read;
  const call = { params: { target, ...read.params }, query: read.query, timeoutMs: read.timeoutMs };
  const subject = apiUrl(route, call);
  return {
    queryKey: [subject, range],
    queryFn: () => callApi(route, { ...call, query: { ...range, ...(read.query as object) } } as unknown as Call<R>),
    enabled,
    placeholderData: (data, last) => (last?.queryKey[0] === subject ? data : undefined),
    ...(every === false ? { refetchOnWindowFocus: false } : polling(every)),
  } as Options<R>;
}

/** A route's reply for the current target, refreshed every 5 s unless `every` says otherwise. */
export function useApi<R extends ReadRoute>(route: R, read: Read<R> = {}): Answer<R> {
  return useQuery(readOptions(route, useTargetId(), read));
}

/** A range that ended a while ago no longer changes, and a long one changes slowly. */
export function refreshEvery({ fixed, seconds }: Range, fastestMs = 2000): () => number | false {
  return () => (fixed && fixed.to < Date.now() - 60_000 ? false : Math.max(fastestMs, Math.min(seconds * 2, 60_000)));
}

/** The same, over the page's time range. It refreshes every 2 s at most, or every `every` ms. */
export function useRangeApi<R extends ReadRoute>(route: R, read: Read<R> & { every?: number | false } = {}): Answer<R> {
  const range = useRange();
  const every = read.every === false ? false : refreshEvery(range, read.every);
  return useQuery(readOptions(route, useTargetId(), { ...read, every }, range.query));
}

import { notifyManager, type QueryState, useQueryClient } from "@tanstack/react-query";
import { useCallback, useSyncExternalStore } from "react";
import type { ApiError } from "./client";
import { mayPass } from "./useApi";

type Stale = QueryState<unknown, ApiError>;

/** Of the answers on screen whose refresh has failed, the oldest. */
export function useStaleness(): Stale | undefined {
  const cache = useQueryClient().getQueryCache();
  return useSyncExternalStore(
    useCallback((changed) => cache.subscribe(notifyManager.batchCalls(changed)), [cache]),
    () =>
      cache
        .findAll({ type: "active", predicate: ({ meta }) => meta?.polled === true })
        .map(({ state }) => state as Stale)
        .filter(({ data, error }) => data !== undefined && error !== null && mayPass(error))
        .sort((a, b) => a.dataUpdatedAt - b.dataUpdatedAt)[0],
    () => undefined,
  );
}

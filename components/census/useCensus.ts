import { type Answer, useApi } from "@/components/data/useApi";
import type { Keyspace } from "@/lib/api/keyspace";

/** The first census sharpens by the second. A finished one is large, and `CensusBar` refreshes it when the next ends. */
export function useCensus(): Answer<"GET /targets/:target/keyspace"> {
  return useApi("GET /targets/:target/keyspace", { every: (census) => (census?.complete ? 15_000 : 1000) });
}

/** Whether types and TTLs rest on some of the keys only. */
export function isSampled({ namespaces }: Pick<Keyspace, "namespaces">): boolean {
  return namespaces.some(({ probedKeys, keys }) => probedKeys < keys);
}

import { type Answer, useApi } from "@/components/data/useApi";

/** The first census sharpens by the second. A finished one is large, and `CensusBar` refreshes it when the next ends. */
export function useCensus(): Answer<"GET /targets/:target/keyspace"> {
  return useApi("GET /targets/:target/keyspace", { every: (census) => (census?.complete ? 15_000 : 1000) });
}

import { useMemo } from "react";
import { useCensus } from "@/components/census/useCensus";
import { type Answer, useRangeApi } from "@/components/data/useApi";
import { joinNamespaces, type Namespace } from "./join";

export function useNamespaces(): {
  census: Answer<"GET /targets/:target/keyspace">;
  namespaces: Namespace[];
  notes: string[];
} {
  const census = useCensus();
  const rows = census.data?.namespaces;
  const traffic = useRangeApi("GET /targets/:target/namespaces", { every: 3000 }).data;
  const growth = useRangeApi("GET /targets/:target/keyspace/growth", { every: 15_000 }).data?.namespaces;
  const namespaces = useMemo(
    () => joinNamespaces(rows ?? [], traffic?.namespaces ?? [], growth ?? []),
    [rows, traffic, growth],
  );
  return { census, namespaces, notes: traffic?.notes ?? [] };
}

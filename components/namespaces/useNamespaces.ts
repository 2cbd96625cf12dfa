import { useMemo } from "react";
import { useCensus } from "@/components/census/useCensus";
import { type Answer, useRangeApi } from "@/components/data/useApi";
import { joinNamespaces, type Namespace } from "./join";

export function useNamespaces(): {
  census: Answer<"GET /targets/:target/keyspace">;
  namespaces: Namespace[];
  notes: string[];
  /** The table takes its columns from the traffic, so it waits for the first answer. */
  waiting: boolean;
} {
  const census = useCensus();
  const rows = census.data?.namespaces;
  const { data: traffic, isPending } = useRangeApi("GET /targets/:target/namespaces", { every: 3000 });
  const growth = useRangeApi("GET /targets/:target/keyspace/growth", { every: 15_000 }).data?.namespaces;
  const namespaces = useMemo(() => joinNamespaces(rows ?? [], traffic?.namespaces, growth), [rows, traffic, growth]);
  return { census, namespaces, notes: traffic?.notes ?? [], waiting: isPending };
}

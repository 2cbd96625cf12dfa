import type { ReactNode } from "react";
import { Age } from "@/components/ui/Time";
import type { Keyspace } from "@/lib/api/keyspace";
import { plural } from "@/lib/format/numbers";

/** What figures of keys and memory rest on. */
export function CensusAge({ census }: { census: Keyspace }): ReactNode {
  if (census.startedAt === null) return "No census yet";
  if (!census.complete) return `Estimated from ${plural(census.scannedKeys, "key")} scanned so far`;
  return (
    <>
      Census of {plural(census.scannedKeys, "key")}, <Age at={census.finishedAt} />
    </>
  );
}

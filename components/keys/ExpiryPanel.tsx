"use client";

import Link from "next/link";
import type { ReactNode } from "react";
import { isSampled } from "@/components/census/useCensus";
import { useLinks } from "@/components/data/useLinks";
import { useNow } from "@/components/data/useNow";
import { KeyText } from "@/components/ui/KeyText";
import { Panel } from "@/components/ui/Panel";
import { Empty } from "@/components/ui/States";
import { Age, Time } from "@/components/ui/Time";
import type { Keyspace } from "@/lib/api/keyspace";
import { formatCount } from "@/lib/format/numbers";
import { ExpiryChart } from "./ExpiryChart";

/** A burst is worth a line from this many keys, at this many times the rate around it. */
const BURST = { keys: 100, timesUsual: 10, listed: 3 };
const STRETCHES_AROUND = 119;

export function ExpiryPanel({ census }: { census: Keyspace }): ReactNode {
  const links = useLinks();
  const now = useNow(5000);
  const sampled = isSampled(census);
  const bursts = census.namespaces
    .flatMap((row) => row.expiryPeaks.map((peak) => ({ row, ...peak })))
    .filter(
      ({ at, keys, keysAround }) =>
        at + 5000 > now && keys >= Math.max(BURST.keys, (BURST.timesUsual * keysAround) / STRETCHES_AROUND),
    )
    .sort((a, b) => b.keys - a.keys)
    .slice(0, BURST.listed);
  return (
    <Panel
      title="Expiry timeline"
      hint={
        census.complete && (sampled ? "From a sample of TTLs at the last census" : "From every TTL at the last census")
      }
    >
      {census.probesMissing && census.expiry.length === 0 ? (
        <Empty title="TTLs cannot be read">{census.probesMissing}</Empty>
      ) : !census.complete ? (
        <div className="h-56">
          <Empty title="No timeline yet">It is drawn when the first census ends.</Empty>
        </div>
      ) : (
        <ExpiryChart bins={census.expiry} />
      )}
      {bursts.length > 0 && (
        <ul className="mt-3 space-y-1 border-t pt-3">
          {bursts.map(({ row, at, keys }) => (
            <li key={`${row.db} ${row.pattern} ${at}`}>
              <span className="font-medium tabular-nums">
                {row.probedKeys < row.keys && "~"}
                {formatCount(keys)} keys
              </span>{" "}
              of{" "}
              <Link href={links.namespace(row.name, row.db)} className="link">
                <KeyText text={row.pattern} />
              </Link>{" "}
              {census.databases.length > 1 && `in db ${row.db} `}
              expire within 5 s from <Time at={at} />{" "}
              <span className="text-muted">
                (<Age at={at} />)
              </span>
            </li>
          ))}
        </ul>
      )}
    </Panel>
  );
}

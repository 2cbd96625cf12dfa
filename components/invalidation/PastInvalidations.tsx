"use client";

import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useApi } from "@/components/data/useApi";
import { StateBadge } from "@/components/jobs/StateBadge";
import { Panel } from "@/components/ui/Panel";
import { EmptyLine, Loaded } from "@/components/ui/States";
import { Time } from "@/components/ui/Time";
import { describeResult } from "@/lib/format/outcome";
import { Recovery } from "./Recovery";

/** A namespace's deletes, fades and bumps. The newest, or the one picked, shows its recovery. */
export function PastInvalidations({ namespace, db }: { namespace: string; db?: number | null }): ReactNode {
  const query = useApi("GET /targets/:target/invalidations", { query: { namespace, db: db ?? undefined, limit: 10 } });
  const [picked, pick] = useState<string>();
  return (
    <Panel title="Past invalidations" flush>
      <Loaded query={query} height={100}>
        {({ invalidations }) =>
          invalidations.length === 0 ? (
            <EmptyLine>Each delete, fade and bump will appear here, with the hit rate after it.</EmptyLine>
          ) : (
            <ul className="divide-y">
              {invalidations.map(({ at, job }, index) => {
                const open = picked === undefined ? index === 0 : picked === job.id;
                return (
                  <li key={job.id}>
                    <button
                      type="button"
                      aria-expanded={open}
                      onClick={() => pick(open ? "" : job.id)}
                      className="group flex w-full items-start gap-2 px-4 py-2 text-left -outline-offset-2 hover:bg-subtle"
                    >
                      <ChevronRight size={14} className="mt-0.75 shrink-0 text-muted group-aria-expanded:rotate-90" />
                      <span className="flex min-w-0 flex-1 flex-wrap items-center gap-x-3">
                        <span className="max-w-full truncate font-medium">{job.summary}</span>
                        <span className="text-muted">{describeResult(job.params, job.result)}</span>
                        {job.state !== "done" && <StateBadge state={job.state} />}
                        <span className="text-muted sm:ml-auto">
                          {job.actor} · <Time at={at} />
                        </span>
                      </span>
                    </button>
                    {open && (
                      <div className="px-4 pt-1 pb-3">
                        <Recovery namespace={namespace} db={db ?? undefined} job={job} at={at} />
                      </div>
                    )}
                  </li>
                );
              })}
            </ul>
          )
        }
      </Loaded>
    </Panel>
  );
}

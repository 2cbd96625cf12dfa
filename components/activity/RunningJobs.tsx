"use client";

import type { ReactNode } from "react";
import { useApi } from "@/components/data/useApi";
import { JobControls, JobProgress } from "@/components/jobs/JobProgress";
import { Panel } from "@/components/ui/Panel";
import { EmptyLine, Loaded } from "@/components/ui/States";
import { Age } from "@/components/ui/Time";

export function RunningJobs(): ReactNode {
  const query = useApi("GET /targets/:target/jobs", {
    query: { unfinished: "true" },
    every: (data) => (data?.jobs.length ? 500 : 2000),
  });
  return (
    <Panel title="Jobs under way" flush>
      <Loaded query={query} height={44}>
        {({ jobs }) =>
          jobs.length === 0 ? (
            <EmptyLine>Nothing is running or paused.</EmptyLine>
          ) : (
            <ul className="divide-y">
              {jobs.map((job) => (
                <li key={job.id} className="space-y-2 px-4 py-3">
                  <div className="flex flex-wrap items-center gap-x-3 gap-y-1.5">
                    <span className="max-w-full truncate font-medium">{job.summary}</span>
                    <span className="mr-auto text-muted">
                      {job.actor} · <Age at={job.createdAt} />
                    </span>
                    <span className="flex flex-wrap items-center gap-1.5">
                      <JobControls job={job} size="sm" />
                    </span>
                  </div>
                  <JobProgress job={job} />
                </li>
              ))}
            </ul>
          )
        }
      </Loaded>
    </Panel>
  );
}

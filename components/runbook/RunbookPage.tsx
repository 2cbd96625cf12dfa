"use client";

import { type ReactNode, useEffect } from "react";
import type { Reply } from "@/components/data/client";
import { useApi } from "@/components/data/useApi";
import { Page } from "@/components/ui/Page";
import { Panel } from "@/components/ui/Panel";
import { Loaded } from "@/components/ui/States";

const PROSE = [
  "space-y-2.5 text-base wrap-break-word",
  "[&_a]:text-accent [&_a]:underline [&_strong]:font-semibold",
  "[&_li]:mt-1 [&_ol]:list-decimal [&_ol]:pl-5 [&_ul]:list-disc [&_ul]:pl-5",
  "[&_code]:rounded [&_code]:bg-ink/6 [&_code]:px-1 [&_code]:text-[0.88em]",
  "[&_pre]:rounded-md [&_pre]:border [&_pre]:bg-canvas [&_pre]:px-3 [&_pre]:py-2 [&_pre]:wrap-anywhere [&_pre]:whitespace-pre-wrap [&_pre_code]:bg-transparent [&_pre_code]:p-0",
  "[&_table]:w-full [&_table]:text-sm [&_td]:border-t [&_td]:py-1 [&_td]:pr-3 [&_td]:align-top [&_th]:text-left [&_th]:font-medium",
].join(" ");

function Entries({ entries }: Reply<"GET /runbook">): ReactNode {
  // The entries arrive after the browser has looked for the one in the address.
  useEffect(() => document.getElementById(location.hash.slice(1))?.scrollIntoView(), []);
  // The first entry is the introduction.
  const index = [...entries.slice(0, 1), ...entries.slice(1).sort((a, b) => a.title.localeCompare(b.title))];
  return (
    <div className="grid items-start gap-4 lg:grid-cols-[11rem_minmax(0,48rem)] lg:gap-8">
      <nav
        aria-label="Entries"
        className="columns-2 sm:columns-3 lg:sticky lg:top-16 lg:max-h-[calc(100dvh-5rem)] lg:columns-auto lg:overflow-y-auto"
      >
        {index.map(({ id, title }) => (
          <a key={id} href={`#${id}`} className="block py-0.5 text-muted hover:text-ink">
            {title}
          </a>
        ))}
      </nav>
      <div className="min-w-0 space-y-3">
        {entries.map(({ id, title, html }) => (
          <Panel key={id} id={id} title={<span className="text-base">{title}</span>}>
            {/* It is rendered from a file of the installed package, and holds nothing that a user wrote. */}
            <div className={PROSE} dangerouslySetInnerHTML={{ __html: html }} />
          </Panel>
        ))}
      </div>
    </div>
  );
}

export function RunbookPage(): ReactNode {
  const query = useApi("GET /runbook", { every: false });
  return (
    <Page title="Runbook" description="What each finding means, and what to do about it">
      <Loaded query={query} height={400}>
        {(runbook) => <Entries {...runbook} />}
      </Loaded>
    </Page>
  );
}

"use client";

import { type ReactNode, useState } from "react";
import { useApi } from "@/components/data/useApi";
import { Panel } from "@/components/ui/Panel";
import { Loaded } from "@/components/ui/States";
import type { Check, Finding } from "@/lib/api/findings";
import { formatCount } from "@/lib/format/numbers";
import { Checks } from "./Checks";
import { FindingInUrl } from "./FindingInUrl";
import { FindingRow } from "./FindingRow";

/** Of more than these, only the first is shown: twenty big keys must not push another kind of trouble off the screen. */
const FEW_OF_A_KIND = 2;

const needsAttention = ({ severity, silenced }: Finding): boolean => severity !== "info" && !silenced;

function namesOf(findings: Finding[]): string {
  const counts = new Map<string, number>();
  for (const { name } of findings) counts.set(name, (counts.get(name) ?? 0) + 1);
  return [...counts].map(([name, count]) => (count > 1 && counts.size > 1 ? `${name} (${count})` : name)).join(", ");
}

function Findings({ findings, checks }: { findings: Finding[]; checks: Check[] }): ReactNode {
  const [toggled, setToggled] = useState<Record<string, boolean>>({});
  const [showsAll, setShowsAll] = useState(false);
  const urgent = findings.filter(needsAttention);
  const leading = urgent.filter((finding) => {
    const alike = urgent.filter(({ kind }) => kind === finding.kind);
    return alike.length <= FEW_OF_A_KIND || alike[0] === finding;
  });
  const rest = findings.filter((finding) => !leading.includes(finding));
  // Notes and silenced findings take their own rows only while nothing is wrong, and they are few.
  const folds = rest.length > (urgent.length > 0 ? 1 : 3);
  // The first one opens by itself, and stays open when a worse one arrives or it is marked: someone may be reading it.
  const [lead] = leading;
  if (lead && !(lead.id in toggled)) setToggled({ ...toggled, [lead.id]: true });

  return (
    <div className="divide-y">
      {urgent.length === 0 && (
        <Checks checks={checks} calm={findings.some(({ silenced }) => silenced) ? "silenced" : "clear"} />
      )}
      {[...leading, ...(folds && !showsAll ? [] : rest)].map((finding) => {
        const expanded = toggled[finding.id] ?? false;
        const toggle = (): void => setToggled({ ...toggled, [finding.id]: !expanded });
        return <FindingRow key={finding.id} finding={finding} expanded={expanded} onToggle={toggle} />;
      })}
      {folds && (
        <button
          type="button"
          aria-expanded={showsAll}
          onClick={() => setShowsAll(!showsAll)}
          className="block w-full truncate px-4 py-2.5 text-left text-muted -outline-offset-2 hover:bg-subtle"
        >
          <span className="font-medium text-accent">
            {showsAll ? "Show fewer" : `Show ${formatCount(rest.length)} more`}
          </span>
          {!showsAll && <span className="ml-2">{namesOf(rest)}</span>}
        </button>
      )}
      {urgent.length > 0 && <Checks checks={checks} />}
    </div>
  );
}

/** What is wrong now, worst first, or one calm line. */
export function FindingsPanel(): ReactNode {
  const query = useApi("GET /targets/:target/findings", { every: 2000 });
  return (
    <>
      <Panel id="findings" flush>
        <h2 className="sr-only">Findings</h2>
        <Loaded query={query} height={44}>
          {(data) => <Findings {...data} />}
        </Loaded>
      </Panel>
      <FindingInUrl />
    </>
  );
}

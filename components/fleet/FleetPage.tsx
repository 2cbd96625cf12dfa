"use client";

import { Plus, Server } from "lucide-react";
import { useRouter } from "next/navigation";
import { useQueryState } from "nuqs";
import { type ReactNode, useEffect } from "react";
import { useApi } from "@/components/data/useApi";
import { useLinks } from "@/components/data/useLinks";
import { useCan } from "@/components/data/useSession";
import { matchingTargets, useTargets } from "@/components/data/useTarget";
import { ButtonLink } from "@/components/ui/Button";
import { Code } from "@/components/ui/Code";
import { SearchInput } from "@/components/ui/Form";
import { Page } from "@/components/ui/Page";
import { Panel } from "@/components/ui/Panel";
import { Empty, Loaded } from "@/components/ui/States";
import { plural } from "@/lib/format/numbers";
import { FleetTable } from "./FleetTable";
import { Totals } from "./Totals";

/** The fleet, or straight on to the only target. */
export function FleetPage(): ReactNode {
  const router = useRouter();
  const links = useLinks();
  const query = useTargets();
  const [first, second] = query.data?.targets ?? [];
  const onlyTarget = first && !second ? links.page("", {}, first.id) : null;
  useEffect(() => {
    if (onlyTarget) router.replace(onlyTarget);
  }, [onlyTarget, router]);
  if (query.data) return second ? <Fleet /> : !first && <NoTargets />;
  return (
    <div className="p-3 sm:px-6 sm:pt-5">
      <Loaded query={query}>{() => null}</Loaded>
    </div>
  );
}

function NoTargets(): ReactNode {
  const admin = useCan("admin");
  return (
    <Page title="Fleet">
      <Panel>
        <Empty
          icon={Server}
          title="No server is being watched yet"
          action={
            admin && (
              <ButtonLink href="/settings?add=1" variant="primary" icon={Plus}>
                Add a target
              </ButtonLink>
            )
          }
        >
          An admin can add one in Settings, or name it at start-up: <Code>cachescope redis://host:6379</Code>
        </Empty>
      </Panel>
    </Page>
  );
}

function Fleet(): ReactNode {
  const fleet = useApi("GET /fleet");
  const counts = useApi("GET /findings").data?.targets;
  const [search, setSearch] = useQueryState("q", { defaultValue: "" });
  const rows = matchingTargets(fleet.data?.targets ?? [], search).map((row) => ({
    ...row,
    findings: counts && (counts.find(({ id }) => id === row.id) ?? { critical: 0, warning: 0, info: 0, worst: null }),
  }));
  return (
    <Page
      title="Fleet"
      description={fleet.data && `${plural(fleet.data.targets.length, "target")} · Last 5 min`}
      actions={
        <SearchInput label="Filter targets" value={search} onChange={(event) => void setSearch(event.target.value)} />
      }
    >
      <Totals targets={rows} />
      <Panel flush>
        <Loaded query={fleet}>{() => <FleetTable rows={rows} />}</Loaded>
      </Panel>
    </Page>
  );
}

"use client";

import { ChevronsUpDown, Eye, Lock } from "lucide-react";
import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import { useLinks } from "@/components/data/useLinks";
import { useSession } from "@/components/data/useSession";
import { useStaleness } from "@/components/data/useStaleness";
import { matchingTargets } from "@/components/data/useTarget";
import { Badge } from "@/components/ui/Badge";
import { SearchInput } from "@/components/ui/Form";
import { Menu, MenuItem } from "@/components/ui/Menu";
import { TONE_ICON } from "@/components/ui/tone";
import type { TargetSummary } from "@/lib/api/metrics";
import { useTargetPage } from "./pages";
import { Environment, TargetState } from "./TargetState";

/** More targets than this get a box to search them. */
const MOST_UNSEARCHED = 8;

/** Which server this page is about, and the way to the same page of another. */
export function TargetSwitcher({ target, targets }: { target: TargetSummary; targets: TargetSummary[] }): ReactNode {
  const viewer = useSession()?.user?.role === "viewer";
  const stale = useStaleness();
  const name = <span className="truncate text-base font-semibold text-ink">{target.name}</span>;
  return (
    <>
      {targets.length === 1 ? (
        name
      ) : (
        <Menu
          variant="ghost"
          className="-ml-2 shrink! px-2!"
          panelClassName="p-1 [position-area:bottom_span-right]"
          title="Switch target"
          label={
            <>
              {name}
              <ChevronsUpDown size={14} />
            </>
          }
        >
          <TargetItems current={target.id} targets={targets} />
        </Menu>
      )}
      <Environment name={target.environment} />
      <span className="flex gap-2 max-sm:hidden">
        {/* The banner scrolls away, and an old "Up" must not stay behind. */}
        {stale ? (
          <Badge tone="warn" icon={TONE_ICON.warn}>
            Not updating
          </Badge>
        ) : (
          <TargetState status={target.status} />
        )}
        {target.readOnly ? (
          <Badge icon={Lock} title="Bump and Invalidate are turned off for this target.">
            Read-only
          </Badge>
        ) : (
          viewer && (
            <Badge icon={Eye} title="Scanning, Bump and Invalidate need the operator role.">
              Viewer
            </Badge>
          )
        )}
      </span>
    </>
  );
}

function TargetItems({ current, targets }: { current: string; targets: TargetSummary[] }): ReactNode {
  const router = useRouter();
  const links = useLinks();
  const page = useTargetPage() ?? "";
  const [search, setSearch] = useState("");
  const found = matchingTargets(targets, search);
  const go = (id: string): void => router.push(links.page(page, {}, id));
  return (
    <div className="w-80 max-w-full">
      {targets.length > MOST_UNSEARCHED && (
        <SearchInput
          label="Filter targets"
          data-autofocus
          className="mb-1"
          value={search}
          onChange={(event) => setSearch(event.target.value)}
        />
      )}
      <div className="max-h-[60dvh] overflow-y-auto">
        {found.map(({ id, name, status, environment }) => (
          <MenuItem key={id} selected={id === current} onSelect={() => go(id)}>
            <span className="flex items-center gap-2">
              <span className="truncate">{name}</span>
              <Environment name={environment} />
              {status !== "up" && <TargetState status={status} />}
            </span>
          </MenuItem>
        ))}
        {found.length === 0 && <p className="px-2 py-1.5 text-muted">No target matches</p>}
      </div>
    </div>
  );
}

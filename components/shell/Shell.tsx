"use client";

import { ServerOff } from "lucide-react";
import dynamic from "next/dynamic";
import Link from "next/link";
import { type ReactNode, useState } from "react";
import { UserMenu } from "@/components/auth/UserMenu";
import { useLinks, useTargetId } from "@/components/data/useLinks";
import { useSession } from "@/components/data/useSession";
import { useTargets } from "@/components/data/useTarget";
import { ButtonLink } from "@/components/ui/Button";
import { Logo } from "@/components/ui/Logo";
import { Empty } from "@/components/ui/States";
import { Banners } from "./Banners";
import { Navigation } from "./Navigation";
import { useDestinations } from "./pages";
import { PaletteButton } from "./PaletteButton";
import { RangePicker } from "./RangePicker";
import { TargetSwitcher } from "./TargetSwitcher";
import { ThemeMenu } from "./ThemeMenu";

const DrillMenu = dynamic(async () => (await import("@/components/demo/DrillMenu")).DrillMenu, { ssr: false });

/** What surrounds every signed-in page. */
export function Shell({ children }: { children: ReactNode }): ReactNode {
  const links = useLinks();
  const targets = useTargets().data?.targets;
  const demo = useSession()?.demo;
  const targetId = useTargetId();
  const target = targets?.find(({ id }) => id === targetId);

  // Away from a target's pages, the navigation still leads back to the one last seen.
  const [lastId, setLastId] = useState(targetId);
  if (target && target.id !== lastId) setLastId(target.id);
  const nearest = target ?? targets?.find(({ id }) => id === lastId) ?? targets?.[0];
  const nearestId = targets ? nearest?.id : targetId;
  const hasFleet = targets !== undefined && targets.length !== 1;
  const destinations = useDestinations(nearestId, hasFleet);

  return (
    <div className="min-h-dvh lg:ml-52 lg:border-l">
      <a href="#main" className="fixed top-2 left-2 z-30 rounded-md bg-ink px-3 py-1.5 text-surface not-focus:sr-only">
        Skip to content
      </a>
      <header className="sticky top-0 z-10 border-b bg-canvas">
        <div className="flex h-12 items-center gap-2 px-3 sm:px-6">
          <div className="flex min-w-0 flex-1 items-center gap-2">
            {target && targets && <TargetSwitcher target={target} targets={targets} />}
            {!targetId && (
              <span className="flex lg:hidden">
                <Logo />
              </span>
            )}
          </div>
          {/* On a phone it floats, so that the header keeps room for the target's name. */}
          {demo && target && (
            <span className="flex rounded-md max-sm:fixed max-sm:right-3 max-sm:bottom-3 max-sm:shadow-float">
              <DrillMenu />
            </span>
          )}
          <PaletteButton targetId={nearestId} />
          {targetId && <RangePicker />}
        </div>
        <nav
          aria-label="Pages"
          className="relative flex gap-0.5 overflow-x-auto bg-canvas px-2 pb-1.5 max-lg:mask-r-from-[calc(100%-2.5rem)] max-lg:pr-8 max-lg:[scrollbar-width:none] lg:fixed lg:inset-y-0 lg:left-0 lg:w-52 lg:flex-col lg:pb-2"
        >
          <Link
            href={hasFleet || !nearestId ? links.to("/") : links.page("", {}, nearestId)}
            prefetch={false}
            className="mb-2 flex h-12 shrink-0 items-center px-2 -outline-offset-4 max-lg:hidden"
          >
            <Logo />
          </Link>
          <Navigation destinations={destinations.fleet} className="lg:mb-4" />
          {hasFleet && nearest && (
            <div className="truncate px-2.5 pb-1 text-xs font-medium text-muted max-lg:hidden">{nearest.name}</div>
          )}
          <Navigation
            destinations={destinations.target}
            className={hasFleet && !targetId ? "max-lg:hidden" : undefined}
          />
          <Navigation key={nearestId} destinations={destinations.general} className="lg:mt-auto" />
          <div className="flex items-center justify-between gap-1 lg:mt-1.5 lg:border-t lg:pt-2">
            <ThemeMenu />
            <UserMenu />
          </div>
        </nav>
      </header>
      <main id="main" key={targetId}>
        <Banners />
        {targetId && targets && !target ? <UnknownTarget /> : children}
      </main>
    </div>
  );
}

function UnknownTarget(): ReactNode {
  return (
    <div className="pt-24">
      <Empty
        icon={ServerOff}
        title="There is no such target"
        action={<ButtonLink href="/">See the targets</ButtonLink>}
      >
        It may have been removed, or your account may not include it.
      </Empty>
    </div>
  );
}

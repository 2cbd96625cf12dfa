"use client";

import { Command } from "cmdk";
import {
  Bell,
  Boxes,
  Clock,
  GitCompare,
  Globe,
  KeyRound,
  KeySquare,
  type LucideIcon,
  Plus,
  Search,
  Server,
  Shield,
  Users,
} from "lucide-react";
import { useRouter } from "next/navigation";
import { useQueryState } from "nuqs";
import { type ReactNode, useState } from "react";
import { useApi } from "@/components/data/useApi";
import { useLinks, useTargetId } from "@/components/data/useLinks";
import { useRange } from "@/components/data/useRange";
import { useCan } from "@/components/data/useSession";
import { useTargets } from "@/components/data/useTarget";
import { zoneParser } from "@/components/data/useZone";
import { Modal } from "@/components/ui/Dialog";
import { useDestinations } from "./pages";
import { windowLabel, WINDOWS } from "./RangePicker";
import { setTheme, THEMES } from "./theme";
import { THEME_LOOKS } from "./ThemeMenu";

interface Choice {
  label: string;
  icon: LucideIcon;
  hint?: string | null;
  run: () => void;
}

const MOST_PER_GROUP = 12;
const SETTINGS = [
  { label: "Add a target", icon: Plus, params: { add: 1 } },
  { label: "Protection rules", icon: Shield, params: { tab: "protection" } },
  { label: "Alert channels", icon: Bell, params: { tab: "alerts" } },
  { label: "People", icon: Users, params: { tab: "people" } },
  { label: "API tokens", icon: KeySquare, params: { tab: "tokens" } },
];

function useChoices(targetId: string | undefined, search: string): Record<string, Choice[]> {
  const router = useRouter();
  const links = useLinks();
  const range = useRange();
  const admin = useCan("admin");
  const onTargetPage = useTargetId() !== "";
  const [zone, setZone] = useQueryState("tz", zoneParser);
  const targets = useTargets().data?.targets ?? [];
  const pages = useDestinations(targetId, targets.length !== 1);
  const census = useApi("GET /targets/:target/keyspace", {
    params: { target: targetId },
    enabled: Boolean(targetId),
    every: false,
  });
  const rows = census.data?.namespaces ?? [];
  const namespaces = [...new Map(rows.map((row) => [`${row.db} ${row.name}`, row])).values()];
  const go = (href: string) => (): void => router.push(href);

  const ranges: Choice[] = [
    ...WINDOWS.map((seconds) => ({ label: windowLabel(seconds), icon: Clock, run: () => range.setWindow(seconds) })),
    ...(["day", "week"] as const).map((period) => ({
      label: `Compare with the ${period} before`,
      icon: GitCompare,
      run: () => range.setCompare(period),
    })),
    ...(range.compare ? [{ label: "Stop comparing", icon: GitCompare, run: () => range.setCompare(null) }] : []),
  ];
  return {
    Pages: [...pages.target, ...pages.fleet, ...pages.general].map(({ label, icon, href }) => ({
      label,
      icon,
      run: go(href),
    })),
    Targets:
      targets.length > 1
        ? targets.map(({ id, name, environment }) => ({
            label: name,
            icon: Server,
            hint: environment,
            run: go(links.page("", {}, id)),
          }))
        : [],
    Namespaces: namespaces.map(({ name, db }) => ({
      label: name,
      icon: Boxes,
      hint: `db ${db}`,
      run: () => router.push(links.page("namespace", { name, db }, targetId)),
    })),
    "Time range": onTargetPage ? ranges : [],
    Settings: (admin ? SETTINGS : []).map(({ params, ...look }) => ({
      ...look,
      run: go(links.to("/settings", params)),
    })),
    Display: [
      {
        label: zone === "utc" ? "Show local time" : "Show times in UTC",
        icon: Globe,
        run: () => void setZone(zone === "utc" ? "local" : "utc"),
      },
      ...THEMES.map((theme) => ({ ...THEME_LOOKS[theme], run: () => setTheme(theme) })),
    ],
    // Not before the namespaces have come, or it would take the selection from the one being typed.
    Keys:
      targetId && search && !census.isPending
        ? [
            {
              label: `Inspect the key ${search}`,
              icon: KeyRound,
              run: go(links.page("keys", { key: search }, targetId)),
            },
          ]
        : [],
  };
}

export function Palette({ targetId, onClose }: { targetId: string | undefined; onClose: () => void }): ReactNode {
  const [search, setSearch] = useState("");
  const words = search.toLowerCase().split(/\s+/);
  // Filtered here, since cmdk would draw all of 2,000 namespaces before filtering them.
  const groups = Object.entries(useChoices(targetId, search.trim()))
    .map(([heading, choices]) => ({
      heading,
      choices: choices
        .filter(({ label }) => words.every((word) => label.toLowerCase().includes(word)))
        .slice(0, MOST_PER_GROUP),
    }))
    .filter(({ choices }) => choices.length > 0);

  return (
    <Modal
      onClose={onClose}
      aria-label="Command palette"
      className="mx-auto mt-[12dvh] w-[calc(100%-1.5rem)] max-w-xl rounded-xl border"
    >
      <Command label="Search pages, namespaces and commands" shouldFilter={false} vimBindings={false} loop>
        <div className="flex items-center gap-2.5 border-b px-4">
          <Search size={16} className="text-muted" />
          <Command.Input
            data-autofocus
            value={search}
            onValueChange={setSearch}
            placeholder="Go to a page, a namespace or a key"
            className="h-12 min-w-0 flex-1 text-base outline-none placeholder:text-muted"
          />
        </div>
        <Command.List className="max-h-[min(24rem,60dvh)] scroll-py-2 overflow-y-auto p-1.5">
          {groups.map(({ heading, choices }) => (
            <Command.Group
              key={heading}
              value={heading}
              heading={<div className="px-2.5 pt-2 pb-1 text-xs font-medium text-muted">{heading}</div>}
            >
              {choices.map(({ label, icon: Icon, hint, run }, index) => (
                <Command.Item
                  key={index}
                  value={`${heading} ${index}`}
                  onSelect={() => {
                    onClose();
                    run();
                  }}
                  className="flex h-9 cursor-pointer items-center gap-2.5 rounded-md px-2.5 aria-selected:bg-subtle"
                >
                  <Icon size={15} className="text-muted" />
                  <span className="truncate">{label}</span>
                  <span className="ml-auto text-xs whitespace-nowrap text-muted">{hint}</span>
                </Command.Item>
              ))}
            </Command.Group>
          ))}
          <Command.Empty className="py-8 text-center text-muted">Nothing matches</Command.Empty>
        </Command.List>
      </Command>
    </Modal>
  );
}

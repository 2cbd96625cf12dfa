"use client";

import { Flame } from "lucide-react";
import { parseAsStringLiteral, useQueryState } from "nuqs";
import type { ReactNode } from "react";
import { useAction } from "@/components/data/useAction";
import { useRangeApi } from "@/components/data/useApi";
import { useRange } from "@/components/data/useRange";
import { DataTable } from "@/components/ui/DataTable";
import { Panel } from "@/components/ui/Panel";
import { Empty, Loaded } from "@/components/ui/States";
import { Tabs } from "@/components/ui/Tabs";
import { hotKeyColumns } from "./hotKeyColumns";
import { JobButton } from "./JobButton";
import { LatestSample } from "./LatestSample";
import { SampleButton } from "./SampleButton";

const VIEWS = [
  { value: "latest", label: "Latest" },
  { value: "range", label: "Peaks in range" },
] as const;
const viewParser = parseAsStringLiteral(VIEWS.map(({ value }) => value));

const SEARCHES = {
  hotkeys: {
    label: "Run HOTKEYS",
    why: "HOTKEYS runs by itself on any node with over 500 commands a second. Run it now, or sample traffic for counts.",
  },
  lfu: {
    label: "Read LFU counters",
    why: "The server's LFU counters rank its keys, and a traffic sample gives their rates.",
  },
};
const UNTRACKED = "This server does not track hot keys by itself. A traffic sample finds them in 5 s.";

export function HotKeys(): ReactNode {
  const hot = useRangeApi("GET /targets/:target/hot-keys");
  const find = useAction("POST /targets/:target/hot-key-searches");
  const { fixed } = useRange();
  const [view, setView] = useQueryState("hot", viewParser.withDefault(fixed ? "range" : "latest"));
  const search = hot.data?.search ? SEARCHES[hot.data.search] : undefined;
  const past = view === "range";
  const paused = hot.data?.paused;
  const shown = (past ? hot.data?.history : hot.data?.keys) ?? [];
  return (
    <>
      <Panel
        flush
        id="hot-keys"
        title="Hot keys"
        hint="With each key's share of its node's commands"
        footer={shown.length > 0 && paused}
        actions={
          <>
            <Tabs label="Hot keys shown" value={view} onChange={(value) => void setView(value)} options={VIEWS} />
            {search && (
              <JobButton size="sm" action={find} onClick={() => find.mutate({})} failureTitle="Hot keys were not read">
                {search.label}
              </JobButton>
            )}
            <SampleButton size="sm" />
          </>
        }
      >
        <Loaded query={hot} height={200}>
          {() => (
            <DataTable
              label="Hot keys"
              rows={shown}
              columns={hotKeyColumns(shown, past)}
              rowKey={({ db, key }) => `${db} ${key}`}
              maxHeight={392}
              empty={
                <Empty icon={Flame} title={past ? "No key was seen hot in this range" : "No hot keys seen yet"}>
                  {paused ?? search?.why ?? UNTRACKED}
                </Empty>
              }
            />
          )}
        </Loaded>
      </Panel>
      <LatestSample />
    </>
  );
}

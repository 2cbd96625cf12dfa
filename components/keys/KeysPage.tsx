"use client";

import type { ReactNode } from "react";
import { useCensus } from "@/components/census/useCensus";
import { CensusAge } from "@/components/census/CensusAge";
import { HotKeys } from "@/components/traffic/HotKeys";
import { Notice } from "@/components/ui/Notice";
import { Page } from "@/components/ui/Page";
import { Loaded } from "@/components/ui/States";
import { BigKeys } from "./BigKeys";
import { CensusBar } from "@/components/census/CensusBar";
import { ExpiryPanel } from "./ExpiryPanel";
import { KeyDrawer } from "./KeyDrawer";
import { KeySearch } from "./KeySearch";

export function KeysPage(): ReactNode {
  const census = useCensus();
  return (
    <Page title="Keys" description={census.data && <CensusAge census={census.data} />} actions={<CensusBar />}>
      <KeySearch showDb={(census.data?.databases.length ?? 0) > 1} />
      <Loaded query={census} height={740}>
        {(data) => (
          <>
            {data.caveats.map((caveat) => (
              <Notice key={caveat} tone="warn">
                {caveat}
              </Notice>
            ))}
            <BigKeys census={data} />
            <ExpiryPanel census={data} />
          </>
        )}
      </Loaded>
      <HotKeys />
      <KeyDrawer />
    </Page>
  );
}

"use client";

import { Siren } from "lucide-react";
import Link from "next/link";
import { type ReactNode, useState } from "react";
import { useApi } from "@/components/data/useApi";
import { useLinks } from "@/components/data/useLinks";
import { Badge } from "@/components/ui/Badge";
import { Button } from "@/components/ui/Button";
import { Drawer } from "@/components/ui/Dialog";
import { DrillRow } from "./DrillRow";

/** The header's button that starts, remedies and stops incidents in the demo bookshop. */
export function DrillMenu(): ReactNode {
  const [open, setOpen] = useState(false);
  const drills = useApi("GET /demo/drills").data?.drills ?? [];
  const findings = useApi("GET /targets/:target/findings", { every: 2000, enabled: open });
  const overview = useLinks().page("");
  const running = drills.filter(({ state }) => state === "running").length;
  return (
    <>
      <Button icon={Siren} className="max-sm:px-2" onClick={() => setOpen(true)}>
        <span className="max-sm:sr-only">Drills</span>
        {running > 0 && (
          <Badge tone="bad">
            {running} <span className="max-sm:sr-only">running</span>
          </Badge>
        )}
      </Button>
      <Drawer
        open={open}
        onClose={() => setOpen(false)}
        title="Drills"
        description="Start a real incident in the bookshop, watch the Overview name it, then apply the remedy."
      >
        <ul className="-my-3 divide-y">
          {drills.map((drill) => (
            <DrillRow key={drill.id} drill={drill}>
              {findings.data?.findings.some(({ kind }) => drill.findings.includes(kind)) ? (
                <Link
                  href={overview}
                  prefetch={false}
                  onClick={() => setOpen(false)}
                  className="text-accent hover:underline"
                >
                  {drill.state === "running" ? "See its finding" : "Its finding closes soon"}
                </Link>
              ) : (
                findings.data && (drill.state === "running" ? "Waiting for its finding…" : "No finding is open")
              )}
            </DrillRow>
          ))}
        </ul>
      </Drawer>
    </>
  );
}

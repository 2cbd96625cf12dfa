"use client";

import { ChevronsUp, Ellipsis, Eraser, Lock } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "@/components/ui/Button";
import { Menu, MenuItem } from "@/components/ui/Menu";
import { isVersioned, type Namespace } from "./join";

export interface RowAction {
  kind: "bump" | "invalidate";
  name: string;
  db: number | undefined;
}

interface RowActionsProps {
  row: Namespace;
  /** Why its keys are protected, if they are. */
  protection: string | undefined;
  onAction: (action: RowAction) => void;
}

/** A row's buttons. In a narrow table, where the name needs the room, they share a menu. */
export function RowActions({ row: { name, db, holdings, traffic }, protection, onAction }: RowActionsProps): ReactNode {
  const open = (kind: RowAction["kind"]) => (): void => onAction({ kind, name, db: db ?? undefined });
  const versioned = isVersioned(holdings) || Boolean(traffic?.versionKey);
  if (!versioned && !holdings) return null;
  return (
    <>
      <span className="flex justify-end gap-1.5 @max-lg:hidden">
        {versioned && (
          <Button size="sm" aria-label={`Bump ${name}`} onClick={open("bump")}>
            Bump
          </Button>
        )}
        {protection ? (
          <Button
            size="sm"
            variant="ghost"
            icon={Lock}
            title={protection}
            aria-label={`Protected: ${name}`}
            onClick={open("invalidate")}
          >
            Protected
          </Button>
        ) : (
          holdings && (
            <Button size="sm" aria-label={`Invalidate ${name}`} onClick={open("invalidate")}>
              Invalidate
            </Button>
          )
        )}
      </span>
      <span className="-mx-2 flex justify-end @lg:hidden">
        <Menu size="sm" variant="ghost" icon={Ellipsis} aria-label={`Actions for ${name}`}>
          {versioned && (
            <MenuItem icon={ChevronsUp} onSelect={open("bump")}>
              Bump
            </MenuItem>
          )}
          {holdings && (
            <MenuItem icon={protection ? Lock : Eraser} hint={protection} onSelect={open("invalidate")}>
              {protection ? "Protected" : "Invalidate"}
            </MenuItem>
          )}
        </Menu>
      </span>
    </>
  );
}

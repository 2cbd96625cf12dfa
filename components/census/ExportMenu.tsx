"use client";

import { Download } from "lucide-react";
import type { ReactNode } from "react";
import { apiUrl } from "@/components/data/client";
import { useTargetId } from "@/components/data/useLinks";
import type { ButtonLook } from "@/components/ui/Button";
import { Menu, MenuItem } from "@/components/ui/Menu";

export function ExportMenu({
  table,
  size,
}: { table: "namespaces" | "big-keys" } & Pick<ButtonLook, "size">): ReactNode {
  const target = useTargetId();
  return (
    <Menu label="Export" icon={Download} size={size}>
      {["csv", "json"].map((format) => (
        <MenuItem
          key={format}
          onSelect={() =>
            location.assign(
              apiUrl("GET /targets/:target/keyspace/export", { params: { target }, query: { table, format } }),
            )
          }
        >
          {format.toUpperCase()}
        </MenuItem>
      ))}
    </Menu>
  );
}

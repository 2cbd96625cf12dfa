"use client";

import { Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useApi } from "@/components/data/useApi";
import { useNow } from "@/components/data/useNow";
import { useSession } from "@/components/data/useSession";
import { Badge } from "@/components/ui/Badge";
import { Button } from "@/components/ui/Button";
import type { Column } from "@/components/ui/columns";
import { DataTable } from "@/components/ui/DataTable";
import { Panel } from "@/components/ui/Panel";
import { Empty, Loaded } from "@/components/ui/States";
import { Age, Day } from "@/components/ui/Time";
import type { ApiToken } from "@/lib/api/auth";
import { RemoveDialog } from "./RemoveDialog";
import { TargetNames } from "./TargetChoices";
import { TokenDialog } from "./TokenDialog";

export function TokensPanel(): ReactNode {
  const tokens = useApi("GET /tokens");
  const demo = useSession()?.demo;
  const now = useNow(60_000);
  const [open, setOpen] = useState<{ create?: true; revoke?: ApiToken }>({});
  const close = (): void => setOpen({});

  function expiry({ expiresAt }: ApiToken): ReactNode {
    if (expiresAt === null) return "Never";
    return expiresAt < now ? <Badge tone="warn">Expired</Badge> : <Day at={expiresAt} />;
  }
  const columns: Column<ApiToken>[] = [
    { id: "name", header: "Name", cell: ({ name }) => name, sort: ({ name }) => name },
    { id: "role", header: "Role", cell: ({ role }) => <span className="capitalize">{role}</span> },
    { id: "targets", header: "Targets", cell: ({ targets }) => <TargetNames ids={targets} />, hideBelow: "sm" },
    { id: "by", header: "Created by", cell: ({ createdBy }) => createdBy, hideBelow: "lg" },
    {
      id: "used",
      header: "Last used",
      cell: ({ lastUsedAt }) => (lastUsedAt ? <Age at={lastUsedAt} /> : "Never"),
      sort: ({ lastUsedAt }) => lastUsedAt,
      hideBelow: "md",
    },
    { id: "expires", header: "Expires", cell: expiry, hideBelow: "md" },
    {
      id: "actions",
      header: "Actions",
      hideHeader: true,
      align: "right",
      cell: (token) => (
        <Button size="sm" aria-label={`Revoke ${token.name}`} onClick={() => setOpen({ revoke: token })}>
          Revoke
        </Button>
      ),
    },
  ];
  const create = (
    <Button size="sm" icon={Plus} disabled={demo} onClick={() => setOpen({ create: true })}>
      Create token
    </Button>
  );
  const empty = (
    <Empty title="No tokens yet">
      {demo
        ? "The demo's API needs none."
        : "Give each script, pipeline and scraper its own, with the least role that it needs."}
    </Empty>
  );

  return (
    <>
      <Panel flush title="API tokens" actions={create}>
        <Loaded query={tokens}>
          {(data) => (
            <DataTable label="API tokens" rows={data.tokens} columns={columns} rowKey={({ id }) => id} empty={empty} />
          )}
        </Loaded>
      </Panel>
      {open.create && <TokenDialog onClose={close} />}
      {open.revoke && (
        <RemoveDialog
          route="DELETE /tokens/:id"
          params={{ id: open.revoke.id }}
          verb="Revoke"
          name={open.revoke.name}
          onClose={close}
        >
          Whatever uses it is refused from now on.
        </RemoveDialog>
      )}
    </>
  );
}

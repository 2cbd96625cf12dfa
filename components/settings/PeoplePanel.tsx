"use client";

import { Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useApi } from "@/components/data/useApi";
import { useSession } from "@/components/data/useSession";
import { Badge } from "@/components/ui/Badge";
import { Button } from "@/components/ui/Button";
import type { Column } from "@/components/ui/columns";
import { DataTable } from "@/components/ui/DataTable";
import { Panel } from "@/components/ui/Panel";
import { Empty, Loaded } from "@/components/ui/States";
import { Day } from "@/components/ui/Time";
import type { Person } from "@/lib/api/auth";
import { AddPersonDialog, EditPersonDialog } from "./PersonDialogs";
import { RemoveDialog } from "./RemoveDialog";
import { RowActions } from "./RowActions";

export function PeoplePanel(): ReactNode {
  const people = useApi("GET /people");
  const demo = useSession()?.demo;
  const [open, setOpen] = useState<{ add?: true; edit?: Person; remove?: Person }>({});
  const close = (): void => setOpen({});

  const columns: Column<Person>[] = [
    { id: "email", header: "Email", cell: ({ email }) => email, sort: ({ email }) => email },
    {
      id: "role",
      header: "Role",
      cell: ({ role, disabled }) =>
        disabled ? <Badge tone="warn">Disabled</Badge> : <span className="capitalize">{role}</span>,
      sort: ({ role }) => role,
    },
    {
      id: "way",
      header: "Signs in with",
      cell: ({ signsInWith }) => (signsInWith === "oidc" ? "OIDC" : "Password"),
      hideBelow: "sm",
    },
    { id: "added", header: "Added", cell: ({ createdAt }) => <Day at={createdAt} />, hideBelow: "md" },
    {
      id: "actions",
      header: "Actions",
      hideHeader: true,
      align: "right",
      cell: (person) => (
        <RowActions
          name={person.email}
          onEdit={() => setOpen({ edit: person })}
          onRemove={() => setOpen({ remove: person })}
        />
      ),
    },
  ];
  const add = (
    <Button size="sm" icon={Plus} disabled={demo} onClick={() => setOpen({ add: true })}>
      Add person
    </Button>
  );
  const empty = <Empty title="Nobody has an account">{demo && "The demo has no sign-in."}</Empty>;

  return (
    <>
      <Panel flush title="People" hint="Those who use OIDC appear once they have signed in." actions={add}>
        <Loaded query={people}>
          {(data) => (
            <DataTable label="People" rows={data.people} columns={columns} rowKey={({ id }) => id} empty={empty} />
          )}
        </Loaded>
      </Panel>
      {open.add && <AddPersonDialog onClose={close} />}
      {open.edit && <EditPersonDialog person={open.edit} onClose={close} />}
      {open.remove && (
        <RemoveDialog
          route="DELETE /people/:id"
          params={{ id: open.remove.id }}
          name={open.remove.email}
          onClose={close}
        >
          They are signed out at once. Tokens that they created keep working until you revoke them.
          {open.remove.signsInWith === "oidc" &&
            " The provider can still let them back in; to stop that, disable them."}
        </RemoveDialog>
      )}
    </>
  );
}

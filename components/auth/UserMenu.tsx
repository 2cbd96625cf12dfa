"use client";

import { useMutation } from "@tanstack/react-query";
import { CircleUser, KeyRound, LogOut } from "lucide-react";
import { type ReactNode, useState } from "react";
import { callApi } from "@/components/data/client";
import { useSession } from "@/components/data/useSession";
import { Menu, MenuItem } from "@/components/ui/Menu";
import { PasswordDialog } from "./PasswordDialog";

export function UserMenu(): ReactNode {
  const session = useSession();
  const [changing, setChanging] = useState(false);
  // Whatever the answer, the sign-in page shows what is so: it sends back anyone who is still signed in.
  const signOut = useMutation({
    mutationFn: () => callApi("DELETE /session"),
    onSettled: () => location.assign("/sign-in"),
  });
  if (!session?.user || session.demo) return null;
  const { name, role, hasPassword } = session.user;
  return (
    <>
      <Menu variant="ghost" icon={CircleUser} aria-label="Your account" title="Your account">
        <div className="mb-1 max-w-72 border-b px-2 pt-1.5 pb-2">
          <p className="font-medium wrap-anywhere">{name}</p>
          <p className="text-xs text-muted capitalize">{role}</p>
        </div>
        {hasPassword && (
          <MenuItem icon={KeyRound} onSelect={() => setChanging(true)}>
            Change password
          </MenuItem>
        )}
        <MenuItem icon={LogOut} onSelect={() => signOut.mutate()}>
          Sign out
        </MenuItem>
      </Menu>
      {changing && <PasswordDialog onClose={() => setChanging(false)} />}
    </>
  );
}

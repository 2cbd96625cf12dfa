"use client";

import { clsx } from "clsx";
import Link from "next/link";
import type { ReactNode } from "react";
import { useLinks } from "@/components/data/useLinks";
import { KeyText } from "@/components/ui/KeyText";
import { UNKNOWN } from "@/lib/format/numbers";

interface NamespaceLinkProps {
  name: string | null;
  db: number | null;
  /** For a row that is about something else, such as a key. */
  muted?: boolean;
  /** Names any database but 0. */
  showDb?: boolean;
}

export function NamespaceLink({ name, db, muted, showDb }: NamespaceLinkProps): ReactNode {
  const links = useLinks();
  if (name === null) return UNKNOWN;
  const link = (
    <Link
      href={links.namespace(name, db)}
      prefetch={false}
      className={clsx("min-w-0 -outline-offset-2 hover:text-accent", muted && "text-muted")}
    >
      <KeyText text={name} />
    </Link>
  );
  if (!showDb || !db) return link;
  return (
    <span className="flex items-center gap-2">
      {link}
      <span className="shrink-0 text-2xs text-muted">db {db}</span>
    </span>
  );
}

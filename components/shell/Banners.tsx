"use client";

import type { ComponentProps, ReactNode } from "react";
import { useLinks } from "@/components/data/useLinks";
import { useStaleness } from "@/components/data/useStaleness";
import { useTarget } from "@/components/data/useTarget";
import { ButtonLink } from "@/components/ui/Button";
import { Notice } from "@/components/ui/Notice";
import { Age, Time } from "@/components/ui/Time";
import { useTargetPage } from "./pages";

/** Says so when what is on the page is not current: Cachescope, or the target, has stopped answering. */
export function Banners(): ReactNode {
  const stale = useStaleness();
  const target = useTarget();
  const links = useLinks();
  const onNodes = useTargetPage() === "nodes";
  if (stale) {
    return (
      <Banner tone="warn" title={stale.error?.message}>
        Some figures here were last updated <Age at={stale.dataUpdatedAt} />. They will catch up by themselves.
      </Banner>
    );
  }
  if (target?.status !== "down" && target?.status !== "degraded") return null;
  const down = target.status === "down";
  return (
    <Banner
      tone={down ? "bad" : "warn"}
      title={
        <>
          {target.name} is {target.status}
          {target.since !== null && (
            <span className="ml-2 text-xs font-normal text-muted">
              since <Time at={target.since} />
            </span>
          )}
        </>
      }
      action={
        target.nodeCount > 1 &&
        !onNodes && (
          <ButtonLink href={links.page("nodes")} size="sm">
            See the nodes
          </ButtonLink>
        )
      }
    >
      {target.reason}
      {down && <span className="text-muted"> Any figures are from before; Cachescope keeps trying to connect.</span>}
    </Banner>
  );
}

function Banner(props: ComponentProps<typeof Notice>): ReactNode {
  return (
    <div className="mx-auto max-w-[100rem] px-3 pt-3 sm:px-6 sm:pt-5">
      <Notice {...props} />
    </div>
  );
}

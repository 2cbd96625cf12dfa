import type { ReactNode } from "react";
import { ErrorState } from "@/components/ui/States";

const SCRIPT_MISSING = new Error("Part of this page did not arrive. Cachescope may have stopped or been upgraded.");

/** What stands in for a page that has thrown. Reloading also picks up an upgraded Cachescope's scripts. */
export function PageError({ error }: { error: Error }): ReactNode {
  return (
    <div className="pt-24">
      <ErrorState error={error.name === "ChunkLoadError" ? SCRIPT_MISSING : error} onRetry={() => location.reload()} />
    </div>
  );
}

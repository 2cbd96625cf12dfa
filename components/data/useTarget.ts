import type { TargetSummary } from "@/lib/api/metrics";
import { type Answer, useApi } from "./useApi";
import { useTargetId } from "./useLinks";

/** Also the sign that Cachescope is alive, so it gives up sooner than other requests. */
export function useTargets(): Answer<"GET /targets"> {
  return useApi("GET /targets", { every: 3000, timeoutMs: 10_000 });
}

/** The target in the URL. */
export function useTarget(): TargetSummary | undefined {
  const id = useTargetId();
  return useTargets().data?.targets.find((target) => target.id === id);
}

/** Those whose name or environment has every word of `search`. */
export function matchingTargets<T extends TargetSummary>(targets: readonly T[], search: string): T[] {
  const words = search.toLowerCase().split(/\s+/);
  return targets.filter(({ name, environment }) =>
    words.every((word) => `${name} ${environment ?? ""}`.toLowerCase().includes(word)),
  );
}

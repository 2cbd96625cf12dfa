import { formatCount, plural } from "./numbers";

type Figures = Partial<Record<"affected" | "protected" | "from" | "to", number>> & { adoption?: unknown };

/** What a delete, fade or bump has done so far, in a few words. Null for any other job. */
export function describeResult(params: unknown, result: unknown): string | null {
  const { affected, protected: kept = 0, from, to, adoption } = (result ?? {}) as Figures;
  if (typeof from === "number" && typeof to === "number")
    return `Version ${from} → ${to}${adoption === "unseen" ? ", no new entry seen" : ""}`;
  if (affected === undefined) return null;
  const verb = (params as { mode?: unknown } | null)?.mode === "fade" ? "set to expire" : "deleted";
  return `${plural(affected, "key")} ${verb}${kept > 0 ? `, ${formatCount(kept)} protected` : ""}`;
}

import { hasRole } from "@/lib/api/common";
import type { InvalidationParams } from "@/lib/api/invalidation";
import type { Pace } from "@/lib/api/keyspace";
import { Problem } from "@/lib/errors/problem";
import type { TargetCall } from "@/lib/feature/feature";
import { formatDuration } from "@/lib/format/time";
import { isMasked, maskKey } from "@/lib/keyspace/mask";
import { startsWithWildcard } from "@/lib/redis/glob";
import { keyText, utf8Bytes } from "@/lib/redis/key-text";
import { rulesFor } from "./guard";

/** The share of a server's thread that an action takes. */
export const ACTION_DUTY: Record<Pace, number> = { gentle: 0.25, full: 1 };
export const DEFAULT_FADE_SECONDS = 60;
/** Older servers take exponential time over many stars. */
const MAX_STARS = 16;
const MAX_SHOWN = 200;

/** A namespace's name as it may be shown and stored. PostgreSQL takes no NUL. */
export function shownName(typed: string): string {
  const text = typed.replace(/\p{Cc}/gu, (control) => keyText(utf8Bytes(control)));
  return text.length > MAX_SHOWN ? `${text.slice(0, MAX_SHOWN)}…` : text;
}

/** The same for a key or a pattern, which may hold a session's id. */
export const printable = (typed: string): string => shownName(maskKey(typed));

export function subjectOf({ pattern, namespace, key }: InvalidationParams): string {
  return namespace === undefined ? printable(pattern ?? key ?? "") || "(empty name)" : shownName(namespace);
}

export function describeKeys(params: InvalidationParams): string {
  const { version, expiring, db } = params;
  const part = version === undefined ? "" : version === "old" ? "old versions of " : `version ${version} of `;
  return `${expiring ? "the expiry cliff of " : ""}${part}${subjectOf(params)}${db ? ` in database ${db}` : ""}`;
}

export function describeInvalidation(params: InvalidationParams): string {
  if (params.mode === "delete") return `Delete ${describeKeys(params)}`;
  const window = formatDuration((params.fadeSeconds ?? DEFAULT_FADE_SECONDS) * 1000);
  return `${params.expiring ? "Spread" : "Fade"} ${describeKeys(params)} over ${window}`;
}

/** A request as viewers and the audit log see it. */
export function shownRequest(params: InvalidationParams): InvalidationParams {
  const { pattern, key } = params;
  return { ...params, pattern: pattern && maskKey(pattern), key: key && maskKey(key) };
}

/** The refusals that need no look at Redis and hold for a preview too. */
export function checkRequest(call: TargetCall, { pattern, namespace, key, lift = [] }: InvalidationParams): void {
  if (pattern === "" || namespace === "")
    throw new Problem("refused", `An empty ${pattern === "" ? "pattern" : "namespace"} is never accepted.`);
  if (isMasked(pattern ?? key ?? "")) throw new Problem("refused", "A masked name does not lead to its key.");
  if ((pattern?.replace(/\\[^]/g, "_").match(/\*+/g)?.length ?? 0) > MAX_STARS)
    throw new Problem("invalid", `A pattern has at most ${MAX_STARS} stars.`);
  const rules = rulesFor(call);
  for (const id of lift) {
    const rule = rules.find((known) => known.id === id);
    if (!rule) throw new Problem("invalid", `There is no protection rule "${id}".`);
    if (!rule.liftable) throw new Problem("refused", `The rule "${id}" cannot be lifted.`);
  }
}

/** What a request needs before it may change keys. */
export function checkAuthority({ actor, target }: TargetCall, params: InvalidationParams): void {
  if (params.lift?.length) {
    if (!hasRole(actor.role, "admin")) throw new Problem("forbidden", "Only an admin can lift a protection rule.");
    if (!params.reason) throw new Problem("refused", "Lifting a protection rule needs a reason, for the audit log.");
  }
  if (startsWithWildcard(params.pattern ?? params.namespace ?? "") && params.confirm !== target.name)
    throw new Problem(
      "refused",
      `A leading wildcard can match any key. To go on, give the target's name, "${target.name}", as confirm.`,
    );
}

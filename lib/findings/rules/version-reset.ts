import { isLacking, type Observed, type VersionState } from "../observed";
import { refusalOf, type Failure, type Rule } from "../rule";

const RETIRED_AFTER_MS = 3_600_000;

/** An hour on, a namespace with no entries has none that could return: it was most likely removed on purpose. */
function isRetired({ name, db, resetAt }: VersionState, { census, now }: Observed): boolean {
  if (now - (resetAt ?? now) < RETIRED_AFTER_MS || isLacking(census) || !census.complete) return false;
  return !census.namespaces.some((row) => row.db === db && row.name.startsWith(name));
}

function failure({ name, db, versionKey, current, highest }: VersionState): Failure {
  const fall = current === null ? `vanished at ${highest}` : `fell from ${highest} to ${current}`;
  return {
    severity: "critical",
    subject: name,
    db,
    scope: { namespaces: [name] },
    hides: ["low-hit-rate", "hit-rate-drop", "old-versions"],
    title: `The version of ${name} ${fall}, so entries that were invalidated can return.`,
    facts: { Version: String(current ?? "missing"), "Highest seen": String(highest) },
    lists: { "Version key": [{ name: versionKey, value: `db ${db}` }] },
    links: [{ to: "namespace", name, db }],
    advice:
      "Repair it, which sets a version above every one that was used. Then see that the key has no TTL, and that the eviction policy is not an allkeys one.",
    actions: [{ do: "repair-version", namespace: name, db }],
  };
}

export const versionReset: Rule = {
  kind: "version-reset",
  name: "Version reset",
  closeAfterMs: 0,
  check(seen) {
    const { versions, nodes } = seen;
    const refusal = refusalOf(nodes, "get");
    if (refusal) return { lacks: `the values of version keys. ${refusal}` };
    if (versions.length === 0) return { lacks: "a namespace with a version key", closes: true };
    return versions.filter((version) => version.resetAt !== null && !isRetired(version, seen)).map(failure);
  },
};

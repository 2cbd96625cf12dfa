import type { Diagnosis } from "@/lib/api/findings";
import type { Failure, Rule } from "./rule";
import { worstFirst } from "./severity";

/** More findings of one kind than this tell nobody anything new. */
export const MAX_OF_A_KIND = 20;

export function identityOf({ identity, subject, db }: Failure): string {
  return identity ?? (db == null ? subject : `${db} ${subject}`);
}

/** The first failure with each identity, worst first. */
export function distinct(failures: readonly Failure[]): Failure[] {
  const first = new Map<string, Failure>();
  for (const failure of failures) first.getOrInsert(identityOf(failure), failure);
  return [...first.values()].sort(worstFirst);
}

export type Cause = Pick<Failure, "severity" | "scope" | "hides">;

/** Whether a failure of `kind` is a symptom of `cause`. Nothing hides what is worse than itself. */
export function explains(cause: Cause, kind: string, symptom: Cause): boolean {
  if (!cause.hides?.includes(kind) || worstFirst(symptom, cause) < 0) return false;
  const [a, b] = [cause.scope ?? {}, symptom.scope ?? {}];
  const sameNode = !a.node || !b.node || a.node === b.node;
  return sameNode && (!a.namespaces || !b.namespaces || a.namespaces.some((name) => b.namespaces?.includes(name)));
}

export function diagnosisOf({ kind, name }: Rule, failure: Failure, explained: string[] = []): Diagnosis {
  const { severity, subject, publicSubject = subject, db = null, title, facts, lists = {}, chart = null } = failure;
  const { moment = null, links = [], advice, snippets = [], actions = [] } = failure;
  return {
    kind,
    name,
    severity,
    subject,
    publicSubject,
    db,
    title,
    evidence: {
      facts: Object.entries(facts).flatMap(([label, value]) => (value ? { label, value } : [])),
      lists: Object.entries(lists).flatMap(([title, items]) => (items.length > 0 ? { title, items } : [])),
      moment,
      chart,
      links,
    },
    remedy: { advice, snippets, actions },
    explains: explained,
  };
}

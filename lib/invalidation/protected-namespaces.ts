import type { ProtectedNamespace } from "@/lib/api/invalidation";
import type { NamespaceDetail } from "@/lib/api/keyspace";
import { readCensus, type Subject } from "@/lib/keyspace/stored";
import { keyBytes } from "@/lib/redis/key-text";
import { ownRules } from "./guard";
import { protectionByName, type NameRule } from "./protection";

/** The namespaces of the last census in which every key is protected by its name. It informs pages; the guard decides. */
export async function protectedNamespaces(subject: Subject): Promise<ProtectedNamespace[]> {
  const own = ownRules(subject).filter(({ type }) => !type);
  const ruleFor = (text: string): NameRule | undefined => {
    const key = keyBytes(text);
    return protectionByName(key) ?? own.find((rule) => rule.matches(key));
  };
  // Samples speak for a whole row only if they are all of it, or if its pattern falls under a rule too.
  const ruleOver = ({ pattern, keys, sampleKeys }: NamespaceDetail): NameRule | undefined => {
    const rules = sampleKeys.map(ruleFor);
    return rules.includes(undefined) ? undefined : rules.length >= keys ? rules[0] : ruleFor(pattern);
  };
  const rows = (await readCensus(subject))?.namespaces ?? [];
  return [...Map.groupBy(rows, ({ db, name }) => `${db} ${name}`).values()].flatMap((versions) => {
    const [first] = versions;
    const rule = first && ruleOver(first);
    return first && rule && versions.every(ruleOver) ? [{ name: first.name, db: first.db, label: rule.label }] : [];
  });
}

import type { InvalidationParams, ProtectionRule } from "@/lib/api/invalidation";
import { forTarget } from "@/lib/config/target";
import { Problem } from "@/lib/errors/problem";
import { declaredFor, type Subject } from "@/lib/keyspace/stored";
import { Batch, type BulkPipe, type BulkReply } from "@/lib/redis/bulk";
import { isFault, RedisFault } from "@/lib/redis/fault";
import { globMatcher } from "@/lib/redis/glob";
import { keyBytes, type ByteString } from "@/lib/redis/key-text";
import { readCacheMarks } from "./cache-marks";
import {
  COLLECTION_RULE,
  isCollection,
  NAME_RULES,
  NO_TTL_RULE,
  protectionByName,
  VERSION_RULE,
  type NameRule,
} from "./protection";
import type { Scope } from "./keys";
import { readVersions } from "./versions/records";

const [GONE, NO_TTL] = [-2, -1];

interface OwnRule extends NameRule {
  type?: string | undefined;
}

/** One page of matches, sorted by what may happen to them. Keys that have gone are in neither list. */
export interface Verdicts {
  free: ByteString[];
  /** Of the `free` keys, in milliseconds. -1 for none. */
  ttls: number[];
  kept: { key: ByteString; rule: ProtectionRule }[];
  noTtl: number;
  /** Some keys were on their way to another shard, and have not been judged. */
  strays: boolean;
}

export function ownRules({ services, target }: Subject): OwnRule[] {
  return forTarget(target, services.settings().protectionRules).map(({ pattern, name = pattern, type }) => ({
    id: `rule:${name}`,
    category: "custom",
    label: name,
    liftable: true,
    type,
    matches: globMatcher(pattern),
  }));
}

export const plainRule = ({ id, category, label, liftable }: ProtectionRule): ProtectionRule => ({
  id,
  category,
  label,
  liftable,
});

export const rulesFor = (subject: Subject): ProtectionRule[] =>
  [...NAME_RULES, ...ownRules(subject), NO_TTL_RULE, COLLECTION_RULE].map(plainRule);

/** Whether a reply says that the key's slot is elsewhere. It throws any other error reply. */
export function isStray(reply: BulkReply | undefined): boolean {
  if (!(reply instanceof RedisFault)) return false;
  if (isFault(reply, "moved", "ask")) return true;
  throw reply;
}

/** Decides, for every key and never from a sample, whether an action may change it. */
export class Guard {
  private readonly lifted: Set<string>;
  private readonly builtIn: NameRule[];
  private readonly byName: OwnRule[];
  private readonly byType: OwnRule[];

  private constructor(
    private readonly scope: Scope,
    private readonly params: InvalidationParams,
    own: OwnRule[],
    private readonly marked: Set<string>,
  ) {
    this.lifted = new Set([...(params.lift ?? []), ...(params.includeNoTtl ? [NO_TTL_RULE.id] : [])]);
    const inForce = ({ id, liftable }: ProtectionRule): boolean => !(liftable && this.lifted.has(id));
    this.builtIn = NAME_RULES.filter(inForce);
    this.byName = own.filter((rule) => inForce(rule) && !rule.type);
    this.byType = own.filter((rule) => inForce(rule) && rule.type);
  }

  static async for(subject: Subject, scope: Scope, params: InvalidationParams): Promise<Guard> {
    const { services, target } = subject;
    const here = ({ db }: { db?: number | undefined }): boolean => (db ?? scope.db) === scope.db;
    const marks = (await readCacheMarks(services.db, target.id)).filter(here);
    const watched = (await readVersions(services.db, target.id)).filter(here).map(({ key }) => key);
    const declared = declaredFor(subject)
      .filter(here)
      .flatMap(({ versionKey }) => versionKey ?? []);
    // The built-in rule goes by the convention, which these need not follow.
    const unusual = new Set([...watched, ...declared].map(keyBytes).filter((key) => !VERSION_RULE.matches(key)));
    const own = ownRules(subject);
    if (unusual.size > 0) own.push({ ...VERSION_RULE, matches: (key) => unusual.has(key) });
    return new Guard(scope, params, own, new Set(marks.map(({ namespace }) => namespace)));
  }

  async judge(keys: ByteString[], pipe: BulkPipe): Promise<Verdicts> {
    const { expiring } = this.params;
    const verdicts: Verdicts = { free: [], ttls: [], kept: [], noTtl: 0, strays: false };
    const ttls = await pipe.send(new Batch().each(["PTTL"], keys));
    const now = Date.now();
    const doubtful: { key: ByteString; ttl: number }[] = [];
    const settle = (key: ByteString, ttl: number, rule: ProtectionRule | undefined): void => {
      if (rule) verdicts.kept.push({ key, rule });
      else {
        verdicts.free.push(key);
        verdicts.ttls.push(ttl);
      }
    };

    keys.forEach((key, index) => {
      const ttl = ttls[index];
      const rule = protectionByName(key, this.builtIn) ?? this.byName.find((own) => own.matches(key));
      if (typeof ttl !== "number") {
        // Our user may well have no access to the keys that it must leave alone.
        if (rule && isFault(ttl, "forbidden-key")) verdicts.kept.push({ key, rule });
        else if (isStray(ttl)) verdicts.strays = true;
        else throw new Problem("refused", `${pipe.node.address} gave PTTL a reply that is not a number.`);
        return;
      }
      if (ttl === GONE) return;
      if (expiring && (ttl === NO_TTL || now + ttl < expiring.from || now + ttl > expiring.to)) return;
      if (ttl === NO_TTL && !rule) verdicts.noTtl++;
      if (rule) settle(key, ttl, rule);
      else if (ttl === NO_TTL && !this.isCache(key)) settle(key, ttl, NO_TTL_RULE);
      else if (ttl === NO_TTL || this.byType.some((own) => own.matches(key))) doubtful.push({ key, ttl });
      else settle(key, ttl, undefined);
    });
    if (doubtful.length === 0) return verdicts;

    const names = doubtful.map(({ key }) => key);
    const types = await pipe.send(new Batch().each(["TYPE"], names));
    doubtful.forEach(({ key, ttl }, index) => {
      const type = types[index];
      if (isStray(type)) verdicts.strays = true;
      else if (type !== "none") settle(key, ttl, this.byShape(key, ttl, String(type)));
    });
    return verdicts;
  }

  private byShape(key: ByteString, ttl: number, type: string): ProtectionRule | undefined {
    if (ttl === NO_TTL && isCollection(type) && !this.lifted.has(COLLECTION_RULE.id)) return COLLECTION_RULE;
    return this.byType.find((own) => own.type === type && own.matches(key));
  }

  private isCache(key: ByteString): boolean {
    if (this.lifted.has(NO_TTL_RULE.id)) return true;
    const namespace = this.marked.size > 0 ? this.scope.namespaceOf(key) : undefined;
    return namespace !== undefined && this.marked.has(namespace);
  }
}

import type { Logger } from "pino";
import type { Role } from "@/lib/api/common";
import type { Settings } from "@/lib/config/settings";
import type { TargetSettings } from "@/lib/config/target";
import type { RedisTarget } from "@/lib/redis/target";
import type { Db } from "@/lib/store/schema";
import type { Store } from "@/lib/store/store";
import type { Lifetime } from "./lifetime";

/** What every feature is given. There is one for each running Cachescope. */
export interface Services {
  store: Store;
  db: Db;
  log: Logger;
  /** Ends when the process stops. */
  lifetime: Lifetime;
  /** Read it at each use: an admin can change settings while we run. */
  settings(): Settings;
  /** In the order given, by id. */
  targets: ReadonlyMap<string, Target>;
  /** The base of links that leave the product, with no trailing slash. */
  publicUrl(): string;
  /** The installed package, which holds docs/ and the built pages. */
  rootDir: string;
  demo: boolean;
}

export interface Target extends TargetSettings {
  /** The target's nodes, for a look-up on demand. */
  connect(): Promise<RedisTarget>;
  /** Set while this process is the one that watches the target. Routes must work without it. */
  watch: Watch | undefined;
}

/** One process's turn at watching one target. It ends when the target's settings change or its lease is lost. */
export interface Watch {
  services: Services;
  target: TargetSettings;
  /** Its nodes and their `latest` INFO are refreshed every second; at first there may be none. */
  redis: RedisTarget;
  lifetime: Lifetime;
  /** A transaction that commits only while the target is still ours. Collectors and jobs write through it. */
  write<T>(work: (db: Db) => Promise<T>): Promise<T>;
}

export interface Actor {
  /** As the audit log shows it. */
  name: string;
  role: Role;
  /** The ids of the targets that it may see, or null for all. */
  targets: readonly string[] | null;
}

export function maySee(actor: Actor, target: string): boolean {
  return actor.targets?.includes(target) ?? true;
}

export function visibleTargets(services: Services, actor: Actor): Target[] {
  return [...services.targets.values()].filter(({ id }) => maySee(actor, id));
}

/** Gives each owner (a watch, a node, the services) its own state, made on first use and dropped with the owner. */
export function stateOf<Owner extends object, State>(create: (owner: Owner) => State): (owner: Owner) => State {
  const states = new WeakMap<Owner, State>();
  return (owner) => states.getOrInsertComputed(owner, create);
}

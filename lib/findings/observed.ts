import type { TimelineEvent } from "@/lib/api/activity";
import type { InvalidationParams } from "@/lib/api/invalidation";
import type { Census, Growth, NamespaceDetail } from "@/lib/api/keyspace";
import type { SlowEntry } from "@/lib/api/slowlog";
import type { Counter, HotKey, TrafficSample } from "@/lib/api/traffic";
import type { DeclaredNamespace } from "@/lib/config/keyspace";
import type { Thresholds } from "@/lib/config/thresholds";
import type { CommandUse } from "@/lib/metrics/command-use";
import type { Sample } from "@/lib/metrics/sample";
import type { Info } from "@/lib/redis/info";
import type { Role } from "@/lib/redis/member";

/** Oldest first: two minutes by the second, and fifteen by 10 s. */
export interface History {
  seconds: readonly Sample[];
  tens: readonly Sample[];
}

/** A node that answered its last poll. */
export interface LiveNode extends History {
  address: string;
  role: Role;
  shard: string;
  slots: number;
  info: Info;
  /** Its settings belong to a provider, so CONFIG SET is no remedy. */
  managed: boolean;
  /** What the application ran in the last few seconds, or null if the node has given no command statistics. */
  commands: readonly CommandUse[] | null;
  /** Why it refuses a command such as `memory|usage`, if we tried and it did. */
  refusal(command: string): string | null;
  /** Largest group first. */
  clients(): readonly { name: string; host: string; connections: number }[];
}

export interface Outage {
  address: string;
  reason: string;
  /** When it last answered, or was first tried. */
  since: number;
  failedPolls: number;
  /** It is a replica, or a primary that has been replaced, so every key is still served. */
  isSpare: boolean;
  endedAt: number | null;
}

/** What applications counted between two readings. */
export type Counts = Record<Extract<Counter, "hit" | "miss" | "load" | "absent" | "duplicate" | "filtered">, number>;

export interface CountedNamespace {
  name: string;
  db: number | null;
  /** The last five minutes, oldest first, leaving out readings in which nothing happened. */
  ticks: { at: number; ms: number; counts: Counts }[];
}

export type SlowCall = Omit<SlowEntry, "durationUs"> & { durationUs: number };

/** An invalidation or a new version, after which misses are expected. */
export interface WarmUp {
  from: number;
  until: number;
  covers(namespace: string): boolean;
}

export interface VersionState {
  name: string;
  db: number;
  versionKey: string;
  /** Null if the key is missing. */
  current: number | null;
  highest: number;
  /** When it went down while its entries stayed, if it is still down. */
  resetAt: number | null;
}

export type Cleared = Pick<InvalidationParams, "key" | "namespace" | "version" | "expiring"> & {
  db: number;
  at: number;
};

export interface StoppedJob {
  id: string;
  summary: string;
  /** The namespace or pattern that it was clearing. */
  subject: string;
  progress: number;
  cause: string;
  resumable: boolean;
}

/** What a row of the census holds. `state` is anything else that invalidation leaves alone by name. */
export type Content = "cache" | "queue" | "session" | "lock" | "state" | "own";

export interface Row extends NamespaceDetail {
  content: Content;
  /** Whether some of its keys may be the only copy of something. */
  irreplaceable: boolean;
}

export type Inventory = Omit<Census, "namespaces"> & { namespaces: Row[] };

/** The rows that a census found in a database, before most of its keys went at once. */
export interface Loss {
  at: number;
  node: string;
  rows: readonly Pick<Row, "name" | "pattern" | "db" | "keys" | "irreplaceable">[];
}

/** What an input lacks, as the rest of "This check needs ...". */
export interface Lacking {
  lacks: string;
  /** The lack is no passing gap, so the rule's open findings close without waiting for it to end. */
  closes?: boolean;
}

/** All that the rules know of a target. Whatever is a list and has not changed is the same object as before. */
export interface Observed {
  now: number;
  /** When this process began to watch the target. */
  startedAt: number;
  name: string;
  thresholds: Thresholds;
  clustered: boolean;
  nodes: readonly LiveNode[];
  /** Those going on, and those of the last minute. */
  outages: readonly Outage[];
  total: History;
  /** Whether one of our scans ran in the second at `t`. */
  wasScanning(t: number): boolean;
  /** Slots that the cluster itself says it cannot serve. */
  slotsDown: number;
  /** The last hour, newest first. */
  events: readonly TimelineEvent[];
  census: Inventory | Lacking;
  /** Expiry cliffs that earlier censuses forecast for the last minutes. */
  pastCliffs: readonly Cliff[];
  growth: Growth;
  losses: readonly Loss[];
  declared: readonly DeclaredNamespace[];
  counters: readonly CountedNamespace[];
  sample: TrafficSample | null;
  hotKeys: readonly HotKey[];
  /** The last 15 minutes, oldest first. */
  slowLog: readonly SlowCall[] | Lacking;
  /** Those of the last hour. */
  warmUps: readonly WarmUp[];
  versions: readonly VersionState[];
  stoppedJobs: readonly StoppedJob[];
  /** Deletes and fades that are done. The next census of a large server may be many minutes away. */
  cleared: readonly Cleared[];
}

export interface Cliff {
  row: Pick<Row, "name" | "pattern" | "db">;
  at: number;
}

export function isLacking(input: object): input is Lacking {
  return "lacks" in input;
}

/** The entries of a list that may be lacking, for a rule that can do without. */
export function orNone<T>(input: readonly T[] | Lacking): readonly T[] {
  return isLacking(input) ? [] : input;
}

/** What has been cleared in a database that the census may still show. */
export function clearedSince({ startedAt }: Inventory, { cleared }: Observed, db: number): Cleared[] {
  return cleared.filter((each) => each.db === db && each.at > (startedAt ?? 0));
}

export function rowsOf({ census }: Pick<Observed, "census">): Row[] {
  return isLacking(census) ? [] : census.namespaces;
}

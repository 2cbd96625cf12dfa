import { z } from "zod";
import { dbSchema, figure, queryInt, rangeQuery, rangeSchema } from "./common";
import type { Endpoints } from "./endpoint";
import { startsJob } from "./jobs";
import { pointSchema } from "./metrics";

export const counterSchema = z.enum([
  "hit",
  "miss",
  "local",
  "stale",
  "negative",
  "load",
  "loadMs",
  "loadError",
  "absent",
  "duplicate",
  "filtered",
]);
export type Counter = z.infer<typeof counterSchema>;

export const MAX_NAME_LENGTH = 256;
const MAX_POSTED = 50_000;
const MAX_SAMPLE_SECONDS = 60;

const increment = z.number().min(0).max(1e12).optional();
const postedCounterSchema = z.strictObject({
  namespace: z.string().min(1).max(MAX_NAME_LENGTH),
  db: dbSchema.optional(),
  ...(Object.fromEntries(counterSchema.options.map((name) => [name, increment])) as Record<Counter, typeof increment>),
});
export type PostedCounter = z.infer<typeof postedCounterSchema>;

/** How an application's counters reach us. */
const viaSchema = z.enum(["hash", "http", "prometheus"]);
export type Via = z.infer<typeof viaSchema>;

/** Sampled figures are estimates, scaled up to the whole of each sample's time. */
const trafficSchema = z.object({
  source: z.enum(["app", "sampled"]).nullable(),
  hits: figure,
  misses: figure,
  /** Null with `readsPerSec` at 0 means no reads. */
  hitRate: figure,
  /** The 95% margin of a sampled `hitRate`. */
  hitRateMargin: figure,
  readsPerSec: figure,
  hitsPerSec: figure,
  missesPerSec: figure,
  /** Known from samples only. */
  writesPerSec: figure,
  /** Calls to the origin. Where an application does not report them, each miss is taken for one. */
  loadsPerSec: figure,
  loadsEstimated: z.boolean(),
  meanLoadMs: figure,
  /** What the hits would have cost the origin, at `meanLoadMs` each. */
  savedMs: figure,
});
export type Traffic = z.infer<typeof trafficSchema>;

const namespaceTrafficSchema = trafficSchema.extend({
  name: z.string(),
  /** Null for a name that is known only from counters which name no database. */
  db: z.number().nullable(),
  via: viaSchema.nullable(),
  /** Over the last 10 s, if the range reaches the present. */
  recentHitRate: figure,
  version: figure,
  versionKey: z.string().nullable(),
  /** It stands for every namespace past the cap. */
  folded: z.boolean(),
});
export type NamespaceTraffic = z.infer<typeof namespaceTrafficSchema>;

const trafficSeriesSchema = rangeSchema.extend({
  stepMs: z.number(),
  source: trafficSchema.shape.source,
  hitRate: z.array(pointSchema),
  readsPerSec: z.array(pointSchema),
  missesPerSec: z.array(pointSchema),
  loadsPerSec: z.array(pointSchema),
  meanLoadMs: z.array(pointSchema),
});
export type TrafficSeries = z.infer<typeof trafficSeriesSchema>;

export const hotKeySourceSchema = z.enum(["sample", "clients", "hotkeys", "lfu"]);
export type HotKeySource = z.infer<typeof hotKeySourceSchema>;

/** Every figure is an estimate, and null where the method cannot tell. */
const hotKeySchema = z.object({
  /** Key text, masked if it is a credential. */
  key: z.string(),
  db: z.number().nullable(),
  source: hotKeySourceSchema,
  /** When it was last seen hot. */
  at: z.number(),
  node: z.string().nullable(),
  namespace: z.string(),
  pattern: z.string(),
  opsPerSec: figure,
  /** Its fraction of the node's commands. */
  share: figure,
  bytes: figure,
  bytesPerSec: figure,
  /** The server's logarithmic LFU counter, up to 255. */
  frequency: figure,
});
export type HotKey = z.infer<typeof hotKeySchema>;

const sampleSchema = z.object({
  /** When it ended. */
  at: z.number(),
  ms: z.number(),
  /** The application's commands that it saw. */
  commands: z.number(),
  /** The fraction of all commands that those were. */
  coverage: z.number(),
  /** Most reads first. Counts are scaled up to the whole of `ms`. */
  namespaces: z.array(
    z.object({
      name: z.string(),
      db: z.number(),
      reads: z.number(),
      writes: z.number(),
      misses: z.number(),
      /** Misses whose key was still absent a second later. */
      unfilledMisses: z.number(),
      /** How many reads, not scaled, the misses rest on. With 0, they are unknown. */
      examined: z.number(),
    }),
  ),
  /** Keys that several callers missed together and then all wrote, most `fills` first. */
  crowdedKeys: z.array(
    z.object({ key: z.string(), db: z.number(), namespace: z.string(), pattern: z.string(), fills: z.number() }),
  ),
  /** Nodes that were left out or cut short, and why. */
  notes: z.array(z.string()),
});
export type TrafficSample = z.infer<typeof sampleSchema>;

const recurringSchema = z.object({
  enabled: z.boolean(),
  /** The settings turn it on, so the switch cannot turn it off. */
  fixed: z.boolean(),
  /** Why the last one failed. */
  problem: z.string().nullable(),
});

const namespaceQuery = rangeQuery.safeExtend({ name: z.string().min(1), db: queryInt.optional() });

export const trafficApi = {
  "GET /targets/:target/namespaces": {
    summary: "Each namespace's hits, misses and version, most reads first",
    role: "viewer",
    query: rangeQuery.safeExtend({
      mostMisses: queryInt.optional().describe("Only this many of the measured namespaces, most misses first"),
    }),
    reply: z.object({
      namespaces: z.array(namespaceTrafficSchema),
      /** What is wrong with a source of counters, or has been folded. */
      notes: z.array(z.string()),
    }),
  },
  "GET /targets/:target/namespace-traffic": {
    summary: "One namespace's figures, with every counter that it reports",
    role: "viewer",
    query: namespaceQuery,
    reply: trafficSchema.extend({ via: viaSchema.nullable(), counters: z.record(counterSchema, figure) }),
  },
  "GET /targets/:target/traffic-series": {
    summary: "Hit rate, reads and origin loads over time, for one namespace or, with no name, for all",
    role: "viewer",
    query: rangeQuery.safeExtend({ name: z.string().min(1).optional(), db: queryInt.optional() }),
    reply: trafficSeriesSchema,
  },
  "GET /targets/:target/origin": {
    summary: "The load on the origin from all namespaces",
    role: "viewer",
    query: rangeQuery,
    reply: trafficSchema.extend({ previousLoadsPerSec: figure }),
  },
  "POST /targets/:target/counters": {
    summary: "Add to namespaces' counters",
    role: "operator",
    body: z.strictObject({ counters: z.array(postedCounterSchema).max(MAX_POSTED) }),
    maxBodyBytes: 8_000_000,
  },
  "GET /targets/:target/hot-keys": {
    summary: "Hot keys, hottest first",
    role: "viewer",
    query: rangeQuery,
    reply: z.object({
      /** The latest that each method found. For a range in the past, its `history`. */
      keys: z.array(hotKeySchema),
      /** The keys that were hot in the range, with each figure at its peak. */
      history: z.array(hotKeySchema),
      /** What a search would use. Null if only a traffic sample can tell. */
      search: hotKeySourceSchema.extract(["hotkeys", "lfu"]).nullable(),
      /** Why HOTKEYS is not running by itself on a busy node. */
      paused: z.string().nullable(),
    }),
  },
  "POST /targets/:target/hot-key-searches": {
    summary: "Ask the server for its hot keys, by HOTKEYS or its LFU counters",
    role: "operator",
    action: "hot-key-search",
    ...startsJob,
  },
  "POST /targets/:target/traffic-samples": {
    summary: "Sample traffic with MONITOR, for hot keys and hit rates",
    role: "operator",
    action: "traffic-sample",
    body: z.strictObject({ seconds: z.number().min(0.1).max(MAX_SAMPLE_SECONDS).default(5) }),
    ...startsJob,
  },
  "GET /targets/:target/traffic-samples": {
    summary: "The latest traffic sample, and whether samples recur",
    role: "viewer",
    reply: z.object({ latest: sampleSchema.nullable(), recurring: recurringSchema }),
  },
  "PUT /targets/:target/recurring-sample": {
    summary: "Turn the recurring traffic sample on or off",
    role: "operator",
    action: "recurring-sample",
    body: z.strictObject({ enabled: z.boolean() }),
  },
} satisfies Endpoints;

import { z } from "zod";
import { dbSchema, figure, queryInt, rangeQuery } from "./common";
import type { Endpoints } from "./endpoint";
import { startsJob } from "./jobs";

// Key names here are key text, with the ids of session and token keys masked.

export const paceSchema = z.enum(["gentle", "full"]);
export type Pace = z.infer<typeof paceSchema>;

/** Null when the server refuses MEMORY USAGE: see `sizesMissing`. */
const bytes = figure;

const typeShareSchema = z.object({ type: z.string(), keys: z.number(), bytes, noTtlKeys: z.number() });
export type TypeShare = z.infer<typeof typeShareSchema>;

/** Keys that will expire from `at` for `seconds`. `peakKeys` of them are due in the busiest second, from `peakAt`. */
const expiryBinSchema = z.object({
  at: z.number(),
  seconds: z.number(),
  keys: z.number(),
  peakAt: z.number(),
  peakKeys: z.number(),
});
export type ExpiryBin = z.infer<typeof expiryBinSchema>;

/** A namespace's busiest 5 s, from `at`. `keysAround` are due in the rest of the 10 min around it. */
const expiryPeakSchema = z.object({ at: z.number(), keys: z.number(), keysAround: z.number() });
export type ExpiryPeak = z.infer<typeof expiryPeakSchema>;

export const namespaceRowSchema = z.object({
  /** Shared by all versions. `db` and `pattern` together tell one row from another. */
  name: z.string(),
  /** Matches every key of the row, and perhaps keys of other rows too. */
  pattern: z.string(),
  db: z.number(),
  /** The version in the pattern, which need not be the current one. */
  version: z.number().nullable(),
  /** The version key, if one was seen or declared. */
  versionKey: z.string().nullable(),
  declared: z.boolean(),
  keys: z.number(),
  bytes,
  /** 95% margins of `keys` and `bytes`, as fractions of them. Both are 0 once the census is complete. */
  keysMargin: z.number(),
  bytesMargin: z.number(),
  /** How many keys `types`, `ttl` and the expiry figures rest on. They are exact when it reaches `keys`. */
  probedKeys: z.number(),
  /** Most keys first. */
  types: z.array(typeShareSchema),
  /** Time left when probed. Null if no key was probed. */
  ttl: z
    .object({
      /** The fraction of keys that have a TTL. */
      coverage: z.number(),
      minSeconds: z.number().nullable(),
      maxSeconds: z.number().nullable(),
    })
    .nullable(),
  /** Up to five, most keys first. */
  expiryPeaks: z.array(expiryPeakSchema),
  /** How many names have no prefix, are longer than 256 bytes, and hold a space. */
  names: z.object({ unprefixed: z.number(), long: z.number(), spaced: z.number() }),
});
export type NamespaceRow = z.infer<typeof namespaceRowSchema>;

export const namespaceDetailSchema = namespaceRowSchema.extend({
  sampleKeys: z.array(z.string()),
  largestKeys: z.array(z.object({ key: z.string(), bytes: z.number() })),
  /** Keys by time left, in the same buckets for every row. The last has no upper bound; keys with no TTL are in none. */
  ttlHistogram: z.array(z.object({ upToSeconds: z.number().nullable(), keys: z.number() })),
  /** In order of time. Empty bins are left out. */
  expiry: z.array(expiryBinSchema),
});
export type NamespaceDetail = z.infer<typeof namespaceDetailSchema>;

const bigKeySchema = z.object({
  key: z.string(),
  db: z.number(),
  /** Null until the key has been probed: at once if it is huge, otherwise at the end of the census. */
  type: z.string().nullable(),
  bytes: z.number(),
  /** Null for a string, and where counting would refresh the key's idle time. */
  elements: z.number().nullable(),
  /** Null if the key has no TTL or has not been probed. */
  expiresAt: z.number().nullable(),
  /** Name and pattern of the row that counts the key. */
  namespace: z.string(),
  pattern: z.string(),
  node: z.string(),
  /** A masked name cannot be inspected or deleted. */
  masked: z.boolean(),
});
export type BigKey = z.infer<typeof bigKeySchema>;

const versionKeySchema = z.object({
  key: z.string(),
  db: z.number(),
  /** The name of the namespace that it governs. */
  namespace: z.string(),
  /** Null if it was not read or holds no integer. */
  value: z.number().nullable(),
});
export type VersionKey = z.infer<typeof versionKeySchema>;

const total = { keys: z.number(), bytes };

export const keyspaceSchema = z.object({
  /** False for a running estimate, and before the first census starts. */
  complete: z.boolean(),
  startedAt: z.number().nullable(),
  finishedAt: z.number().nullable(),
  scannedKeys: z.number(),
  ...total,
  /** Why there are no sizes, no types and TTLs, or no element counts. */
  sizesMissing: z.string().nullable(),
  probesMissing: z.string().nullable(),
  elementsMissing: z.string().nullable(),
  /** Anything else that limits the figures, such as slots that kept moving. */
  caveats: z.array(z.string()),
  /** Largest first. */
  namespaces: z.array(namespaceRowSchema),
  bigKeys: z.array(bigKeySchema),
  versionKeys: z.array(versionKeySchema),
  types: z.array(typeShareSchema),
  databases: z.array(z.object({ db: z.number(), ...total })),
  /** `node` is the one that was scanned. `hashTags` are a cluster shard's largest, with lower bounds for figures. */
  shards: z.array(
    z.object({
      shard: z.string(),
      node: z.string(),
      ...total,
      hashTags: z.array(z.object({ tag: z.string(), ...total })),
    }),
  ),
  expiry: z.array(expiryBinSchema),
});
export type Keyspace = z.infer<typeof keyspaceSchema>;

/** A census with every row in full. */
export type Census = Omit<Keyspace, "namespaces"> & { namespaces: NamespaceDetail[] };

const censusStatusSchema = z.object({
  running: z
    .object({
      /** The share of the server's thread that it takes. */
      duty: z.number(),
      /** Null unless it runs as a scan job. */
      jobId: z.string().nullable(),
      startedAt: z.number(),
      progress: z.number(),
      scannedKeys: z.number(),
      expectedKeys: z.number(),
      secondsLeft: figure,
    })
    .nullable(),
  /** When the last one finished, failed or was stopped. */
  endedAt: figure,
  /** Why the last one failed. */
  error: z.string().nullable(),
  /** Whether censuses run unasked on this target. */
  background: z.boolean(),
});
export type CensusStatus = z.infer<typeof censusStatusSchema>;

/** `bytesChange` and `keysChange` are null for a namespace too small for its history to be kept. */
const growthSchema = z.object({
  /** When the census that they compare with ended. Null if there is no earlier one. */
  since: figure,
  namespaces: z.array(z.object({ name: z.string(), db: z.number(), keysChange: figure, bytesChange: figure })),
});
export type Growth = z.infer<typeof growthSchema>;

const foundKeySchema = z.object({
  key: z.string(),
  db: z.number(),
  bytes,
  namespace: z.string().nullable(),
  masked: z.boolean(),
});
export type FoundKey = z.infer<typeof foundKeySchema>;

const searchSchema = z.object({
  keys: z.array(foundKeySchema),
  /** Pass it back to go on. Null once every key has been looked at. */
  cursor: z.string().nullable(),
  progress: z.number(),
});
export type Search = z.infer<typeof searchSchema>;

const keyDetailSchema = foundKeySchema.extend({
  node: z.string(),
  type: z.string(),
  encoding: z.string().nullable(),
  /** Null if the key has no TTL. */
  expiresAt: figure,
  /** A server keeps one of these two, as its eviction policy says. */
  idleSeconds: figure,
  lfuCounter: figure,
  /** Null for a string, and where counting would refresh the key's idle time. */
  elements: figure,
});
export type KeyDetail = z.infer<typeof keyDetailSchema>;

const valuePreviewSchema = z.object({
  type: z.string(),
  /** A string's bytes, or a collection's elements. */
  length: figure,
  /** As key text, never deserialised. `label` is a field, an index, a score or an entry's id. */
  entries: z.array(z.object({ label: z.string().nullable(), value: z.string() })),
  truncated: z.boolean(),
});
export type ValuePreview = z.infer<typeof valuePreviewSchema>;

const MAX_KEY_TEXT = 600_000;
/** In a body, since a name can be longer than a URL may be. */
const oneKey = {
  body: z.strictObject({ key: z.string().max(MAX_KEY_TEXT), db: dbSchema.optional() }),
  maxBodyBytes: 2 * MAX_KEY_TEXT,
};
const oneNamespace = { name: z.string(), db: queryInt.optional() };

export const keyspaceApi = {
  "GET /targets/:target/keyspace": {
    summary: "The last finished census, or the first one's running estimate",
    role: "viewer",
    reply: keyspaceSchema,
  },
  "GET /targets/:target/keyspace/status": {
    summary: "The census under way",
    role: "viewer",
    reply: censusStatusSchema,
  },
  "GET /targets/:target/keyspace/namespace": {
    summary: "One namespace's rows in full, newest version first",
    role: "viewer",
    query: z.object(oneNamespace),
    reply: z.object({ complete: z.boolean(), finishedAt: figure, rows: z.array(namespaceDetailSchema) }),
  },
  "GET /targets/:target/keyspace/history": {
    summary: "A namespace's size at up to about 400 censuses, from the last one before the range",
    role: "viewer",
    query: rangeQuery.safeExtend(oneNamespace),
    reply: z.object({ points: z.array(z.object({ t: z.number(), ...total })) }),
  },
  "GET /targets/:target/keyspace/growth": {
    summary: "How each namespace has grown since the start of the range",
    role: "viewer",
    query: rangeQuery,
    reply: growthSchema,
  },
  "GET /targets/:target/keyspace/export": {
    summary: "Download the census",
    role: "viewer",
    query: z.object({
      table: z.enum(["namespaces", "big-keys"]).default("namespaces"),
      format: z.enum(["csv", "json"]).default("csv"),
    }),
    download: "text/csv",
  },
  "POST /targets/:target/scans": {
    summary: "Take a census, in place of any under way",
    role: "operator",
    body: z.strictObject({ pace: paceSchema.default("gentle") }),
    ...startsJob,
  },
  "POST /targets/:target/scans/cancel": { summary: "Stop the census under way", role: "operator" },
  "POST /targets/:target/keys/search": {
    summary: "Find keys by pattern, a stretch of the keyspace at a time",
    role: "viewer",
    body: z.strictObject({
      pattern: z.string().min(1).max(4096),
      db: dbSchema.optional(),
      cursor: z.string().max(200_000).optional(),
    }),
    reply: searchSchema,
    perMinute: 120,
  },
  "POST /targets/:target/keys/inspect": {
    summary: "Describe one key without touching it",
    role: "viewer",
    ...oneKey,
    reply: keyDetailSchema,
    perMinute: 600,
  },
  "POST /targets/:target/keys/reveal": {
    summary: "Show the start of a key's value",
    role: "operator",
    action: "reveal",
    ...oneKey,
    reply: valuePreviewSchema,
    perMinute: 120,
  },
} satisfies Endpoints;

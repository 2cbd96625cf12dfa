import { z } from "zod";
import { dbSchema, figure, queryInt } from "./common";
import type { Endpoints } from "./endpoint";
import { jobSchema, startsJob } from "./jobs";
import { paceSchema } from "./keyspace";

/** A name of 64 KB takes four times that as key text, and more again as JSON. */
const MAX_KEY_TEXT = 300_000;
const MAX_BODY_BYTES = 512 * 1024;
const MAX_NAME = 1024;

const reason = z.string().trim().max(1000).optional().describe("Why, for the audit log");

const invalidationRequestSchema = z
  .strictObject({
    pattern: z.string().max(MAX_KEY_TEXT).optional().describe("A glob"),
    namespace: z.string().max(MAX_KEY_TEXT).optional().describe("Exactly the keys that the rows of this name count"),
    key: z.string().max(MAX_KEY_TEXT).optional().describe("One key, as key text"),
    db: dbSchema.optional(),
    version: z
      .union([z.int().min(0), z.literal("old")])
      .optional()
      .describe("Only this version of the namespace, or all below its current one"),
    expiring: z
      .strictObject({ from: z.int().min(0), to: z.int().min(0) })
      .optional()
      .describe("Only keys due to expire in this range. A fade then spreads them over the time before it"),
    includeNoTtl: z.boolean().optional(),
    lift: z.array(z.string().max(1100)).max(100).optional().describe("Rules to set aside. Needs an admin and a reason"),
    pace: paceSchema.default("gentle"),
    mode: z.enum(["delete", "fade"]).default("delete"),
    fadeSeconds: z.number().min(1).max(604_800).optional().describe("60 by default"),
    secondPassSeconds: z.number().min(0).max(300).optional().describe("Go over the keys again after this long"),
    maxKeys: z.int().min(0).optional().describe("Count first, and change nothing if more keys match"),
    confirm: z.string().max(200).optional().describe("The target's name, for a leading wildcard"),
    reason,
  })
  .refine(({ pattern, namespace, key }) => [pattern, namespace, key].filter((it) => it !== undefined).length === 1, {
    message: "Give exactly one of pattern, namespace and key",
  })
  .refine(({ version, namespace }) => version === undefined || namespace !== undefined, {
    path: ["version"],
    message: "Goes with a namespace",
  })
  .refine(({ fadeSeconds, mode }) => fadeSeconds === undefined || mode === "fade", {
    path: ["fadeSeconds"],
    message: 'Goes with mode "fade"; without it the keys would be deleted at once',
  });
export type InvalidationRequest = z.input<typeof invalidationRequestSchema>;
export type InvalidationParams = z.output<typeof invalidationRequestSchema>;

const bumpRequestSchema = z.strictObject({
  namespace: z.string().min(1).max(MAX_NAME),
  db: dbSchema.optional(),
  force: z.boolean().optional().describe("Bump although no version key was ever seen or declared"),
  repair: z.boolean().optional().describe("Record it as the repair of a version key that vanished or fell"),
  reason,
});
export type BumpRequest = z.infer<typeof bumpRequestSchema>;

const ruleSchema = z.object({
  id: z.string(),
  category: z.enum(["queue", "session", "lock", "state", "shape", "custom"]),
  label: z.string(),
  liftable: z.boolean(),
});
export type ProtectionRule = z.infer<typeof ruleSchema>;

/** The keys that one rule kept. */
export type Protection = ProtectionRule & { keys: number; samples: string[] };

export interface PreviewResult {
  /** False while the counts are estimates. */
  exact: boolean;
  db: number;
  /** `matched` and `bytes` include the protected keys. */
  matched: number;
  protected: number;
  bytes: number | null;
  /** The part of `bytes` that is not protected. */
  freedBytes: number | null;
  /** Matches with no TTL, protected for that or not, but for those that their names protect. */
  noTtl: number;
  samples: string[];
  protections: Protection[];
  /** The namespaces with most keys to lose. */
  namespaces: { name: string; keys: number }[];
  /** The hits a second that will be misses straight after a delete or bump. Null if none were measured. */
  extraLoadsPerSec: number | null;
  recommended: "bump" | "fade" | "delete";
}

export interface InvalidationResult {
  db: number;
  affected: number;
  protected: number;
  protections: Protection[];
  /** Why applications could not be told on `cachescope:invalidate`. */
  publishError?: string;
}

/** Whether keys of the new version have appeared since a bump. */
const adoptionSchema = z.enum(["waiting", "confirmed", "unseen"]);
export type Adoption = z.infer<typeof adoptionSchema>;

export interface BumpResult {
  from: number;
  to: number;
  db: number;
  versionKey: string;
  /** Brought up to date after the job is done. Null if key names do not show the version. */
  adoption: Adoption | null;
  publishError?: string;
}

const versionSchema = z.object({
  db: z.number(),
  /** Key text. */
  key: z.string(),
  namespace: z.string(),
  /** Null while the key is missing or holds no integer. */
  value: figure,
  /** The highest that it ever held. */
  highest: figure,
  unreadable: z.boolean(),
  /** Since when the version has been below `highest`, so that old entries can return. */
  resetAt: figure,
  bumpedAt: figure,
  bumpJob: z.string().nullable(),
  adoption: adoptionSchema.nullable(),
});
export type Version = z.infer<typeof versionSchema>;

const cacheMarkSchema = z.object({ db: z.number(), namespace: z.string(), actor: z.string(), at: z.number() });
export type CacheMark = z.infer<typeof cacheMarkSchema>;

const protectedNamespaceSchema = z.object({ name: z.string(), db: z.number(), label: z.string() });
export type ProtectedNamespace = z.infer<typeof protectedNamespaceSchema>;

const deliverySchema = z.object({
  id: z.number(),
  source: z.string(),
  destination: z.string(),
  state: z.enum(["pending", "sent", "failed"]),
  attempts: z.number(),
  error: z.string().nullable(),
  createdAt: z.number(),
});
export type Delivery = z.infer<typeof deliverySchema>;

export const invalidationApi = {
  "POST /targets/:target/previews": {
    summary: "Count what an invalidation would change",
    role: "operator",
    body: invalidationRequestSchema,
    maxBodyBytes: MAX_BODY_BYTES,
    ...startsJob,
  },
  "POST /targets/:target/invalidations": {
    summary: "Delete or fade keys",
    role: "operator",
    action: "invalidation",
    writes: true,
    body: invalidationRequestSchema,
    maxBodyBytes: MAX_BODY_BYTES,
    ...startsJob,
  },
  "POST /targets/:target/bumps": {
    summary: "Bump a namespace's version",
    role: "operator",
    action: "bump",
    writes: true,
    body: bumpRequestSchema,
    ...startsJob,
  },
  "GET /targets/:target/invalidations": {
    summary: "The deletes, fades and bumps that changed a namespace, newest first",
    role: "viewer",
    query: z.object({ namespace: z.string(), db: queryInt.optional(), limit: queryInt.max(100).default(20) }),
    reply: z.object({ invalidations: z.array(z.object({ at: z.number(), job: jobSchema })) }),
  },
  "GET /targets/:target/versions": {
    summary: "The version keys that are watched",
    role: "viewer",
    reply: z.object({ versions: z.array(versionSchema) }),
  },
  "GET /targets/:target/protection": {
    summary: "The protection rules in force, and the namespaces marked as cache",
    role: "viewer",
    reply: z.object({
      rules: z.array(ruleSchema),
      cacheMarks: z.array(cacheMarkSchema),
      protectedNamespaces: z.array(protectedNamespaceSchema),
    }),
  },
  "POST /targets/:target/cache-marks": {
    summary: "Mark a namespace as cache, so that its keys with no TTL can be cleared, or take the mark off",
    role: "operator",
    action: "cache-mark",
    body: z.strictObject({ namespace: z.string().min(1).max(MAX_NAME), db: dbSchema, cache: z.boolean(), reason }),
  },
  "GET /deliveries": {
    summary: "Recent webhook and alert deliveries, newest first",
    role: "admin",
    query: z.object({ source: z.string().optional(), limit: queryInt.max(500).default(50) }),
    reply: z.object({ deliveries: z.array(deliverySchema) }),
  },
} satisfies Endpoints;

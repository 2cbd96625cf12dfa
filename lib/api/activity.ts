import { z } from "zod";
import { queryInt, rangeQuery } from "./common";
import type { Endpoints } from "./endpoint";
import { jobStateSchema } from "./jobs";

export const auditEntrySchema = z.object({
  id: z.number(),
  at: z.number(),
  actor: z.string(),
  action: z.string(),
  target: z.string().nullable(),
  summary: z.string(),
  /** What was asked, with the job's `result` and `error` once known. */
  detail: z.record(z.string(), z.unknown()),
  reason: z.string().nullable(),
  outcome: z.enum([...jobStateSchema.options, "refused"]),
  jobId: z.string().nullable(),
});
export type AuditEntry = z.infer<typeof auditEntrySchema>;

export const eventSchema = z.object({
  at: z.number(),
  kind: z.enum(["bump", "invalidation", "action", "restart", "failover", "replica-left", "flush", "deploy"]),
  label: z.string(),
  /** The namespace or node concerned. */
  subject: z.string().nullable(),
  jobId: z.string().nullable(),
});
export type TimelineEvent = z.infer<typeof eventSchema>;

export const activityApi = {
  "GET /audit": {
    summary: "The audit log, newest first",
    role: "viewer",
    query: z.object({
      target: z.string().optional(),
      before: queryInt.optional().describe("The id of the last entry of the previous page"),
      search: z.string().trim().max(200).optional().describe("Text in an entry's summary, actor, reason or outcome"),
      limit: queryInt.max(1000).default(200),
    }),
    reply: z.object({ entries: z.array(auditEntrySchema) }),
  },
  "GET /targets/:target/events": {
    summary: "Actions, restarts, flushes and deploys in a range, newest first",
    role: "viewer",
    query: rangeQuery,
    reply: z.object({ events: z.array(eventSchema) }),
  },
  "POST /targets/:target/deploys": {
    summary: "Mark a deploy on the charts",
    role: "operator",
    body: z.strictObject({ label: z.string().trim().min(1).max(200), at: z.int().min(0).max(8e12).optional() }),
    perMinute: 120,
  },
} satisfies Endpoints;

import { z } from "zod";
import { figure, rangeQuery } from "./common";
import type { Endpoints } from "./endpoint";
import { startsJob } from "./jobs";
import { figuresSchema } from "./metrics";

/** Mildest first. Critical means "wake someone". */
export const severitySchema = z.enum(["info", "warning", "critical"]);
export type Severity = z.infer<typeof severitySchema>;

const db = z.number().nullable();

/** A page of the dashboard that shows more, over the finding's time. */
const linkSchema = z.discriminatedUnion("to", [
  z.object({ to: z.literal("namespace"), name: z.string(), db }),
  z.object({ to: z.literal("key"), key: z.string(), db }),
  z.object({ to: z.literal("slowlog"), command: z.string().optional() }),
  z.object({ to: z.enum(["namespaces", "keys", "memory", "nodes", "activity"]) }),
]);
export type FindingLink = z.infer<typeof linkSchema>;

const chartSchema = z.discriminatedUnion("of", [
  z.object({ of: z.literal("metric"), metric: figuresSchema.keyof(), node: z.string().optional() }),
  /** Points that no history holds, kept with the finding. */
  z.object({
    of: z.literal("points"),
    label: z.string(),
    unit: z.enum(["rate", "fraction", "keys"]),
    points: z.array(z.object({ t: z.number(), value: figure })),
  }),
]);
export type FindingChart = z.infer<typeof chartSchema>;

const evidenceSchema = z.object({
  /** Formatted figures. They hold no key names. */
  facts: z.array(z.object({ label: z.string(), value: z.string() })),
  /** When it happened or will happen, if that is not when the finding opened. */
  moment: z.object({ label: z.string(), at: z.number() }).nullable(),
  /** The namespaces, keys, clients or commands behind it. They may hold key names. */
  lists: z.array(
    z.object({
      title: z.string(),
      items: z.array(z.object({ name: z.string(), value: z.string(), link: linkSchema.optional() })),
    }),
  ),
  chart: chartSchema.nullable(),
  links: z.array(linkSchema),
});
export type Evidence = z.infer<typeof evidenceSchema>;

const namespace = { namespace: z.string(), db: z.number() };

/** A remedy that Cachescope can carry out, as a job. */
const actionSchema = z.discriminatedUnion("do", [
  z.object({ do: z.literal("spread-ttls"), ...namespace, from: z.number(), to: z.number(), seconds: z.number() }),
  z.object({ do: z.literal("delete-key"), key: z.string(), db: z.number() }),
  z.object({ do: z.literal("invalidate"), ...namespace }),
  z.object({ do: z.literal("repair-version"), ...namespace }),
  z.object({ do: z.literal("delete-old-versions"), ...namespace }),
  z.object({ do: z.literal("purge-memory"), node: z.string() }),
  z.object({ do: z.literal("resume-job"), jobId: z.string() }),
]);
export type RemedyAction = z.infer<typeof actionSchema>;

const snippetSchema = z.object({ title: z.string(), code: z.string() });
export type Snippet = z.infer<typeof snippetSchema>;

const remedySchema = z.object({
  /** What to do, in a sentence or two with no key names. */
  advice: z.string(),
  /** Settings and code to paste. Cachescope never applies them. */
  snippets: z.array(snippetSchema),
  actions: z.array(actionSchema),
});

export const diagnosisSchema = z.object({
  kind: z.string(),
  /** The kind in words, such as "Cache penetration". */
  name: z.string(),
  severity: severitySchema,
  /** The key, namespace or node concerned. */
  subject: z.string(),
  /** The subject, with a key's pattern in place of its name. */
  publicSubject: z.string(),
  db,
  /** What is wrong, in one sentence. It holds patterns and no key names, so an alert may carry it. */
  title: z.string(),
  evidence: evidenceSchema,
  remedy: remedySchema,
  /** The symptoms that this finding accounts for, which are therefore not listed apart. */
  explains: z.array(z.string()),
});
export type Diagnosis = z.infer<typeof diagnosisSchema>;

export const findingSchema = diagnosisSchema.extend({
  /** The same from opening to closing, across restarts. Trouble that returns later gets a new one. */
  id: z.string(),
  target: z.string(),
  openedAt: z.number(),
  /** When the evidence was last stored. */
  updatedAt: z.number(),
  closedAt: figure,
  acknowledged: z.object({ by: z.string(), at: z.number() }).nullable(),
  /** Null once the time is up. A silenced finding stays open and sends no alert. */
  silenced: z.object({ by: z.string(), until: z.number(), reason: z.string() }).nullable(),
});
export type Finding = z.infer<typeof findingSchema>;

const checkSchema = z.object({
  kind: z.string(),
  name: z.string(),
  state: z.enum(["failing", "passing", "not-checkable"]),
  /** What a check that is not checkable lacks, or the finding that accounts for a failing one. */
  reason: z.string().nullable(),
});
export type Check = z.infer<typeof checkSchema>;

const countsSchema = z.object({ critical: z.number(), warning: z.number(), info: z.number() });
export type FindingCounts = z.infer<typeof countsSchema>;

const MAX_SILENCE_SECONDS = 366 * 86_400;
const changesFinding = { role: "operator", reply: findingSchema } as const;

export const findingsApi = {
  "GET /findings": {
    summary: "How many findings are open on each target, and the worst, leaving out silenced ones",
    role: "viewer",
    reply: z.object({
      targets: z.array(countsSchema.extend({ id: z.string(), worst: z.string().nullable().describe("Its name") })),
    }),
  },
  "GET /targets/:target/findings": {
    summary: "The open findings, worst first, and the state of every check",
    role: "viewer",
    reply: z.object({ findings: z.array(findingSchema), checks: z.array(checkSchema) }),
  },
  "GET /targets/:target/finding-history": {
    summary: "The findings that were open at any time in a range, newest first",
    role: "viewer",
    query: rangeQuery,
    reply: z.object({ findings: z.array(findingSchema) }),
  },
  "GET /targets/:target/findings/:id": {
    summary: "One finding, open or closed",
    role: "viewer",
    reply: findingSchema,
  },
  "POST /targets/:target/findings/:id/acknowledgement": {
    summary: "Say that someone is looking at a finding",
    action: "acknowledge",
    ...changesFinding,
  },
  "DELETE /targets/:target/findings/:id/acknowledgement": {
    summary: "Take an acknowledgement back",
    action: "unacknowledge",
    ...changesFinding,
  },
  "POST /targets/:target/findings/:id/silence": {
    summary: "Silence a finding for a time, even if it closes and opens again",
    action: "silence",
    body: z.strictObject({
      seconds: z.int().min(1).max(MAX_SILENCE_SECONDS),
      reason: z.string().trim().min(1).max(500),
    }),
    ...changesFinding,
  },
  "DELETE /targets/:target/findings/:id/silence": {
    summary: "End a silence",
    action: "unsilence",
    ...changesFinding,
  },
  "POST /targets/:target/purges": {
    summary: "Ask the allocator to give unused memory back, with MEMORY PURGE",
    role: "operator",
    action: "purge",
    writes: true,
    body: z.strictObject({ node: z.string().max(1024).optional().describe("An address; every node by default") }),
    ...startsJob,
  },
  "GET /runbook": {
    summary: "The runbook, an entry for each kind of finding",
    role: "viewer",
    reply: z.object({ entries: z.array(z.object({ id: z.string(), title: z.string(), html: z.string() })) }),
  },
} satisfies Endpoints;

import { z } from "zod";
import { figure, queryInt, rangeQuery, rangeSchema } from "./common";
import type { Endpoints } from "./endpoint";

/** Every server has the slow log. Valkey's COMMANDLOG adds the other two. */
export const logKindSchema = z.enum(["slow", "large-request", "large-reply"]);
export type LogKind = z.infer<typeof logKindSchema>;

export const slowEntrySchema = z.object({
  /** Unique within a target, and rising in the order in which entries were read. */
  id: z.number(),
  /** Servers record whole seconds. */
  at: z.number(),
  node: z.string(),
  /** Null in the logs of large requests and replies, which give `bytes`. */
  durationUs: figure,
  bytes: figure,
  /** In upper case, as is `subcommand`. */
  command: z.string(),
  subcommand: z.string().nullable(),
  /** The command's first key, masked if it is a session's. No other argument is kept. */
  key: z.string().nullable(),
  /** The pattern of the key's namespace. */
  pattern: z.string().nullable(),
  argumentCount: z.number(),
  /** KEYS, or a read of a whole collection, such as HGETALL or LRANGE 0 -1. */
  wholeRead: z.boolean(),
  /** Empty if the client has no name, or the server does not say. */
  clientName: z.string(),
  clientAddress: z.string(),
  /** Cachescope sent it. */
  own: z.boolean(),
});
export type SlowEntry = z.infer<typeof slowEntrySchema>;

/** Microseconds in the slow log, and bytes in the other two. */
const amounts = { count: z.number(), total: z.number(), p99: z.number(), max: z.number(), lastAt: z.number() };

export const slowGroupSchema = slowEntrySchema.pick({ command: true, subcommand: true, pattern: true }).extend(amounts);
export type SlowGroup = z.infer<typeof slowGroupSchema>;

export const slowClientSchema = z.object({ name: z.string(), host: z.string(), ...amounts });
export type SlowClient = z.infer<typeof slowClientSchema>;

/** Something that keeps entries from being seen. */
export const slowNoteSchema = z.object({
  kind: z.enum(["refused", "off", "threshold", "missed", "trimmed"]),
  text: z.string(),
  /** A line of server configuration that mends it. */
  setting: z.string().nullable(),
});
export type SlowNote = z.infer<typeof slowNoteSchema>;

export const slowSummarySchema = rangeSchema.extend({
  /** The logs that this target has. */
  logs: z.array(logKindSchema),
  /** The highest of the nodes' thresholds, or null if they do not say. */
  threshold: figure,
  notes: z.array(slowNoteSchema),
  count: z.number(),
  total: z.number(),
  /** Cachescope's own entries in the range, whether or not they were asked for. */
  ownCount: z.number(),
  stepMs: z.number(),
  /** Steps with no entry are left out. */
  histogram: z.array(z.object({ t: z.number(), count: z.number(), total: z.number() })),
  /** The greatest total first. */
  groups: z.array(slowGroupSchema),
  clients: z.array(slowClientSchema),
});
export type SlowSummary = z.infer<typeof slowSummarySchema>;

export const commandTimeSchema = z.object({
  /** In upper case, with its subcommand: `GET`, `CONFIG SET`. */
  command: z.string(),
  calls: z.number(),
  totalUs: z.number(),
  meanUs: z.number(),
  /** Its fraction of the time spent in all commands. */
  share: z.number(),
  callsPerSec: figure,
});
export type CommandTime = z.infer<typeof commandTimeSchema>;

export const clientGroupSchema = z.object({
  /** Where there are very many, `*` stands for the part that differs. */
  name: z.string(),
  host: z.string(),
  /** The most that were open at once. */
  connections: z.number(),
  /** Null on servers that do not count each client's commands. */
  commandsPerSec: figure,
});
export type ClientGroup = z.infer<typeof clientGroupSchema>;

const text = z.string().max(1000).optional();
const slowQuery = rangeQuery.safeExtend({
  log: logKindSchema.default("slow"),
  command: text,
  pattern: text,
  clientName: text,
  clientHost: text,
  own: z.stringbool().default(false).describe("Include the entries of Cachescope's own commands"),
});

export const slowlogApi = {
  "GET /targets/:target/slowlog": {
    summary: "Slow log entries, newest first; with no range, the latest of any age",
    role: "viewer",
    query: slowQuery.safeExtend({ limit: queryInt.min(1).max(50_000).default(1000) }),
    reply: z.object({ entries: z.array(slowEntrySchema) }),
  },
  "GET /targets/:target/slowlog/summary": {
    summary: "The slow log over a range: by time, by command and key pattern, and by client",
    role: "viewer",
    query: slowQuery,
    reply: slowSummarySchema,
  },
  "GET /targets/:target/commands": {
    summary: "All commands by the time spent in them, less Cachescope's own",
    role: "viewer",
    query: rangeQuery,
    reply: z.object({ commands: z.array(commandTimeSchema) }),
  },
  "GET /targets/:target/clients": {
    summary: "Connections by client name and host",
    role: "viewer",
    query: rangeQuery,
    reply: z.object({
      clients: z.array(clientGroupSchema),
      /** Why some node's clients are not listed. */
      problem: z.string().nullable(),
    }),
  },
} satisfies Endpoints;

import type { IncomingMessage } from "node:http";
import readBody, { type RawBodyError } from "raw-body";
import type { z } from "zod";
import { Problem } from "@/lib/errors/problem";

export const MAX_BODY_BYTES = 256 * 1024;

/** Parses what a caller sent, or throws one sentence that names the field. */
export function parseInput(schema: z.ZodType | undefined, input: unknown, where: "query" | "body"): unknown {
  const parsed = schema?.safeParse(input);
  if (!parsed || parsed.success) return parsed?.data;
  const { path = [], message = "" } = parsed.error.issues[0] ?? {};
  const field = path.length > 0 ? `\`${path.join(".")}\` in the ${where}` : `The ${where}`;
  throw new Problem("invalid", `${field} is not valid: ${message.slice(0, 300).replace(/\.$/, "")}.`);
}

/** A request with no body is an empty object, so that routes whose fields are all optional need none. */
export async function readJson(incoming: IncomingMessage, maxBytes = MAX_BODY_BYTES): Promise<unknown> {
  try {
    const text = await readBody(incoming, { limit: maxBytes, encoding: "utf8" });
    return text.trim() ? JSON.parse(text) : {};
  } catch (error) {
    if ((error as RawBodyError).type === "entity.too.large")
      throw new Problem("too-large", `The body is larger than this route's limit of ${maxBytes / 1024} KB.`);
    throw new Problem("invalid", "The body is not valid JSON.");
  }
}

import type { HttpBindings } from "@hono/node-server";
import { Hono, type Context } from "hono";
import { compress } from "hono/compress";
import { recordAudit } from "@/lib/activity/audit";
import { hasRole } from "@/lib/api/common";
import type { Endpoint } from "@/lib/api/endpoint";
import { api } from "@/lib/api/index";
import { signedIn } from "@/lib/auth/identify";
import { messageOf, Problem } from "@/lib/errors/problem";
import type { Feature, Visit } from "@/lib/feature/feature";
import { maySee, type Actor, type Services, type Target } from "@/lib/feature/services";
import { assertWritable } from "@/lib/jobs/queue";
import { maskKey } from "@/lib/keyspace/mask";
import { openApiDocument } from "./openapi";
import { RateLimit } from "./rate-limit";
import { parseInput, readJson } from "./request";

const MAX_RECORDED_LENGTH = 1024;
const BASE = "/api/v1";
/** Scrapers look for it at the root. */
const ALSO_AT_ROOT = "GET /metrics";
/** Below this, compressing takes longer than sending. */
const COMPRESS_FROM_BYTES = 16 * 1024;
/** Whom a public route serves, whoever calls it. It sees no target. */
const NOBODY: Actor = { name: "anonymous", role: "viewer", targets: [] };

export interface Env {
  Bindings: HttpBindings;
  Variables: { visit: Visit };
}

function findTarget(services: Services, actor: Actor, id: string): Target {
  const target = services.targets.get(id);
  if (!target || !maySee(actor, id)) throw new Problem("not-found", "There is no such target.");
  return target;
}

/** A refused body as the audit log may keep it: any of its text may be a session's key, and of any length. */
function recordable(body: unknown): object {
  const fields = Object.entries((body ?? {}) as Record<string, unknown>);
  return Object.fromEntries(
    fields.map(([name, value]) => [
      name,
      typeof value === "string" ? maskKey(value).slice(0, MAX_RECORDED_LENGTH) : value,
    ]),
  );
}

/** The one wrapper around every handler: sign-in, role, target, input, limits, and the record of a refusal. */
export function apiRouter(services: Services, features: readonly Feature[]): Hono<Env> {
  const handlers = new Map(features.flatMap((feature) => Object.entries(feature.handlers ?? {})));
  handlers.set("GET /openapi.json", () => Response.json(openApiDocument()));
  const compression = compress({ threshold: COMPRESS_FROM_BYTES });
  const limit = new RateLimit();
  const router = new Hono<Env>();

  async function serve(route: string, endpoint: Endpoint, context: Context<Env>): Promise<unknown> {
    const request = context.req.raw;
    const { visit } = context.var;
    const actor = endpoint.role === "public" ? NOBODY : await signedIn(services, request, visit.address);
    const params = context.req.param();
    const target = params.target === undefined ? undefined : findTarget(services, actor, params.target);
    let body: unknown;
    try {
      if (endpoint.role !== "public" && !hasRole(actor.role, endpoint.role))
        throw new Problem("forbidden", `This needs the ${endpoint.role} role, and you have the ${actor.role} role.`);
      const query = parseInput(endpoint.query, context.req.query(), "query");
      body =
        endpoint.body && parseInput(endpoint.body, await readJson(context.env.incoming, endpoint.maxBodyBytes), "body");
      if (target && endpoint.writes) assertWritable(target);
      if (endpoint.perMinute) limit.spend(`${route} ${target?.id}`, endpoint.perMinute);
      // The demo's routes have no handler outside the demo.
      const handler = handlers.get(route);
      if (!handler) throw new Problem("not-found", "There is no such route.");
      return await handler({ services, actor, request, visit, target, params, query, body } as never);
    } catch (error) {
      if (endpoint.action && error instanceof Problem && (error.code === "refused" || error.code === "forbidden")) {
        // Only a target's actions keep what was asked: other bodies can hold secrets.
        const detail = { ...(target && recordable(body)), error: error.message };
        const refusal = {
          actor: actor.name,
          action: endpoint.action,
          target: target?.id,
          summary: endpoint.summary,
          detail,
        };
        await recordAudit(services.db, { ...refusal, outcome: "refused" }).catch((failure: unknown) =>
          services.log.warn(`A refusal was not recorded: ${messageOf(failure)}`),
        );
      }
      throw error;
    }
  }

  for (const [route, endpoint] of Object.entries<Endpoint>(api)) {
    const [method = "", path = ""] = route.split(" ");
    const paths = route === ALSO_AT_ROOT ? [BASE + path, path] : [BASE + path];
    if (method === "GET") router.on(method, paths, compression);
    router.on(method, paths, async (context) => {
      context.env.outgoing.setHeader("cache-control", "no-store");
      const reply = await serve(route, endpoint, context);
      if (reply instanceof Response) return reply;
      if (!endpoint.reply) return context.body(null, 204);
      const json = JSON.stringify(reply);
      const headers = { "content-type": "application/json", "content-length": String(Buffer.byteLength(json)) };
      return context.body(json, endpoint.status ?? 200, headers);
    });
  }
  return router.all("/api/*", async (context) => {
    await signedIn(services, context.req.raw, context.var.visit.address);
    throw new Problem("not-found", "There is no such route.");
  });
}

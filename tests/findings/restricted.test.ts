import { describe, test, type TestContext } from "vitest";
import type { Check } from "@/lib/api/findings";
import { startInfoServer } from "../support/fake-server";
import { HEALTHY, report, send, serve, stage, traffic, watch } from "./stage";

type App = Awaited<ReturnType<typeof watch>>;

const kindsThat = async (app: App, state: Check["state"]): Promise<string[]> =>
  (await app.get("T/findings")).checks.flatMap((check: Check) => (check.state === state ? check.kind : []));

async function lacks({ expect }: TestContext, app: App, reasons: Record<string, string>) {
  for (const [kind, reason] of Object.entries(reasons))
    await expect
      .poll(() => app.check(kind))
      .toMatchObject({ kind, state: "not-checkable", reason: expect.stringContaining(reason) });
}

describe.concurrent("a check that lacks its input says so", () => {
  test("on a server whose INFO has next to nothing, and that knows no other command", async (context) => {
    const lines = ["total_commands_processed:1", "maxmemory_policy:noeviction", "total_system_memory:0"];
    const server = await startInfoServer(() =>
      [...lines, "connected_clients:1", "maxclients:30", "rejected_connections:-1", "used_memory:N/A"].join("\n"),
    );
    context.onTestFinished(() => server.stop());
    const app = await watch(context, server.url);
    await context.expect
      .poll(() => kindsThat(app, "passing"))
      .toEqual(["unreachable", "slow-responses", "job-interrupted"]);
    await lacks(context, app, {
      flush: "commandstats",
      "memory-pressure": "maxmemory and used_memory in INFO",
      "host-memory": "total_system_memory",
      connections: "rejected_connections",
      "replica-lag": "connected_slaves",
    });
  });

  test("for a user who may only read INFO", async (context) => {
    const redis = await serve(context, [...HEALTHY, "user watcher on >pw ~* +info +select"]);
    await send(redis, 20, (p, n) => p.set(`shop:detail:${n}`, "x", "EX", 3600));
    const app = await watch(context, redis.url.replace("//", "//watcher:pw@"));
    await lacks(context, app, {
      "big-key": "SCAN",
      "evictable-queue": "SCAN",
      "blocking-command": "SLOWLOG",
      "slow-responses": "PING",
    });
    await context.expect.poll(() => kindsThat(app, "passing")).toContain("flush");
    context.expect(await app.history()).toEqual([]);
  });

  test("for a user who may scan, and read no key", async (context) => {
    const redis = await serve(context, [...HEALTHY, "user watcher on >pw ~* +info +select +ping +scan"]);
    await send(redis, 20, (p, n) => p.set(`shop:v2:detail:${n}`, "x", "EX", 3600));
    await redis.client.set("shop:version:detail", 2);
    const app = await watch(context, redis.url.replace("//", "//watcher:pw@"));
    await lacks(context, app, {
      "big-key": "MEMORY USAGE",
      "old-versions": "MEMORY USAGE",
      "expiry-cliff": "TTLs",
      "no-ttl": "TTLs",
      "version-reset": "GET",
    });
  });

  test("with an application that counts only hits and misses", async (context) => {
    const { redis, app, expect } = await stage(context);
    traffic(context, report(redis, { "shop:detail": { hit: 95, miss: 5 } }));
    await lacks(context, app, { penetration: "absent", stampede: "duplicate" });
    expect(await app.check("low-hit-rate")).toMatchObject({ state: "passing" });
  });
});

import { mkdirSync, rmSync } from "node:fs";
import { totalmem } from "node:os";
import { join } from "node:path";
import { describe, test } from "vitest";
import { startCluster, startRedis } from "../support/redis";
import { HEALTHY, itemsOf, send, serve, spin, stage, traffic, watch } from "./stage";

const KB = "x".repeat(1000);

describe.concurrent("findings that rest on INFO", () => {
  test("an idle, nearly empty server passes, whatever its fragmentation ratio", async (context) => {
    const { app, expect } = await stage(context, ["maxmemory 64mb"]);
    await app.staysQuiet(12);
    expect((await app.get("T/overview")).fragmentationRatio).toBeGreaterThan(1.5);
    const { findings, checks } = await app.get("T/findings");
    expect(findings).toEqual([]);
    expect(checks).toContainEqual({ kind: "fragmentation", name: "Fragmentation", state: "passing", reason: null });
  });

  test("no limit is a finding, and so is one near the machine's RAM", async (context) => {
    const { redis, app } = await stage(context, []);
    const { remedy } = await app.opens("no-maxmemory", { subject: redis.address, severity: "warning" });
    for (const line of remedy.snippets[0]!.code.split("\n"))
      await redis.client.call("CONFIG", line.split(" ").slice(1));
    await app.closes("no-maxmemory");
    context.expect(await app.open()).toEqual([]);
    await redis.client.config("SET", "maxmemory", Math.round(totalmem() * 0.9));
    await app.opens("host-memory", { subject: redis.address });
  });

  test("memory pressure becomes refused writes, which hide it and name what grew", async (context) => {
    const { redis, app, expect } = await stage(context, ["maxmemory 16mb", "maxmemory-policy noeviction"]);
    await app.census();
    let written = 0;
    const write = () => send(redis, 50, (p) => p.set(`shop:preview:${written++}`, KB));
    while ((await redis.stat("used_memory")) < 0.89 * 16 * 2 ** 20) await write();
    await app.opens("memory-pressure", { subject: redis.address, severity: "warning" });

    const change = traffic(context, write, 50);
    await app.opens("writes-refused", { severity: "critical" });
    expect(await app.open("memory-pressure")).toEqual([]);
    await app.census();
    await expect.poll(async () => itemsOf((await app.open("writes-refused"))[0]!)).toEqual(["shop:preview"]);
    change(async () => {});
    await app.run("T/invalidations", { namespace: "shop:preview", includeNoTtl: true });
    await app.closes("writes-refused");
  });

  test("steady growth is forecast under noeviction, but a full volatile cache with TTLs is healthy", async (context) => {
    const { redis, app, expect } = await stage(context, ["maxmemory 6mb", "maxmemory-policy volatile-lru"]);
    let written = 0;
    const write = (count: number) =>
      send(redis, count, (p) => p.set(`shop:page:${written}`, KB, "EX", 3600 + written++));
    await write(7000);
    await app.staysQuiet(3);

    await redis.client.config("SET", "maxmemory", "40mb");
    await redis.client.config("SET", "maxmemory-policy", "noeviction");
    await write(5000);
    await app.staysQuiet(3);
    traffic(context, () => write(40));
    expect((await app.opens("memory-pressure")).title).toMatch(/will refuse writes in about \d/);
  });

  test("fragmentation needs wasted bytes, and Purge memory is an audited job", async (context) => {
    const config = ["maxmemory 256mb", "maxmemory-policy allkeys-lru"];
    const { redis, app, expect } = await stage(context, config, { thresholds: { fragmentationBytes: 25 * 2 ** 20 } });
    await redis.client.eval(
      `local value = string.rep("x", 1000)
       for n = 1, 40000 do redis.call("SET", "shop:page:" .. n, value, "EX", 3600 + n) end
       for n = 1, 40000 do if n % 4 > 0 then redis.call("DEL", "shop:page:" .. n) end end`,
      0,
    );
    const { remedy } = await app.opens("fragmentation", { subject: redis.address });
    const jemalloc = (await redis.client.info("memory")).includes("mem_allocator:jemalloc");
    expect(remedy.actions).toEqual(jemalloc ? [{ do: "purge-memory", node: redis.address }] : []);
    const job = await app.run("T/purges", { node: redis.address });
    expect(job).toMatchObject(
      jemalloc
        ? { state: "done", result: { freedBytes: expect.any(Number) } }
        : { error: expect.stringContaining("allocator") },
    );
    expect((await app.get("/audit")).entries[0]).toMatchObject({ action: "purge", outcome: job.state });
    expect((await app.run("T/purges", { node: "elsewhere:1" })).error).toContain("no node elsewhere:1");
  });

  test("connections near the limit name their client", async (context) => {
    const { redis, app, expect } = await stage(context, [...HEALTHY, "maxclients 100"]);
    async function connect(total: number) {
      while ((await redis.stat("connected_clients")) < total) {
        const client = redis.client.duplicate({ connectionName: "leaky-worker" });
        context.onTestFinished(() => client.disconnect());
        await client.ping();
      }
    }
    await connect(70);
    await app.staysQuiet(2);
    await connect(94);
    await expect
      .poll(async () => (await app.open("connections")).map((it) => itemsOf(it)[0]))
      .toEqual(["leaky-worker at 127.0.0.1"]);
  });

  test("a main thread that stays busy is critical, and a short burst is not", async (context) => {
    const { redis, app } = await stage(context, HEALTHY, { thresholds: { cpuShare: 0.08, cpuSeconds: 5 } });
    await spin(redis, 10);
    await app.staysQuiet(6);
    const change = traffic(context, () => spin(redis, 10), 100);
    await app.opens("cpu-saturated", { subject: redis.address, severity: "critical" });
    change(async () => {});
  });

  test("a failed save is a finding only while it blocks writes", async (context) => {
    const { redis, app } = await stage(context, [...HEALTHY, "save 3600 1", "stop-writes-on-bgsave-error no"]);
    mkdirSync(join(redis.dir, "dump.rdb"));
    await redis.client.bgsave();
    await context.expect.poll(() => redis.client.info("persistence")).toContain("rdb_last_bgsave_status:err");
    await app.staysQuiet(3);
    await redis.client.config("SET", "stop-writes-on-bgsave-error", "yes");
    await app.opens("save-failed", { severity: "critical" });
    rmSync(join(redis.dir, "dump.rdb"), { recursive: true });
    await redis.client.save();
    await app.closes("save-failed");
  });

  test("an outage is a warning, then critical, and ends as a restart", async (context) => {
    const { redis, app, expect } = await stage(context, HEALTHY, { thresholds: { unreachableCriticalSeconds: 8 } });
    await redis.kill();
    const { id, title } = await app.opens("unreachable", { subject: redis.address });
    expect(title).toContain("refused the connection");
    await app.opens("unreachable", { id, severity: "critical" });
    await redis.restart();
    await app.opens("restarted", { subject: redis.address, severity: "info" });
    await app.closes("unreachable");
  });

  test("a stall that the slow log explains is named as that", async (context) => {
    const { redis, app, expect } = await stage(context, [...HEALTHY, "lua-time-limit 100"]);
    const operator = redis.client.duplicate();
    context.onTestFinished(() => operator.disconnect());
    await operator.ping();
    const script = redis.client.eval("while true do end", 0).catch(() => {});
    await expect.poll(() => operator.ping().catch(String)).toContain("BUSY");
    // Frozen in the middle, the script takes long and burns little.
    redis.freeze();
    const { id } = await app.opens("unreachable");
    redis.thaw();
    await operator.script("KILL");
    await script;
    await app.opens("unreachable", { id, title: expect.stringMatching(/was not down: EVAL.* held it for/) });
  });

  test("an idle replica is in step, and a frozen or cut-off one is not", async (context) => {
    const primary = await serve(context, [...HEALTHY, "repl-diskless-sync-delay 0"]);
    const replica = await serve(context, [...HEALTHY, `replicaof 127.0.0.1 ${primary.port}`]);
    await context.expect.poll(() => replica.client.info("replication")).toContain("master_link_status:up");
    const app = await watch(context, primary.url, { thresholds: { replicaLagSeconds: 3 } });
    await app.staysQuiet(6);
    replica.freeze();
    await app.opens("replica-lag", { subject: replica.address, title: context.expect.stringContaining("behind") });
    replica.thaw();
    await app.closes("replica-lag");

    const fromReplica = await watch(context, replica.url);
    await primary.kill();
    await fromReplica.opens("replica-lag", { title: context.expect.stringContaining("lost the link") });
  });

  test("under Sentinel, a failover wakes nobody, and findings and remedies follow the new primary", async (context) => {
    const { expect } = context;
    const primary = await serve(context, [...HEALTHY, "repl-diskless-sync-delay 0"]);
    const replica = await serve(context, [...HEALTHY, `replicaof 127.0.0.1 ${primary.port}`]);
    await send(primary, 50, (p, n) => p.set(`shop:v3:detail:${n}`, "x", "EX", 3600).set("shop:version:detail", 3));
    await primary.client.set("shop:page:1", KB.repeat(2000), "EX", 3600);
    await expect.poll(() => replica.client.exists("shop:page:1")).toBe(1);
    const settings = [`monitor main 127.0.0.1 ${primary.port} 1`, "down-after-milliseconds main 2000"];
    const sentinel = await startRedis(
      settings.map((line) => `sentinel ${line}`),
      { sentinel: true },
    );
    context.onTestFinished(() => sentinel.stop());
    const app = await watch(context, `redis+sentinel://${sentinel.address}/main`, {
      thresholds: { unreachableCriticalSeconds: 20 },
    });
    const big = await app.opens("big-key");
    await expect.poll(() => app.check("replica-lag")).toMatchObject({ state: "passing" });

    await primary.kill();
    const killedAt = Date.now();
    await app.opens("restarted", { subject: replica.address, title: expect.stringContaining("became a primary") });
    await app.opens("unreachable", { subject: primary.address });
    await expect.poll(async () => (await app.open("unreachable"))[0]?.remedy.advice).toContain("not a primary now");
    await app.closes("replica-lag");
    await app.judged((killedAt + 27_000 - Date.now()) / 1000);
    expect((await app.open()).map(({ kind }) => kind).sort()).toEqual(["big-key", "restarted", "unreachable"]);
    await app.run("T/invalidations", { key: big.subject, db: 0 });
    await app.closes("big-key");
    expect((await app.history()).filter(({ severity }) => severity === "critical")).toEqual([]);
  });

  test("a cluster: even load passes, and a heavy tag, cross-slot errors and a lost shard are named", async (context) => {
    const { expect } = context;
    const cluster = await startCluster({ config: HEALTHY });
    context.onTestFinished(() => cluster.stop());
    const app = await watch(context, cluster.url);
    const write = (key: (n: number) => string) =>
      Promise.all(Array.from({ length: 300 }, (_, n) => cluster.client.set(key(n), KB.repeat(50), "EX", 3600 + n)));
    await write((n) => `shop:page:${n}`);
    await app.staysQuiet(5);

    await write((n) => `shop:{sale}:item:${n}`);
    await app.census();
    await cluster.primaries[0]!.client.mget("a", "b").catch(() => {});
    await app.opens("cross-slot", { subject: cluster.primaries[0]!.address });
    expect(itemsOf(await app.opens("shard-skew"))).toEqual(["{sale}"]);
    await cluster.primaries[2]!.kill();
    const { title } = await app.opens("cluster-down", { severity: "critical", subject: cluster.primaries[2]!.address });
    expect(title).toContain("5,462 of the cluster's");
  });
});

// Apart from the others, since a PING is not judged while this process is busy.
test("slow replies name the command that takes the time", async (context) => {
  const { redis, app, expect } = await stage(context, HEALTHY, {
    thresholds: { slowResponseMs: 100, slowResponseFactor: 4 },
  });
  await app.judged(11);
  await spin(redis, 30);
  await app.staysQuiet(2);
  // A pause delays every client as a slow command does, and leaves the machine's cores to the other tests.
  traffic(context, () => Promise.all([spin(redis, 1), redis.client.client("PAUSE", 400)]), 0);
  await app.opens("slow-responses", { subject: redis.address, severity: "warning" });
  await expect.poll(async () => itemsOf((await app.open("slow-responses"))[0]!)).toContain("EVAL");
});

import { spawn } from "node:child_process";
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Redis, type RedisOptions } from "ioredis";

/** The server under test. `npm run test:matrix` points this at each supported version in turn. */
export const REDIS_SERVER = process.env.TEST_REDIS_SERVER ?? "redis-server";

let portsGiven = randomInt(1000);

/**
 * A port below the range that the system hands to outgoing connections, so that none takes it before its server starts
 * or while that restarts. The port 10,000 above, which a cluster node also needs, is as safe. Each of vitest's workers
 * counts through a share of its own, so that no two servers are given one port.
 */
export async function freePort(): Promise<number> {
  const port = 12_000 + (Number(process.env.VITEST_POOL_ID ?? 0) % 10) * 1000 + (portsGiven++ % 1000);
  const server = createServer().listen(port, "127.0.0.1");
  const free = await once(server, "listening").then(
    () => true,
    () => false,
  );
  await new Promise((resolve) => server.close(resolve));
  return free ? port : freePort();
}

export const tempDir = (): string => mkdtempSync(join(tmpdir(), "cachescope-test-"));

export type TestRedis = Awaited<ReturnType<typeof startRedis>>;

/** Starts a real server on a free loopback port. `config` holds redis.conf lines; `{port}` stands for its port. */
export async function startRedis(config: string[] = [], options: { client?: RedisOptions; sentinel?: boolean } = {}) {
  const dir = tempDir();
  const port = await freePort();
  const file = join(dir, "redis.conf");
  const lines = [`port ${port}`, "bind 127.0.0.1", `dir ${dir}`, ...(options.sentinel ? [] : ['save ""']), ...config];
  writeFileSync(file, lines.join("\n").replaceAll("{port}", String(port)) + "\n");

  async function launch() {
    const started = spawn(REDIS_SERVER, [file, ...(options.sentinel ? ["--sentinel"] : [])]);
    let log = "";
    await new Promise<void>((resolve, reject) => {
      started.once("error", reject).once("exit", () => reject(new Error(`The server did not start:\n${log}`)));
      started.stdout.on("data", (chunk: Buffer) => {
        log = (log + chunk.toString()).slice(-4000);
        if (/ready to accept|now ready|Sentinel ID/i.test(log)) resolve();
      });
    });
    return started;
  }

  let child = await launch();
  const killOnExit = () => child.kill("SIGKILL");
  process.setMaxListeners(0).once("exit", killOnExit);
  const client = new Redis({
    port,
    host: "127.0.0.1",
    protocol: 2,
    retryStrategy: () => 50,
    maxRetriesPerRequest: null,
    ...options.client,
  });
  client.on("error", () => {});
  await client.ping();

  async function kill() {
    if (child.exitCode !== null || child.signalCode !== null) return;
    child.kill("SIGKILL");
    await once(child, "exit");
  }

  return {
    port,
    dir,
    address: `127.0.0.1:${port}`,
    url: `redis://127.0.0.1:${port}`,
    /** An ordinary client, standing in for the application. */
    client,
    kill,
    pid: () => child.pid ?? 0,
    freeze: () => child.kill("SIGSTOP"),
    thaw: () => child.kill("SIGCONT"),
    async restart() {
      await kill();
      child = await launch();
      await client.ping();
    },
    /** A number from INFO, as any other monitor would see it. */
    async stat(name: string) {
      return Number(new RegExp(`^${name}:(.*)$`, "m").exec(await client.info())?.[1]);
    },
    async has(command: string) {
      const [found] = (await client.call("COMMAND", "INFO", command)) as unknown[];
      return found !== null;
    },
    async stop() {
      client.disconnect();
      await kill();
      process.off("exit", killOnExit);
      rmSync(dir, { recursive: true, force: true });
    },
  };
}

async function until(check: () => Promise<boolean>) {
  while (!(await check())) await sleep(50);
}

export type TestCluster = Awaited<ReturnType<typeof startCluster>>;

/** Starts a real cluster. With `replicas`, `replicas[i]` follows `primaries[i]`. */
export async function startCluster({ shards = 3, replicas = false, config = [] as string[] } = {}) {
  const start = () =>
    startRedis(["cluster-enabled yes", "cluster-node-timeout 2000", "repl-diskless-sync-delay 0", ...config]);
  const nodes = await Promise.all(Array.from({ length: shards * (replicas ? 2 : 1) }, start));
  const primaries = nodes.slice(0, shards);
  for (const [index, { client }] of primaries.entries()) {
    const [first, next] = [index, index + 1].map((shard) => Math.floor((16384 * shard) / shards)) as [number, number];
    await client.call("CLUSTER", "ADDSLOTS", ...Array.from({ length: next - first }, (_, slot) => first + slot));
    await client.call("CLUSTER", "SET-CONFIG-EPOCH", index + 1);
  }
  for (const [index, { client }] of nodes.entries())
    for (const other of nodes.slice(index + 1)) await client.call("CLUSTER", "MEET", "127.0.0.1", other.port);
  for (const { client } of nodes)
    await until(async () => {
      const known = String(await client.call("CLUSTER", "NODES"));
      const settled = known.trim().split("\n").length === nodes.length && !known.includes("handshake");
      return settled && String(await client.call("CLUSTER", "INFO")).includes("cluster_state:ok");
    });
  for (const [index, primary] of (replicas ? primaries : []).entries()) {
    const { client } = nodes[shards + index] as TestRedis;
    await client.call("CLUSTER", "REPLICATE", String(await primary.client.call("CLUSTER", "MYID")));
    await until(async () => (await client.info("replication")).includes("master_link_status:up"));
  }
  for (const { client } of replicas ? nodes : [])
    await until(async () => String(await client.call("CLUSTER", "NODES")).split("slave").length === shards + 1);

  const seed = nodes[0] as TestRedis;
  const client = new Redis.Cluster([{ host: "127.0.0.1", port: seed.port }], { redisOptions: { protocol: 2 } });
  client.on("error", () => {});
  return {
    url: seed.url,
    client,
    nodes,
    primaries,
    replicas: nodes.slice(shards),
    async stop() {
      client.disconnect();
      await Promise.all(nodes.map((node) => node.stop()));
    },
  };
}

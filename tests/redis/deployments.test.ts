import { describe, test } from "vitest";
import { startCachescope } from "../support/cachescope";
import { startProxy } from "../support/fake-server";
import { freePort, startCluster, startRedis } from "../support/redis";

const roles = (overview: { nodes: { address: string; role: string }[] }) =>
  Object.fromEntries(overview.nodes.map(({ address, role }) => [address, role]));
const kinds = ({ events }: { events: { kind: string }[] }) => events.map(({ kind }) => kind);

describe.concurrent("deployments", () => {
  test("a cluster is found from one replica, totals count each key once, and a failover is followed", async ({
    expect,
    onTestFinished,
  }) => {
    const cluster = await startCluster({ replicas: true });
    await Promise.all(Array.from({ length: 300 }, (_, n) => cluster.client.set(`shop:detail:${n}`, "x")));
    const app = await startCachescope(cluster.replicas[1]!.url);
    onTestFinished(() => app.stop().finally(cluster.stop));
    await app.watching();
    await Promise.all(Array.from({ length: 400 }, (_, n) => cluster.client.get(`shop:detail:${n}`)));
    await expect
      .poll(() => app.get("T/overview"))
      .toMatchObject({ status: "up", mode: "cluster", keys: 300, hitRate: 0.75 });
    const { nodes } = await app.get("T/nodes");
    expect(nodes.map(({ role }: { role: string }) => role)).toEqual([
      "primary",
      "replica",
      "primary",
      "replica",
      "primary",
      "replica",
    ]);
    expect(nodes[0]).toMatchObject({ slots: 5461, keys: await cluster.primaries[0]!.client.dbsize() });

    await cluster.primaries[0]!.kill();
    await expect.poll(async () => roles(await app.get("T/overview"))[cluster.replicas[0]!.address]).toBe("primary");
    await expect
      .poll(() => app.get("T/overview"))
      .toMatchObject({ status: "degraded", keys: 300, reason: expect.stringContaining(cluster.primaries[0]!.address) });
    await expect.poll(async () => kinds(await app.get("T/events"))).toContain("failover");
  });

  test("a replica adds its reads to the commands, but not the writes that it repeats", async ({
    expect,
    onTestFinished,
  }) => {
    const primary = await startRedis(["repl-diskless-sync-delay 0"]);
    const replica = await startRedis([`replicaof 127.0.0.1 ${primary.port}`]);
    await primary.client.set("k", "v");
    await expect.poll(() => replica.client.get("k")).toBe("v");
    const app = await startCachescope(primary.url);
    onTestFinished(() => app.stop().finally(() => Promise.all([primary.stop(), replica.stop()])));
    await expect.poll(async () => (await app.get("T/nodes")).nodes[1]?.opsPerSec).toBeTypeOf("number");

    await Promise.all(Array.from({ length: 3000 }, () => primary.client.incr("n")));
    await primary.client.wait(1, 0);
    await Promise.all(Array.from({ length: 1000 }, () => replica.client.get("k")));
    await app.nextPolls();
    const { opsPerSec, readsPerSec } = await app.get("T/overview");
    expect(opsPerSec / readsPerSec).toBeCloseTo(4, 0);
  });

  test("a cluster that announces an address out of reach names it, and an address map fixes it", async ({
    expect,
    onTestFinished,
  }) => {
    const announced = `127.0.0.1:${await freePort()}`;
    const node = await startRedis([
      "cluster-enabled yes",
      "cluster-announce-ip 127.0.0.1",
      `cluster-announce-port ${announced.split(":")[1]}`,
    ]);
    await node.client.call("CLUSTER", "ADDSLOTS", ...Array(16384).keys());
    const app = await startCachescope({
      targets: [
        { id: "bare", url: node.url },
        { id: "mapped", url: node.url, addressMap: { [announced]: node.address } },
      ],
    });
    onTestFinished(() => app.stop().finally(node.stop));
    await expect
      .poll(async () => (await app.get("/targets")).targets)
      .toMatchObject([{ status: "down", reason: expect.stringMatching(`${announced}.*addressMap`) }, { status: "up" }]);
  });

  test("Sentinel is followed through a failover, and an error names the hop whose password is wrong", async ({
    expect,
    onTestFinished,
  }) => {
    const data = ["requirepass data-pw", "masterauth data-pw", "repl-diskless-sync-delay 0"];
    const primary = await startRedis(data, { client: { password: "data-pw" } });
    const replica = await startRedis([...data, `replicaof 127.0.0.1 ${primary.port}`], {
      client: { password: "data-pw" },
    });
    await primary.client.set("k", "v");
    await expect.poll(() => replica.client.get("k")).toBe("v");
    const sentinel = await startRedis(
      [
        "requirepass sentinel-pw",
        `sentinel monitor main 127.0.0.1 ${primary.port} 1`,
        "sentinel auth-pass main data-pw",
        "sentinel down-after-milliseconds main 2000",
        "sentinel failover-timeout main 3000",
      ],
      { sentinel: true, client: { password: "sentinel-pw" } },
    );
    const deadSentinel = `127.0.0.1:${await freePort()}`;
    const target = (id: string, password: string, sentinelPassword: string) => ({
      id,
      url: `redis+sentinel://:${password}@${id === "right" ? `${deadSentinel},` : ""}${sentinel.address}/main`,
      sentinel: { password: sentinelPassword },
    });
    const app = await startCachescope({
      targets: [
        target("right", "data-pw", "sentinel-pw"),
        target("first-hop", "data-pw", "wrong"),
        target("second-hop", "wrong", "sentinel-pw"),
        { url: sentinel.url, password: "sentinel-pw" },
      ],
    });
    onTestFinished(() =>
      app.stop().finally(() => Promise.all([primary, replica, sentinel].map((server) => server.stop()))),
    );

    await expect
      .poll(async () => (await app.get("/targets")).targets)
      .toMatchObject([
        { status: "up", mode: "sentinel", nodeCount: 2 },
        { status: "down", reason: expect.stringMatching(`^Sentinel ${sentinel.address} rejected`) },
        { status: "down", reason: expect.stringMatching(`^${primary.address} rejected`) },
        { reason: expect.stringContaining("is a Sentinel; use redis+sentinel://") },
      ]);
    await primary.kill();
    await expect.poll(async () => roles(await app.get("T/overview"))[replica.address]).toBe("primary");
    await expect.poll(async () => (await app.get("T/overview")).keys).toBe(1);
  });

  test("a primary's replica is found, its reads count, its keys do not, and it has no lag", async ({
    expect,
    onTestFinished,
  }) => {
    const primary = await startRedis(["repl-diskless-sync-delay 0"]);
    const replica = await startRedis([`replicaof 127.0.0.1 ${primary.port}`]);
    await primary.client.set("k", "v");
    await expect.poll(() => replica.client.get("k")).toBe("v");
    const app = await startCachescope(primary.url);
    onTestFinished(() => app.stop().finally(() => Promise.all([primary.stop(), replica.stop()])));
    await app.watching();
    await Promise.all([replica.client.get("k"), primary.client.get("absent")]);
    await expect.poll(() => app.get("T/overview")).toMatchObject({ keys: 1, hitRate: 0.5, replicationLagMs: 0 });
    expect(roles(await app.get("T/overview"))).toEqual({ [primary.address]: "primary", [replica.address]: "replica" });

    await replica.client.replicaof("NO", "ONE");
    await expect.poll(async () => (await app.get("T/overview")).nodes.length).toBe(1);
  });

  test("one address in front of two servers gives no difference between their counters", async ({
    expect,
    onTestFinished,
  }) => {
    const [quiet, busy] = await Promise.all([startRedis(), startRedis()]);
    await busy.client.mget(Array.from({ length: 5000 }, (_, n) => `absent:${n}`));
    let behind = quiet;
    const proxy = await startProxy(() => behind.port);
    const app = await startCachescope(proxy.url);
    onTestFinished(() => app.stop().finally(() => Promise.all([proxy.stop(), quiet.stop(), busy.stop()])));
    await app.watching();
    await app.nextPolls();
    behind = busy;
    proxy.dropConnections();
    await expect.poll(async () => kinds(await app.get("T/events"))).toHaveLength(1);
    await app.nextPolls();
    expect(await app.get("T/overview")).toMatchObject({ status: "up", missesPerSec: 0 });
  });
});

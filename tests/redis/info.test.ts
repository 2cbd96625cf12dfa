import * as fc from "fast-check";
import { expect, test } from "vitest";
import { Info } from "@/lib/redis/info";
import { clusterMembers } from "@/lib/redis/member";
import { startCachescope } from "../support/cachescope";
import { startInfoServer } from "../support/fake-server";

test("a line is split at its first colon, and a database is read by its fields' names", () => {
  const info = new Info(
    "listener0:name=tcp,bind=127.0.0.1,bind=::1,port=6379\r\n# Keyspace\r\ndb3:subexpiry=1,expires=2,keys=7\r\ndb4:keys=0,expires=0\r\n",
  );
  expect(info.text("listener0")).toBe("name=tcp,bind=127.0.0.1,bind=::1,port=6379");
  expect(info.databases).toEqual([{ db: 3, keys: 7, expires: 2 }]);
});

test("what a server leaves out or does not measure is unknown", () => {
  const info = new Info("used_memory:-1\r\nmaxmemory:N/A\r\nkeyspace_hits:\r\nserver_mode:cluster\r\n");
  expect(["used_memory", "maxmemory", "keyspace_hits", "absent"].map((name) => info.number(name))).toEqual([
    null,
    null,
    null,
    null,
  ]);
  expect([info.databases, info.mode]).toEqual([null, "cluster"]);
});

test("a number is found among any other lines", async () => {
  await fc.assert(
    fc.property(fc.array(fc.string()), fc.maxSafeNat(), (noise, value) => {
      const info = new Info([...noise, `keyspace_hits:${value}`, ...noise].join("\r\n"));
      expect(info.number("keyspace_hits")).toBe(value);
      expect(info.databases).toBeNull();
    }),
  );
});

test("CLUSTER NODES gives roles, shards and slots, less what is in transit", () => {
  const text = [
    "aaaaaaaa1 :7000@17000 myself,master - 0 0 1 connected 0-5 9 [6->-bbbbbbbb2]",
    "bbbbbbbb2 ::1:7001@17001,two.example,shard-id=x slave aaaaaaaa1 0 0 1 connected",
    "cccccccc3 127.0.0.3:7002@17002 master,fail - 0 0 1 disconnected",
    "dddddddd4 :0@0 master,noaddr - 0 0 0 disconnected",
  ].join("\n");
  const slots = [
    [0, 5],
    [9, 9],
  ];
  expect(clusterMembers(text, "seed", false)).toEqual([
    { socket: { host: "seed", port: 7000 }, role: "primary", shard: "aaaaaaaa", slots },
    { socket: { host: "::1", port: 7001 }, role: "replica", shard: "aaaaaaaa", slots },
    { socket: { host: "127.0.0.3", port: 7002 }, role: "replica", shard: "cccccccc", slots: [] },
  ]);
  expect(clusterMembers(text, "seed", true)[1]?.socket).toEqual({ host: "two.example", port: 7001 });
});

const counters = "total_commands_processed:50\nkeyspace_hits:5\nkeyspace_misses:5\n";
test.concurrent.for([
  [
    "no run id, -1 for unsupported and repeated names",
    `dragonfly_version:df-v2\nredis_version:7.4.0\nused_memory:900\nused_memory:900\nmaxmemory:-1\n${counters}# Keyspace\ndb0:keys=3,expires=0,avg_ttl=-1\n`,
    { usedMemoryBytes: 900, maxMemoryBytes: null, keys: 3, readsPerSec: 0, nodes: [{ product: "Dragonfly df-v2" }] },
  ],
  [
    "no memory, hits or keyspace",
    "garnet_version:2\nrun_id:a\ntotal_commands_processed:0\nmem_fragmentation_ratio:N/A\n",
    { usedMemoryBytes: null, keys: null, hitRate: null, readsPerSec: null, fragmentationRatio: null },
  ],
  [
    "other lines inside its keyspace",
    `${counters}# Keyspace\n# Last scan time: never\ndb0:keys=2,expires=0,avg_ttl=0,expired=0\nsequence:41\n`,
    { keys: 2, usedMemoryBytes: null },
  ],
  [
    "an empty keyspace, no limit, and the time of day as its uptime",
    `run_id:b\nuptime_in_seconds:1700000000\nused_memory:10\n${counters}# Keyspace\n`,
    { keys: 0, maxMemoryBytes: null, secondsUntilFull: null, nodes: [{ startedAt: null, role: "primary" }] },
  ],
] as const)("a server with %s has a sensible overview", async ([, info, expected], { expect, onTestFinished }) => {
  const server = await startInfoServer(() => info);
  const app = await startCachescope(server.url);
  onTestFinished(() => app.stop().finally(server.stop));
  await app.watching();
  expect(await app.get("T/overview")).toMatchObject({ status: "up", opsPerSec: 0, ...expected });
  expect(
    (await app.get("T/findings")).findings.filter(({ severity }: { severity: string }) => severity !== "info"),
  ).toEqual([]);
});

test.concurrent.for(["ERR Unsupported section", "ERR Invalid section"])(
  "a server that answers a section of INFO with %s is still polled, and is not asked for it each time",
  async (error, { expect, onTestFinished }) => {
    const asked = { whole: 0, section: 0 };
    const server = await startInfoServer(
      () => (asked.whole++, "run_id:a\ntotal_commands_processed:1\n"),
      () => (asked.section++, error),
    );
    const app = await startCachescope(server.url);
    onTestFinished(() => app.stop().finally(server.stop));
    await expect.poll(() => asked.whole).toBeGreaterThan(7);
    expect(await app.get("T/overview")).toMatchObject({ status: "up" });
    expect(asked.section).toBeLessThan(asked.whole / 2);
  },
);

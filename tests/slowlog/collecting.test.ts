import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Redis } from "ioredis";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import type { ClientGroup, SlowEntry, SlowNote } from "@/lib/api/slowlog";
import { startCachescope, type TestCachescope } from "../support/cachescope";
import { startCluster, startRedis, tempDir, type TestRedis } from "../support/redis";

const LOG_ALL = ["slowlog-log-slower-than 0", "slowlog-max-len 20000"];

async function watched(config: string[], register: typeof onTestFinished = onTestFinished) {
  const redis = await startRedis(config);
  const app = await startCachescope(redis.url);
  register(async () => {
    await app.stop();
    await redis.stop();
  });
  await app.watching();
  return { redis, app };
}

const entries = async (app: TestCachescope, query = ""): Promise<SlowEntry[]> =>
  (await app.get(`T/slowlog?limit=50000&${query}`)).entries;
const keys = async (app: TestCachescope, command: string) =>
  (await entries(app, `command=${command}`)).map(({ key }) => key);
const notes = async (app: TestCachescope): Promise<SlowNote[]> => (await app.get("T/slowlog/summary")).notes;

describe("on a server that logs every command", () => {
  let redis: TestRedis;
  let app: TestCachescope;
  beforeAll(async () => {
    redis = await startRedis(LOG_ALL, { client: { connectionName: "web" } });
    app = await startCachescope(redis.url);
    await app.watching();
    await redis.client.echo("for the history of commands");
  });
  afterAll(async () => {
    await app.stop();
    await redis.stop();
  });

  it("stores no value, password or session id", async () => {
    await redis.client.set("token", "hunter2-value");
    await redis.client.call("ACL", "SETUSER", "u", ">hunter2-password");
    await redis.client.eval("return 'hunter2-script'", 0, "hunter2-argument");
    await redis.client.set("session:hunter2abcdef0123456789", "1");
    await expect.poll(() => keys(app, "set")).toEqual([expect.stringMatching(/^session:••••/), "token"]);
    const files = readdirSync(app.dataDir).map((file) => readFileSync(join(app.dataDir, file), "latin1"));
    expect(files.join()).toContain("session:");
    expect(files.join() + app.logs.join()).not.toContain("hunter2");
  });

  it("shows binary, empty and very long keys as text, newest first, with their client", async () => {
    for (const key of [Buffer.from("a\x9b\0", "latin1"), "热词:书", "", "k".repeat(65_536)])
      await redis.client.strlen(key);
    await expect.poll(() => keys(app, "strlen")).toEqual([`${"k".repeat(128)}…`, "", "热词:书", "a\\x9b\\x00"]);
    const [newest] = await entries(app, "command=strlen");
    expect(newest).toMatchObject({ command: "STRLEN", clientName: "web", node: redis.address, own: false });
    expect(Math.abs(newest!.at - Date.now())).toBeLessThan(60_000);
  });

  it("leaves out its own commands unless they are asked for", async () => {
    expect(await entries(app, "command=slowlog")).toEqual([]);
    expect((await entries(app, "command=slowlog&own=true"))[0]).toMatchObject({ subcommand: "GET", own: true });
  });

  it("takes 10,000 entries at once, and groups them by command and pattern with their p99", async () => {
    const burst = redis.client.pipeline();
    for (let id = 0; id < 10_000; id++) burst.hget(id % 4 ? `book:${id}` : `user:${id}:cart`, "field");
    await burst.exec();
    await expect.poll(async () => (await app.get("T/slowlog/summary?command=hget")).count).toBe(10_000);
    const summary = await app.get("T/slowlog/summary?command=hget");
    const books = (await entries(app, "pattern=book:*")).map((entry) => entry.durationUs!).sort((a, b) => a - b);
    expect(summary.groups).toHaveLength(2);
    expect(summary.groups).toContainEqual(
      expect.objectContaining({
        pattern: "book:*",
        count: 7500,
        total: books.reduce((sum, us) => sum + us),
        p99: books[7424],
        max: books[7499],
      }),
    );
    expect(summary.clients).toMatchObject([{ name: "web", host: "127.0.0.1", count: 10_000 }]);
    expect(summary.notes).toEqual([]);
  });

  it("reads Valkey's logs of large requests and replies", async ({ skip }) => {
    skip(!(await redis.has("commandlog")));
    await redis.client.append("video:1", "x".repeat(1_200_000));
    await redis.client.get("video:1");
    const large = { key: "video:1", durationUs: null, bytes: expect.closeTo(1_200_000, -3) };
    await expect.poll(() => entries(app, "log=large-reply")).toMatchObject([{ command: "GET", ...large }]);
    expect(await entries(app, "log=large-request")).toMatchObject([{ command: "APPEND", ...large }]);
    expect((await app.get("T/slowlog/summary")).logs).toHaveLength(3);
  });

  it("keeps time by command, and connections by name", async () => {
    const workers = Array.from({ length: 12 }, () => new Redis(redis.url, { connectionName: "worker", protocol: 2 }));
    onTestFinished(() => workers.forEach((worker) => worker.disconnect()));
    // A list may catch connections before they have given their names, and the range keeps that peak.
    await expect
      .poll(async () => (await app.get("T/clients")).clients.filter(({ name }: ClientGroup) => name !== ""))
      .toMatchObject([
        { name: "worker", host: "127.0.0.1", connections: 12 },
        { name: "web", connections: 1 },
      ]);
    const commands = async () => (await app.get("T/commands")).commands;
    await expect.poll(commands).toContainEqual(expect.objectContaining({ command: "HGET", calls: 10_000 }));
    expect(JSON.stringify(await commands())).not.toContain("SLOWLOG");
  });
});

describe.concurrent("with a server of its own", () => {
  it("neither loses nor repeats an entry across its own restart, the server's and a reset", async ({
    expect,
    onTestFinished,
  }) => {
    const redis = await startRedis(LOG_ALL);
    const settings = { targets: [{ url: redis.url }], dataDir: tempDir() };
    const sent: string[] = [];
    async function send(...names: string[]) {
      for (const name of names) await redis.client.incr(name).then(() => sent.unshift(name));
    }
    await send("before");
    let app = await startCachescope(settings);
    onTestFinished(async () => {
      await app.stop();
      await redis.stop();
      rmSync(settings.dataDir, { recursive: true });
    });
    const caughtUp = () => expect.poll(() => keys(app, "incr")).toEqual(sent);
    await caughtUp();

    await app.stop();
    await send("meanwhile");
    app = await startCachescope(settings);
    await caughtUp();

    await redis.restart();
    await send(...Array.from({ length: 60 }, (_, index) => `again:${index}`));
    await caughtUp();

    await redis.client.slowlog("RESET");
    await send("after");
    await caughtUp();
  });

  it("says when the log's length or threshold hides entries", async ({ expect, onTestFinished }) => {
    const { redis, app } = await watched(["slowlog-log-slower-than 0", "slowlog-max-len 16"], onTestFinished);
    await redis.client.eval("for i = 1, 500 do redis.call('get', 'k') end", 0);
    await expect
      .poll(() => notes(app))
      .toMatchObject([{ kind: "missed", text: expect.stringMatching(/^4\d\d entries/) }]);
    await redis.client.config("SET", "slowlog-log-slower-than", "500000");
    await expect
      .poll(() => notes(app))
      .toContainEqual({
        kind: "threshold",
        text: expect.stringContaining("500 ms"),
        setting: "slowlog-log-slower-than 10000",
      });
  });

  it("says that the log is off", async ({ expect, onTestFinished }) => {
    const { app } = await watched(["slowlog-log-slower-than -1"], onTestFinished);
    await expect.poll(() => notes(app)).toMatchObject([{ kind: "off" }]);
  });

  it("says why a refused command's panel is empty, and does not send it again", async ({ expect, onTestFinished }) => {
    const { redis, app } = await watched(['rename-command SLOWLOG ""', 'rename-command CLIENT ""'], onTestFinished);
    await expect.poll(() => notes(app)).toMatchObject([{ kind: "refused", text: expect.stringContaining("SLOWLOG") }]);
    await expect.poll(async () => (await app.get("T/clients")).problem).toContain("CLIENT LIST");
    await app.nextPolls();
    const errors = await redis.stat("total_error_replies");
    await app.nextPolls();
    expect(await redis.stat("total_error_replies")).toBe(errors);
  });

  it("reads the log of a server that refuses CONFIG", async ({ expect, onTestFinished }) => {
    const { redis, app } = await watched([...LOG_ALL, 'rename-command CONFIG ""'], onTestFinished);
    await redis.client.incr("visits");
    await expect.poll(() => keys(app, "incr")).toEqual(["visits"]);
    expect(await app.get("T/slowlog/summary")).toMatchObject({ threshold: null, notes: [] });
  });

  it("reads every node of a cluster", async ({ expect, onTestFinished }) => {
    const cluster = await startCluster({ config: LOG_ALL });
    const app = await startCachescope(cluster.url);
    onTestFinished(async () => {
      await app.stop();
      await cluster.stop();
    });
    for (let id = 0; id < 30; id++) await cluster.client.incr(`n:${id}`);
    await expect.poll(() => keys(app, "incr")).toHaveLength(30);
    expect(new Set((await entries(app, "command=incr")).map(({ node }) => node)).size).toBe(3);
  });
});

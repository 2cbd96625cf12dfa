import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { sql } from "kysely";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { openStore } from "@/lib/store/store";
import { runBin, serveBin } from "../support/bin";
import { startRedis, tempDir, type TestRedis } from "../support/redis";

let redis: TestRedis;
beforeAll(async () => void (redis = await startRedis()));
afterAll(() => redis.stop());

async function serve(dataDir: string) {
  const app = await serveBin([redis.url, "--data-dir", dataDir]);
  onTestFinished(async () => void (await app.stop("SIGKILL")));
  return app;
}

test("an older Node is refused by name", async () => {
  const pretend = join(tempDir(), "older.cjs");
  writeFileSync(pretend, 'Object.defineProperty(process.versions, "node", { value: "22.1.0" });');
  expect(await runBin(["scan", redis.url], { NODE_OPTIONS: `--require "${pretend}"` })).toMatchObject({
    code: 1,
    stderr: "Cachescope needs Node 26 or later, and this is 22.1.0.\n",
  });
});

test("each mistake at start gets one sentence, and SIGTERM stops a server whose Redis is frozen", async () => {
  const dataDir = tempDir();
  const app = await serve(dataDir);
  const file = join(tempDir(), "file");
  writeFileSync(file, "");
  const cases: [string[], RegExp][] = [
    [["http://:hunter2@cache", "--data-dir", tempDir()], /must start with redis:/],
    [[redis.url, "--data-dir", tempDir(), "--port", new URL(app.url).port], /Port \d+ is already in use/],
    [[redis.url, "--data-dir", join(file, "below")], /is not writable/],
    [[redis.url, "--data-dir", dataDir, "--port", "0"], /Another Cachescope is already using/],
    [[redis.url, redis.url, "--data-dir", tempDir(), "--port", "0"], /given twice/],
  ];
  for (const [args, expected] of cases) {
    const { code, stderr } = await runBin([...args, "--no-open"]);
    expect([code, stderr.trim().split("\n")]).toEqual([1, [expect.stringMatching(expected)]]);
    expect(stderr).not.toContain("hunter2");
  }

  await app.watching();
  redis.freeze();
  onTestFinished(() => void redis.thaw());
  expect(await app.stop("SIGTERM")).toMatchObject({ code: 0, stderr: "" });
});

test("killed in the middle of writes, it keeps every one that it had confirmed", async () => {
  const dataDir = tempDir();
  const app = await serve(dataDir);
  const confirmed: string[] = [];
  const writers = Array.from({ length: 4 }, async (_, writer) => {
    for (let n = 0; confirmed.length < 60; n++) {
      await app.post("T/deploys", { label: `${writer}.${n}` });
      if (confirmed.push(`${writer}.${n}`) === 50) app.child.kill("SIGKILL");
    }
  });
  await Promise.allSettled([...writers, app.exited]);

  const store = await openStore({ dataDir });
  onTestFinished(() => store.close());
  expect((await sql`pragma integrity_check`.execute(store.db)).rows).toEqual([{ integrity_check: "ok" }]);
  const labels = (await store.db.selectFrom("events").select("label").execute()).map(({ label }) => label);
  expect(confirmed.length).toBeGreaterThanOrEqual(50);
  expect(labels).toEqual(expect.arrayContaining(confirmed));
});

test.runIf(process.platform === "linux")(
  "on a full disk live figures go on, an action is refused, and history is whole afterwards",
  async () => {
    const dataDir = tempDir();
    const app = await serve(dataDir);
    await redis.client.set("shop:detail:1", "x", "EX", 600);
    await app.watching();
    const limitFileSize = (bytes: string) =>
      execFileSync("prlimit", ["--pid", String(app.child.pid), `--fsize=${bytes}:`]);

    limitFileSize("0");
    await expect.poll(async () => (await app.get("T/overview")).storeProblem).not.toBeNull();
    await redis.client.mget("shop:detail:1", "absent");
    await expect.poll(async () => (await app.get("T/overview")).hitRate).toBe(0.5);
    const refusal = await app.request("POST", "T/invalidations", { pattern: "shop:detail:*" });
    expect([refusal.status, refusal.body.error.message]).toEqual([503, expect.stringContaining("cannot be recorded")]);

    limitFileSize("unlimited");
    await expect.poll(async () => (await app.get("T/overview")).storeProblem).toBeNull();
    await app.stop();
    expect((await (await serve(dataDir)).get("T/overview")).hitRate).toBe(0.5);
    expect(await redis.client.exists("shop:detail:1")).toBe(1);
  },
);

import { execFile, spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { describe, test } from "vitest";
import { startCachescope } from "../support/cachescope";
import { startRedis } from "../support/redis";

const PYTHON = process.env.TEST_PYTHON ?? "/usr/bin/python3";
const env = { ...process.env, PYTHONPATH: "clients/python", PYTHONDONTWRITEBYTECODE: "1" };

describe.concurrent("the Python client", () => {
  test("passes its own tests", async ({ expect, onTestFinished }) => {
    const redis = await startRedis();
    onTestFinished(() => redis.stop());
    const args = ["-m", "unittest", "discover", "-s", "clients/python/tests"];
    const { stderr } = await promisify(execFile)(PYTHON, args, { env: { ...env, REDIS_URL: redis.url } });
    expect(stderr).toMatch(/Ran [1-9]\d* tests[^]*\nOK/);
  });

  test("gives a Django site hit rates, Bump, hot keys and named incidents from one setting", async ({
    expect,
    onTestFinished,
  }) => {
    const redis = await startRedis();
    const app = await startCachescope(redis.url);
    const site = spawn(PYTHON, ["tests/clients/django_site.py", redis.url], {
      env,
      stdio: ["pipe", "pipe", "inherit"],
    });
    onTestFinished(async () => void (site.kill(), await app.stop(), await redis.stop()));
    const replies = createInterface(site.stdout)[Symbol.asyncIterator]();
    const request = async (code: string) => (site.stdin.write(`${code}\n`), JSON.parse((await replies.next()).value));
    await app.watching();
    await app.nextPolls();

    await request('[cache.get_or_set(f"detail:{n % 20}", "old") for n in range(100)]');
    await app.run("T/scans", { pace: "full" });
    await expect
      .poll(async () => (await app.get("T/namespaces")).namespaces.find(({ name }) => name === "shop:1:detail"))
      .toMatchObject({ hits: 80, misses: 20, hitRate: 0.8, source: "app", versionKey: "shop:1:version:detail" });

    expect(await request('cache.get("detail:1")')).toBe("old");
    expect(await app.run("T/bumps", { namespace: "shop:1:detail" })).toMatchObject({ state: "done" });
    await expect.poll(() => request('cache.get("detail:1")')).toBe(null);

    const shelves = () =>
      request('[cache.get_or_set(f"list:{genre}:{n}", 1) for genre in ("crime", "poetry") for n in range(9)]');
    const poetry = async () => {
      await shelves();
      await app.run("T/scans", { pace: "full" });
      return (await app.get("T/namespaces")).namespaces.filter(({ name }) => name === "shop:1:list:poetry");
    };
    await expect.poll(poetry).toMatchObject([{ source: "app", versionKey: "shop:1:version:list", version: 1 }]);
    expect(await app.run("T/bumps", { namespace: "shop:1:list:poetry" })).toMatchObject({ result: { to: 2 } });
    await expect
      .poll(async () => (await poetry(), (await app.get("T/keyspace")).namespaces.map(({ pattern }) => pattern)))
      .toContain("shop:1:v2:list:poetry:*");

    const hottest = async () => {
      await request('[cache.get_or_set("detail:7", "new") for _ in range(20)]');
      return (await app.get("T/hot-keys")).keys[0];
    };
    await expect.poll(hottest).toMatchObject({ key: "shop:1:v2:detail:7", source: "clients" });

    await request('[cache.get(f"isbn:{n}") for n in range(800)]');
    await request('stampede("chart:1", 40)');
    await expect
      .poll(async () => (await app.get("T/findings")).findings.map(({ kind, subject }) => `${kind} ${subject}`))
      .toEqual(expect.arrayContaining(["penetration shop:1:isbn", "stampede shop:1:chart"]));
  });
});

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, rmSync, symlinkSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startRedis, tempDir, type TestRedis } from "../support/redis";
import { times } from "./harness";

const run = promisify(execFile);
const { resolve } = createRequire(import.meta.url);
const dir = tempDir();
let server: TestRedis;

beforeAll(async () => {
  const installed = join(dir, "node_modules/cachescope-client");
  const tsc = ["tsc", "-p", "clients/node", "--noCheck", "--outDir", join(installed, "dist")];
  [server] = await Promise.all([startRedis(), run("npx", tsc)]);
  copyFileSync("clients/node/package.json", join(installed, "package.json"));
  symlinkSync(dirname(resolve("ioredis/package.json")), join(dir, "node_modules/ioredis"));
});
afterAll(async () => {
  await server.stop();
  rmSync(dir, { recursive: true });
});

const IMPORTS = {
  module: 'import { createCache } from "cachescope-client"; import { Redis } from "ioredis";',
  commonjs: 'const { createCache } = require("cachescope-client"); const { Redis } = require("ioredis");',
};

/** Node's arguments for an application that ends by itself once it has closed its cache. */
const program = (type: keyof typeof IMPORTS, body: string) => [
  `--input-type=${type}`,
  "-e",
  `${IMPORTS[type]}
  const redis = new Redis(${server.port});
  const cache = createCache({ redis, prefix: "shop", timeoutMs: 30000 });
  const books = cache.namespace("detail", { ttlSeconds: 300, waitMs: 600000 });
  (async () => { ${body}; await cache.close(); await redis.quit(); })();`,
];

test("1,000 callers in 4 processes, by import and by require, cause one load", async () => {
  const body = `
    await redis.incr("arrived");
    const load = async () => {
      await redis.incr("loads");
      while ((await redis.get("arrived")) < 4) await new Promise((resolve) => setTimeout(resolve, 20));
      return "book";
    };
    console.log([...new Set(await Promise.all(Array.from({ length: 250 }, () => books.get(1, load))))].join())`;
  const runs = times(4, (n) => run(process.execPath, program(n % 2 ? "module" : "commonjs", body), { cwd: dir }));
  expect((await Promise.all(runs)).map(({ stdout }) => stdout.trim())).toEqual(times(4, () => "book"));
  expect(await server.client.get("loads")).toBe("1");
});

test("a lock holder that was killed does not block others", async () => {
  const body = 'await books.get(2, () => new Promise(() => console.log("loading")))';
  const holder = spawn(process.execPath, program("commonjs", body), { cwd: dir });
  await once(holder.stdout, "data");
  holder.kill("SIGKILL");
  const next = program("commonjs", 'console.log(await books.get(2, () => "book"))');
  expect((await run(process.execPath, next, { cwd: dir })).stdout.trim()).toBe("book");
});

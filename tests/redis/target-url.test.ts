import * as fc from "fast-check";
import { expect, test } from "vitest";
import { resolveTarget } from "@/lib/config/target";
import { parseTargetUrl } from "@/lib/config/target-url";
import { Problem } from "@/lib/errors/problem";

test.each([
  "redis://cache:6379",
  "cache:6379",
  "cache",
  "REDIS://Cache:6379/",
  "  'redis://cache:6379' \n",
  '"redis://cache"',
  "“valkey://cache”",
  "redis://cache?socket_timeout=5",
])("%j names cache:6379", (url) => {
  expect(parseTargetUrl(url)).toMatchObject({ addresses: [{ host: "cache", port: 6379 }], tls: false, db: undefined });
  expect(resolveTarget({ url }).id).toBe("cache-6379");
});

test.each([
  ["redis://[::1]:6380/2", { addresses: [{ host: "::1", port: 6380 }], db: 2 }],
  ["rediss://app:pw@cache", { tls: true, username: "app", password: "pw" }],
  ["redis://pw@cache", { username: undefined, password: "pw" }],
  ["redis://:a%2Fb%2Bc%3D%23%40%25@cache", { password: "a/b+c=#@%" }],
  ["redis://:a/b+c=#@%@cache", { password: "a/b+c=#@%", addresses: [{ host: "cache" }] }],
  ["redis://cache?db=3", { db: 3 }],
  ["redis://cache?password=a@b", { password: "a@b", addresses: [{ host: "cache" }] }],
  ["/run/redis.sock", { addresses: [{ path: "/run/redis.sock" }] }],
  ["unix://:pw@/run/redis.sock?db=1", { addresses: [{ path: "/run/redis.sock" }], password: "pw", db: 1 }],
  [
    "redis+sentinel://:pw@a,b:26380/main/1",
    { addresses: [{ port: 26379 }, { port: 26380 }], sentinelMaster: "main", db: 1 },
  ],
])("%s is read in full", (url, expected) => {
  expect(parseTargetUrl(url)).toMatchObject(expected);
});

test.each([
  ["", "is empty"],
  ["http://cache", "must start with redis://"],
  ["redis://", "has no host"],
  ["redis://cache:port", "numeric port"],
  ["redis://cache:70000", "port outside"],
  ["redis://cache/zero", "not a number"],
  ["redis://cache/1?db=3", "both database 1 and database 3"],
  ["redis://cache?keyPrefix=x", "key prefix"],
  ["redis://cache?ssl=true", "rediss://"],
  ["redis://a,b", "several hosts"],
  ["redis+sentinel://a", "master's name"],
  ["6379", "localhost:6379"],
  ["REDIS_URL=redis://user:secret@cache", "must start with"],
  ["redis-cli -u redis://user:secret@cache", "must start with"],
])("%j is refused with its cause", (url, cause) => {
  expect(() => parseTargetUrl(url)).toThrow(cause);
});

test("any percent-encoded password comes back whole and stays out of the id and name", async () => {
  await fc.assert(
    fc.property(fc.string({ unit: "grapheme", minLength: 1 }), (password) => {
      const url = `redis://user:${encodeURIComponent(password)}@cache:6379/1`;
      expect(parseTargetUrl(url).password).toBe(password);
      expect(resolveTarget({ url })).toMatchObject({ id: "cache-6379-1", name: "cache:6379/1" });
    }),
  );
});

test("no malformed URL crashes the parser or has its password echoed", async () => {
  await fc.assert(
    fc.property(fc.string(), fc.string(), (before, after) => {
      try {
        parseTargetUrl(`redis://:${before}hunter2${after}`);
      } catch (error) {
        expect(error).toBeInstanceOf(Problem);
        expect((error as Problem).message).not.toContain("hunter2");
      }
    }),
  );
});

test("background scans start off on a host that bills per command", () => {
  expect(resolveTarget({ url: "rediss://eu1-x.upstash.io" }).backgroundScans).toBe(false);
  expect(resolveTarget({ url: "rediss://cache" }).backgroundScans).toBe(true);
});

import * as fc from "fast-check";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { loadKeyspace } from "@/bench/keyspaces";
import { Walk, type WalkOptions } from "@/lib/keyspace/walk";
import { Batch, BulkPipe } from "@/lib/redis/bulk";
import { ReplyReader } from "@/lib/redis/bulk-replies";
import { isFault, RedisFault } from "@/lib/redis/fault";
import { escapeGlob, globMatcher, literalKey, startsWithWildcard } from "@/lib/redis/glob";
import { keyBytes, keyText } from "@/lib/redis/key-text";
import { RedisTarget } from "@/lib/redis/target";
import { startRedis, type TestRedis } from "../support/redis";

let redis: TestRedis;
let target: RedisTarget;
beforeAll(async () => {
  redis = await startRedis();
  target = new RedisTarget({ url: redis.url });
  await loadKeyspace(redis.url, (index) => [["SET", `item:${index}`, 1]], 5000);
  await loadKeyspace(redis.url, (index) => [["SET", `other:${index}`, 1]], 1500, 3);
});
afterAll(async () => {
  target.close();
  await redis.stop();
});

async function walk(options: Partial<WalkOptions> = {}) {
  const keys = new Set<string>();
  const run = new Walk({
    target,
    purpose: "test",
    duty: 1,
    ...options,
    async onPage(page) {
      for (const key of page.keys) keys.add(`${page.db} ${key}`);
      await options.onPage?.(page);
    },
  });
  return { ...(await run.run()), keys, progress: run.progress };
}

const bytes = fc.uint8Array({ maxLength: 12 }).map((array) => Buffer.from(array).toString("latin1"));

describe("key text and patterns", () => {
  test("printable UTF-8 stands as it is and any other byte is escaped", () => {
    expect(keyText(Buffer.from("热词:书 a\\b"))).toBe("热词:书 a\\\\b");
    expect(keyText("a\x9b\n\xac\xed\x00")).toBe("a\\x9b\\x0a\\xac\\xed\\x00");
    expect(keyText(Buffer.from("\u202e"))).toBe("\\xe2\\x80\\xae");
  });

  test("any key converts to text and back, and its escaped pattern names it alone", async () => {
    const key = fc.oneof(
      bytes,
      fc.string({ unit: "binary" }).map((text) => Buffer.from(text).toString("latin1")),
      fc.stringMatching(/^[\\x41*?[\]]*$/),
    );
    await fc.assert(
      fc.property(key, (key) => {
        expect(keyBytes(keyText(key))).toBe(key);
        expect(literalKey(escapeGlob(key))).toBe(key);
        expect(startsWithWildcard(escapeGlob(key))).toBe(false);
      }),
    );
  });

  test("the local matcher agrees with SCAN MATCH", async () => {
    const alphabet = [..."ab*?[]^-\\\xff"];
    const keys = [
      "",
      ...alphabet.flatMap((first) => ["", ...alphabet].flatMap((second) => [first + second, `${first}${second}b`])),
    ];
    await loadKeyspace(redis.url, (index) => [["SET", keys[index]!, 1]], keys.length, 9);
    const pattern = fc.array(fc.constantFrom(..."ab**?[]^-", "\\*", "\\\\", "\\x2a", "\\x5d", "[a-b]", "[^a]"), {
      minLength: 1,
      maxLength: 5,
    });
    const agrees = async (match: string) => {
      const found = await walk({ dbs: [9], match });
      expect(found.keys).toEqual(new Set(keys.filter(globMatcher(match)).map((key) => `9 ${key}`)));
    };
    await agrees("\\xff*");
    await fc.assert(
      fc.property(pattern, (parts) => agrees(parts.join(""))),
      { numRuns: 120 },
    );
    await redis.client.multi().select(9).flushdb().select(0).exec();
  });
});

describe("the bulk pipeline", () => {
  test("reads the same replies wherever the chunks are cut", async () => {
    const stream = Buffer.from(
      "*2\r\n$19\r\n9286422431637966426\r\n*3\r\n$0\r\n\r\n$4\r\na\r\n\xff\r\n$-1\r\n:-2\r\n+OK\r\n-ERR no\r\n*0\r\n",
      "latin1",
    );
    const fault = new RedisFault("failed", "no");
    await fc.assert(
      fc.property(fc.array(fc.nat(stream.length)), (cuts) => {
        const replies: unknown[] = [];
        const reader = new ReplyReader(
          (reply) => replies.push(reply),
          () => fault,
        );
        [0, ...cuts.sort((a, b) => a - b)].forEach((from, index) => reader.read(stream.subarray(from, cuts[index])));
        expect(replies).toEqual([["9286422431637966426", ["", "a\r\n\xff", null]], -2, "OK", fault, []]);
      }),
    );
  });

  test("counts commands, hits and misses as the server does", async () => {
    await target.layout();
    const node = target.primaries[0]!;
    const pipe = await BulkPipe.open(node, "test");
    const before = await node.info();
    const keys = ["item:1", "absent", "item:2"];
    const replies = await pipe.send(
      new Batch().each(["MEMORY", "USAGE"], keys).each(["TYPE"], keys).each(["PTTL"], keys).add(["HLEN", "item:1"]),
    );
    const after = await node.info();
    pipe.close();
    expect(replies.slice(3, 9)).toEqual(["string", "none", "string", -1, -2, -1]);
    expect(isFault(replies[9], "failed")).toBe(true);
    const risen = (name: string) => after.info.number(name)! - before.info.number(name)!;
    expect([
      after.own.commands - before.own.commands,
      after.own.hits - before.own.hits,
      after.own.misses - before.own.misses,
    ]).toEqual(["total_commands_processed", "keyspace_hits", "keyspace_misses"].map(risen));
  });
});

describe("a walk", () => {
  test.each([1, 0.25])("visits every key of every database at a duty of %d", async (duty) => {
    expect(await walk({ duty })).toMatchObject({ settled: true, progress: 1, keys: { size: 6500 } });
  });

  test("starts again from 0 after its connection is cut", async () => {
    let cut = false;
    const restarted: number[] = [];
    const { keys } = await walk({
      onRestart: (lanes) => restarted.push(...lanes.map(({ db }) => db)),
      async onPage({ pipe }) {
        if (cut) return;
        cut = true;
        await redis.client.call("CLIENT", "KILL", "ID", String(await pipe.call(["CLIENT", "ID"])));
      },
    });
    expect([restarted, keys.size]).toEqual([[0, 3], 6500]);
  });

  test("fails without visiting database 0 when SELECT is refused", async () => {
    let pages = 0;
    await expect(walk({ dbs: [99], onPage: () => void pages++ })).rejects.toThrow(/SELECT/);
    expect(pages).toBe(0);
  });

  test("ends with the reason of its signal", async () => {
    const stop = new AbortController();
    await expect(
      walk({ duty: 0.05, signal: stop.signal, onPage: () => stop.abort(new Error("enough")) }),
    ).rejects.toThrow("enough");
  });
});

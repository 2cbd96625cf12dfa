import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { Info } from "@/lib/redis/info";
import { outlineOf } from "@/lib/slowlog/arguments";
import { catchUp } from "@/lib/slowlog/catch-up";
import { fewGroups, listingRisk, parseClientList } from "@/lib/slowlog/client-list";
import { parseLog, type LoggedCommand, type Mark } from "@/lib/slowlog/reply";

const bytes = (text: string) => Buffer.from(text, "latin1");

describe("a log entry", () => {
  const [head, words, client] = [[7, 1_700_000_000, 15_000], ["GET", "k"].map(bytes), ["[::1]:5", "web"].map(bytes)];
  it.each([
    ["4 fields", [...head, words], ""],
    ["6 fields", [...head, words, ...client], "web"],
    ["7 fields", [...head, words, ...client, 2], "web"],
    ["a note on complexity before its arguments", [...head, bytes("Complexity info: N:8"), words, ...client], "web"],
  ])("is read when it has %s", (_, entry, name) => {
    expect(parseLog([entry])).toMatchObject([{ id: 7, amount: 15_000, words: ["GET", "k"], name }]);
  });

  it("is skipped when it has no command, and the rest are kept", () => {
    expect(parseLog([null, head, [bytes("x"), 1, 1, words], [...head, words]])).toHaveLength(1);
  });
});

describe("the outline of a command", () => {
  it.each([
    ["SET token secret", "token"],
    ["mset a secret b secret", "a"],
    ["EVAL secret 1 k secret", "k"],
    ["EVAL secret 0 secret", null],
    ["EVAL secret 4000000000", null],
    ["XREAD COUNT 5 STREAMS jobs 0", "jobs"],
    ["BITOP AND dest a b", "dest"],
    ["MEMORY USAGE k", "k"],
    ["JSON.SET doc $ secret", "doc"],
    ["FT.SEARCH secret secret", null],
    ["ACL SETUSER u >secret", null],
    ["AUTH secret", null],
    ["HELLO 3 AUTH u secret", null],
    ["CONFIG SET requirepass secret", null],
    ["PUBLISH secret secret", null],
    ["ECHO secret", null],
    ["KEYS secret*", null],
    ["secret-b840fc02d5 GET maxmemory", null],
    ["constructor secret", null],
    ["config constructor secret", null],
  ])("keeps only the key of %s", (line, key) => {
    const outline = outlineOf(line.split(" "));
    expect(outline.key).toBe(key);
    expect(JSON.stringify(outline)).not.toMatch(/secret/i);
  });

  it.each([
    ["KEYS *", true],
    ["HGETALL h", true],
    ["LRANGE l 0 -1", true],
    ["LRANGE l 0 9", false],
    ["ZRANGEBYSCORE z -inf +inf", true],
    ["ZRANGEBYSCORE z -inf +inf LIMIT 0 10", false],
    ["XREVRANGE s + - COUNT 1", false],
    ["LTRIM l 0 -1", false],
  ])("tells whether %s reads a whole collection", (line, whole) => {
    expect(outlineOf(line.split(" ")).wholeRead).toBe(whole);
  });

  it("reads the server's notes on what it left out", () => {
    expect(outlineOf(["del", "abc... (900 more bytes)", "b", "... (98 more arguments)"])).toMatchObject({
      key: "abc",
      keyIsCut: true,
      argumentCount: 100,
    });
  });

  it("never keeps a value, whatever its bytes", async () => {
    await fc.assert(
      fc.property(fc.constantFrom("SET", "HSET", "RPUSH"), fc.array(fc.string()), (command, values) => {
        expect(outlineOf([command, "k", ...values])).toMatchObject({ command, subcommand: null, key: "k" });
      }),
    );
  });
});

it("accounts for every entry exactly once, whatever is logged, reset or restarted between reads", async () => {
  const turn = fc.record({ logged: fc.nat(90), before: fc.constantFrom("nothing", "nothing", "reset", "restart") });
  await fc.assert(
    fc.property(fc.array(turn, { maxLength: 12 }), fc.integer({ min: 1, max: 70 }), async (turns, length) => {
      let [log, id, serial] = [[] as LoggedCommand[], 0, 0];
      let last: Mark | null = null;
      for (const { logged, before } of turns) {
        if (before !== "nothing") log = [];
        if (before === "restart") id = 0;
        const firstId = id;
        const added = Array.from({ length: logged }, () => {
          return { id: id++, seconds: 1, amount: serial++, words: [], address: "", name: "" };
        });
        log = [...added.toReversed(), ...log].slice(0, length);
        const news = await catchUp(async (count) => log.slice(0, count), last);
        expect(news.entries).toEqual(added.slice(-length));
        if (last?.id === firstId - 1) expect(news.missed).toBe(logged - news.entries.length);
        last = news.entries.at(-1) ?? last;
      }
    }),
  );
});

it("does not take an entry of a restarted server for the last one read, though id, second and duration agree", async () => {
  const entry = (id: number, address: string) => ({ id, seconds: 1, amount: 2, words: [], address, name: "" });
  const log = [2, 1, 0].map((id) => entry(id, "127.0.0.1:50002"));
  const news = await catchUp(async (count) => log.slice(0, count), entry(1, "127.0.0.1:50001"));
  expect(news.entries).toHaveLength(3);
});

it("asks for no more entries than it may, and counts the rest as missed", async () => {
  const log = Array.from({ length: 5000 }, (_, age) => ({
    id: 4999 - age,
    seconds: 1,
    amount: 1,
    words: [],
    address: "",
    name: "",
  }));
  const news = await catchUp(async (count) => log.slice(0, count), log[4000]!, 1024);
  expect([news.entries.length, news.missed]).toEqual([1024, 4000 - 1024]);
});

describe("a list of clients", () => {
  const line = (id: number, name: string, host = "10.0.0.1", rest = "flags=N") =>
    `id=${id} addr=${host}:${id} laddr=10.9.9.9:6379 fd=8 name=${name} age=1 ${rest} lib-name=x`;

  it("leaves out replicas and Cachescope, and counts commands since the last list", () => {
    const text = (count: number) =>
      [
        line(1, "web", "[::1]", `flags=N tot-cmds=${count}`),
        line(2, "cachescope-census"),
        line(3, "", "10.0.0.2", "flags=S"),
      ].join("\n");
    const first = parseClientList(text(100), undefined);
    expect([...first.groups]).toEqual([["web [::1]", [1, 0]]]);
    expect([...parseClientList(text(130), first.commandsById).groups]).toEqual([["web [::1]", [1, 30]]]);
  });

  it("folds 10,000 names into the few that they are made from", () => {
    const text = Array.from({ length: 10_000 }, (_, id) => line(id, id % 10 ? `worker-${id}` : "web")).join("\n");
    expect([...fewGroups(parseClientList(text, undefined).groups)].sort()).toEqual([
      ["web 10.0.0.1", [1000, 0]],
      ["worker-* 10.0.0.1", [9000, 0]],
    ]);
  });

  it("still names the one host among many that leaks connections", () => {
    const text = Array.from({ length: 600 }, (_, id) => line(id, "web", `10.0.0.${id < 100 ? id : 200}`)).join("\n");
    expect([...fewGroups(parseClientList(text, undefined).groups)]).toEqual([
      ["web 10.0.0.200", [500, 0]],
      ["web *", [100, 0]],
    ]);
  });

  it("is not asked of a server that its reply would push to evict", () => {
    const info = (used: number) => new Info(`connected_clients:10000\nmaxmemory:64000000\nused_memory:${used}`);
    expect(listingRisk(info(63_900_000))).toMatch(/evicting/);
    expect(listingRisk(info(30_000_000))).toBeNull();
  });
});

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { afterAll, beforeAll, beforeEach, describe, expect, it } from "vitest";
import { fadedTtl } from "@/lib/invalidation/fade";
import { protectionByName } from "@/lib/invalidation/protection";
import { keyText } from "@/lib/redis/key-text";
import { startCachescope, type TestCachescope } from "../support/cachescope";
import { startRedis, type TestRedis } from "../support/redis";
import { bytes, cache, names, numbered } from "./support";

let redis: TestRedis;
let app: TestCachescope;

beforeAll(async () => {
  redis = await startRedis();
  app = await startCachescope({
    targets: [
      { url: redis.url, name: "shop", backgroundScans: false },
      { url: `${redis.url}/1`, id: "one", backgroundScans: false },
      { url: redis.url, id: "locked", readOnly: true, backgroundScans: false },
    ],
    protectionRules: [
      { name: "Carts", pattern: "own:cart:*" },
      { pattern: "own:*", type: "hash" },
      { pattern: "own:*", target: "one" },
    ],
  });
});
afterAll(async () => {
  await app.stop();
  await redis.stop();
});
beforeEach(async () => {
  await redis.client.flushall();
  await redis.client.select(0);
});

const census = () => app.run("T/scans", { pace: "full" });
const invalidate = (body: object) => app.run("T/invalidations", body);

const STATE = [
  ...["celery", "celery\x06\x163", "unacked", "unacked_index", "unacked_mutex", "_kombu.binding.celery"],
  ...["celery-task-meta-1", "celery-taskset-meta-1", "chord-unlock-1", "redbeat:job", "app_celery-task-meta-1"],
  ...["queue:default", "queues", "processes", "schedule", "retry", "dead"],
  ...["bull:mail:1", "{bull}:mail:1", "resque:x", "rq:job:1", "dramatiq:x", "asynq:{default}:t", "{hangfire}:job:1"],
  ...["laravel_database_queues:default", "app_horizon:1", "app:illuminate:queue:restart"],
  ...["sess:1", "sess_1", "session:1", "spring:session:sessions:1", "PHPREDIS_SESSION:1", "PHPREDIS_CLUSTER_SESSION:1"],
  ...[":1:django.contrib.sessions.cacheabc", "shop:1:session:9", "myapp_session:1", "\xac\xed\x00\x05t\x00Asession:1"],
  ...["lock:1", "shop:detail:1:lock", "shop:lock:detail", "products~lock", "rl:1", "rlflx:1", "app:rack::attack:1"],
  ...["shop:version:detail", "app:1:version:list", "___bc:t:a", "app:__fc:t:a", "cachescope:counters"],
];
const LOOK_ALIKES = [
  ...["block:1", "shop:clock", "shop:unlock:1", "shop:locker:1", "tv:schedule:1", "tv:schedule", "api:retry:1"],
  ...["url:1", "assess:1", "obsession:1", "bulldog:1", "shop:red-bull:1", "shop:item:door-lock", "doc:version:7"],
];

describe("protection", () => {
  it("knows queues, sessions, locks and invalidation state by name, behind any prefix", () => {
    expect(STATE.filter((name) => !protectionByName(name))).toEqual([]);
    expect(LOOK_ALIKES.filter((name) => protectionByName(name))).toEqual([]);
  });

  it("leaves all of them when everything is cleared, even with includeNoTtl", async () => {
    await cache(redis.client, [...STATE, ...LOOK_ALIKES]);
    const { result } = await invalidate({ pattern: "*", confirm: "shop", includeNoTtl: true });
    expect(result).toMatchObject({ affected: LOOK_ALIKES.length, protected: STATE.length });
    expect(await names(redis.client)).toEqual(STATE.toSorted());
  });

  it("keeps counters and bitmaps with no TTL, and says so", async () => {
    await cache(redis.client, numbered("stats:page:", 3));
    await redis.client.incr("stats:visits");
    await redis.client.setbit("stats:seen", 9, 1);
    const { result } = await invalidate({ pattern: "stats:*" });
    expect(result).toMatchObject({ affected: 3, protected: 2, protections: [{ id: "no-ttl", keys: 2 }] });
    const again = await invalidate({ pattern: "stats:*" });
    expect(again).toMatchObject({ state: "failed", error: expect.stringMatching(/every match is protected.*no TTL/) });
    expect(await names(redis.client)).toEqual(["stats:seen", "stats:visits"]);
  });

  it("clears keys with no TTL once their namespace is marked as cache, but no collection", async () => {
    await redis.client.mset(...[...numbered("products::", 20), "orders::1"].flatMap((name) => [name, "x"]));
    await redis.client.rpush("products::77", "a");
    await census();
    await app.post("T/cache-marks", { namespace: "products", db: 0, cache: true });
    const { result } = await invalidate({ pattern: "*::*", confirm: "shop" });
    expect(result).toMatchObject({ affected: 20, protected: 2 });
    expect(await names(redis.client)).toEqual(["orders::1", "products::77"]);
    await app.post("T/cache-marks", { namespace: "products", db: 0, cache: false });
    expect((await app.get("T/protection")).cacheMarks).toEqual([]);
    expect((await app.get("/audit")).entries[0].summary).toBe("No longer mark products as cache");
  });

  it("obeys the settings' rules, by name and by type, on their own targets", async () => {
    await cache(redis.client, ["own:cart:1", "own:page:1"]);
    await redis.client.multi().hset("own:profile:1", "a", 1).expire("own:profile:1", 600).exec();
    const { result } = await invalidate({ pattern: "own:*" });
    expect(result.protections.map(({ label }: { label: string }) => label).sort()).toEqual(["Carts", "own:*"]);
    expect(await names(redis.client)).toEqual(["own:cart:1", "own:profile:1"]);
  });

  it("names the namespaces whose every key is protected", async () => {
    await cache(redis.client, [...["session:", "own:cart:", "page:"].flatMap((it) => numbered(it, 40)), "page:lock"]);
    await census();
    const listed: { name: string; label: string }[] = (await app.get("T/protection")).protectedNamespaces;
    expect(listed.map(({ name, label }) => `${name} ${label}`).sort()).toEqual(["own:cart Carts", "session Sessions"]);
  });

  it("lifts one rule for an admin who gives a reason, on the record", async () => {
    await cache(redis.client, ["app:lock:1", "app:session:1", "app:cachescope:bloom"]);
    const lift = (body: object) => app.request("POST", "T/invalidations", { pattern: "app:*", ...body });
    expect((await lift({ lift: ["lock"] })).status).toBe(409);
    expect((await lift({ lift: ["cachescope"], reason: "why not" })).status).toBe(409);
    expect((await lift({ lift: ["locks"], reason: "a typo" })).status).toBe(400);
    await app.ended((await lift({ lift: ["lock"], reason: "stuck since the crash" })).body.id);
    expect(await names(redis.client)).toEqual(["app:cachescope:bloom", "app:session:1"]);
    expect((await app.get("/audit")).entries[0]).toMatchObject({
      reason: "stuck since the crash",
      outcome: "done",
      detail: { lift: ["lock"], result: { affected: 1 } },
    });
  });

  it("masks session ids in previews, jobs and the audit log", async () => {
    const id = "9f86d081884c7d659a2feaa0c55ad015";
    await cache(redis.client, [`session:${id}`, `token:${id}`]);
    const preview = await app.run("T/previews", { pattern: "*" });
    expect((await invalidate({ key: `session:${id}` })).state).toBe("failed");
    expect((await invalidate({ key: `token:${id}` })).result.affected).toBe(1);
    await app.request("POST", "/targets/locked/invalidations", { key: `session:${id}` });
    const shown = [preview, await app.get("T/jobs"), await app.get("/audit"), await app.get("T/events")];
    expect(JSON.stringify(shown)).not.toContain(id);
    for (const file of readdirSync(app.dataDir)) expect(readFileSync(join(app.dataDir, file)).includes(id)).toBe(false);
  });
});

describe("which keys", () => {
  it("deletes any name, one key at a time or by pattern", async () => {
    const odd = [
      "a\x9b",
      "\xac\xed\x00\x05t\x00\x01k",
      Buffer.from("热词:书").toString("latin1"),
      "k*",
      "\xff".repeat(65_536),
    ];
    await cache(redis.client, [...odd, "", "kept"]);
    for (const name of [...odd, ""]) expect((await invalidate({ key: keyText(name) })).result.affected).toBe(1);
    await cache(redis.client, odd);
    for (const pattern of ["a\\x9b*", "\\xac\\xed*", "热词:*", "k\\x2a", "\\xff*"])
      expect((await invalidate({ pattern })).result.affected).toBe(1);
    expect(await names(redis.client)).toEqual(["kept"]);
  });

  it("gives a namespace's button its own keys only, whatever its name holds", async () => {
    const others = [...numbered("ab:", 30), ...numbered("t1:", 30), ...numbered("user:", 40, ":profile")];
    await cache(redis.client, [...numbered("a*:", 30), ...numbered("t[1]:", 30), ...numbered("user:", 50), ...others]);
    await census();
    for (const [namespace, keys] of Object.entries({ "a\\*": 30, "t\\[1\\]": 30, user: 50 })) {
      expect((await app.run("T/previews", { namespace })).result).toMatchObject({ matched: keys, exact: true });
      expect((await invalidate({ namespace })).result.affected).toBe(keys);
    }
    expect(await names(redis.client)).toEqual(others.sort());
  });

  it("clears a namespace that is newer than the last census, and refuses one that never had keys", async () => {
    await census();
    await cache(redis.client, numbered("fresh:item:", 40));
    expect((await invalidate({ namespace: "fresh:item" })).result.affected).toBe(40);
    await census();
    expect(await invalidate({ namespace: "fresh:item" })).toMatchObject({ state: "done", result: { affected: 0 } });
    expect((await invalidate({ namespace: "fersh:item" })).error).toMatch(/No key belongs/);
  });

  it("deletes version 1 and leaves version 10", async () => {
    await cache(redis.client, [...numbered("app:v1:page:", 20), ...numbered("app:v10:page:", 20)]);
    await census();
    expect((await invalidate({ namespace: "app:page", version: 1 })).result.affected).toBe(20);
    expect(await names(redis.client)).toEqual(numbered("app:v10:page:", 20).sort());
  });

  it("refuses an empty pattern, an unconfirmed leading wildcard and a read-only target at once, on the record", async () => {
    await cache(redis.client, ["a:1"]);
    for (const [path, body] of [
      ["T/invalidations", { pattern: "", confirm: "shop" }],
      ["T/invalidations", { pattern: "*" }],
      ["T/invalidations", { pattern: "?:1", confirm: "shoq" }],
      ["T/invalidations", { pattern: "[a]*" }],
      ["T/invalidations", { namespace: "*" }],
      ["/targets/locked/invalidations", { pattern: "a:*" }],
      ["/targets/locked/bumps", { namespace: "a", force: true }],
    ] as const) {
      expect((await app.request("POST", path, body)).status).toBe(409);
      expect((await app.get("/audit")).entries[0]).toMatchObject({ outcome: "refused", detail: body });
    }
    for (const body of [
      {},
      { pattern: "a:*", namespace: "a" },
      { pattern: "a:*", maxkeys: 0 },
      { pattern: "a:*", fadeSeconds: 9 },
    ])
      expect((await app.request("POST", "T/invalidations", body)).status).toBe(400);
    expect((await app.run("/targets/locked/previews", { pattern: "a:*" })).result.matched).toBe(1);
  });

  it("searches the whole audit log, and takes the text literally", async () => {
    await invalidate({ pattern: "sale:*", reason: "50% off was wrong" });
    await app.request("POST", "T/invalidations", { pattern: "*:Bargain" });
    await invalidate({ pattern: "other:*", reason: "500 offers" });
    const found = async (search: string) =>
      (await app.get(`/audit?${new URLSearchParams({ search, limit: "1" })}`)).entries;
    expect(await found("50% OFF")).toMatchObject([{ summary: "Delete sale:*" }]);
    expect(await found("bargain")).toMatchObject([{ outcome: "refused" }]);
    expect(await found("s_le")).toEqual([]);
  });

  it("changes nothing when more keys match than maxKeys", async () => {
    await cache(redis.client, numbered("a:", 1500));
    expect((await invalidate({ pattern: "a:*", maxKeys: 1499 })).error).toMatch(/maxKeys/);
    expect(await redis.client.dbsize()).toBe(1500);
    expect((await invalidate({ pattern: "a:*", maxKeys: 1500 })).result.affected).toBe(1500);
  });

  it("never changes a key outside the match, or a protected one", async () => {
    const part = fc.constantFrom(..."a b : : * ? [ ] \\ - ^ \x00 \xff lock sess queue v1 _".split(" "));
    const name = fc.array(part, { minLength: 1, maxLength: 5 }).map((parts) => parts.join(""));
    const key = fc.record({ name, type: fc.constantFrom("set", "hset", "rpush", "sadd"), expires: fc.boolean() });
    const glob = fc.array(fc.oneof(part, fc.constantFrom("*", "?", "[a-b]", "[^a]", "\\*")), {
      minLength: 1,
      maxLength: 3,
    });
    const keys = fc.uniqueArray(key, { selector: (it) => it.name, minLength: 40, maxLength: 80 });
    const options = fc.record({ includeNoTtl: fc.boolean(), mode: fc.constantFrom("delete", "fade") });
    let changedInAll = 0;
    await fc.assert(
      fc.property(keys, glob, options, async (list, parts, { includeNoTtl, mode }) => {
        const setUp = redis.client.pipeline().flushall();
        for (const { name, type, expires } of list) {
          setUp.call(type, bytes(name), ...(type === "hset" ? ["f", "v"] : ["v"]));
          if (expires) setUp.expire(bytes(name), 90_000);
        }
        await setUp.exec();
        // The server's own matching is the judge. A pattern's `\xNN` cannot follow a lone backslash.
        const raw = `${parts.join("")}*`.replaceAll("\\\xff", "\xff");
        const matched = (await redis.client.callBuffer("KEYS", bytes(raw))) as Buffer[];
        const due = list.filter(
          ({ name, type, expires }) =>
            matched.some((it) => it.equals(bytes(name))) &&
            !protectionByName(name) &&
            (expires || (includeNoTtl && (type === "set" || type === "hset"))),
        );
        await invalidate({
          pattern: raw.replaceAll("\xff", "\\xff"),
          confirm: "shop",
          includeNoTtl,
          mode,
          pace: "full",
        });
        const ttls = await Promise.all(list.map(({ name }) => redis.client.ttl(bytes(name))));
        const changed = list.filter(({ expires }, index) => (expires ? ttls[index]! < 80_000 : ttls[index] !== -1));
        expect(changed).toEqual(due);
        changedInAll += changed.length;
      }),
      { numRuns: 60 },
    );
    expect(changedInAll).toBeGreaterThan(100);
  });
});

describe("which database", () => {
  async function inDb(db: number, list: string[]) {
    await redis.client.select(db);
    await cache(redis.client, list);
  }

  it("acts on the one that holds the keys, not on Celery's", async () => {
    await redis.client.rpush("celery", "task");
    for (const [path, body] of [
      ["T/invalidations", { pattern: "shop:detail:*" }],
      ["T/invalidations", { namespace: "shop:detail" }],
      ["/targets/one/invalidations", { pattern: "shop:detail:*" }],
      ["/targets/one/invalidations", { namespace: "shop:detail" }],
    ] as const) {
      await inDb(2, numbered("shop:detail:", 20));
      expect((await app.run(path, body)).result).toMatchObject({ db: 2, affected: 20 });
    }
  });

  it("takes the URL's when several hold them, and refuses without one", async () => {
    await inDb(1, numbered("both:", 20));
    await inDb(2, numbered("both:", 20));
    for (const body of [{ pattern: "both:*" }, { namespace: "both" }])
      expect((await invalidate(body)).error).toMatch(/ambiguous.*1, 2/);
    expect((await app.run("/targets/one/invalidations", { namespace: "both" })).result).toMatchObject({
      db: 1,
      affected: 20,
    });
    expect(await redis.client.dbsize()).toBe(20);
  });

  it("fails when SELECT is refused, and leaves database 0 alone", async () => {
    await cache(redis.client, ["a:1"]);
    for (const body of [{ pattern: "a:*" }, { key: "a:1" }])
      expect(await invalidate({ ...body, db: 99 })).toMatchObject({
        state: "failed",
        error: expect.stringMatching(/SELECT/),
      });
    expect((await app.run("T/bumps", { namespace: "a", db: 99, force: true })).state).toBe("failed");
    expect(await names(redis.client)).toEqual(["a:1"]);
  });
});

describe("previews", () => {
  it("count keys, memory and what stays, and change nothing", async () => {
    await cache(redis.client, [...numbered("p:item:", 300), "p:item:1:lock"]);
    await redis.client.set("p:total", 5);
    const sizes = await Promise.all((await names(redis.client)).map((name) => redis.client.memory("USAGE", name)));
    const { result } = await app.run("T/previews", { pattern: "p:*" });
    expect(result).toMatchObject({ matched: 302, protected: 2, noTtl: 1, bytes: sizes.reduce((a, b) => a! + b!) });
    expect(result.samples).toHaveLength(8);
    expect(result.protections).toContainEqual(expect.objectContaining({ id: "lock", samples: ["p:item:1:lock"] }));
    expect((await app.run("T/previews", { pattern: "p:*", includeNoTtl: true })).result.protected).toBe(1);
    expect(await redis.client.dbsize()).toBe(302);
  });
});

describe("fades", () => {
  const ttlsOf = (list: string[]) => Promise.all(list.map((name) => redis.client.pttl(name)));

  it("spread TTLs over the window and lengthen none", async () => {
    await cache(redis.client, numbered("f:long:", 400), 90_000);
    await cache(redis.client, numbered("f:short:", 100), 500);
    const { result } = await invalidate({ pattern: "f:*", mode: "fade", fadeSeconds: 5000 });
    expect(result.affected).toBe(500);
    const long = await ttlsOf(numbered("f:long:", 400));
    expect(new Set(long.filter((ttl) => ttl > 0).map((ttl) => Math.floor(ttl / 1_000_000)))).toEqual(
      new Set([0, 1, 2, 3, 4]),
    );
    expect(Math.max(...(await ttlsOf(numbered("f:short:", 100))))).toBeLessThanOrEqual(500_000);
  });

  it("spread an expiry cliff's keys over the time before it, and no others", async () => {
    await cache(redis.client, numbered("c:", 300), 3000);
    await cache(redis.client, ["c:later"], 9000);
    const expiring = { from: Date.now() + 2_900_000, to: Date.now() + 3_100_000 };
    const { result } = await invalidate({ pattern: "c:*", mode: "fade", fadeSeconds: 1000, expiring });
    expect(result.affected).toBe(300);
    const ttls = (await ttlsOf(numbered("c:", 300))).sort((a, b) => a - b);
    expect(ttls[0]).toBeGreaterThan(1_900_000);
    expect(ttls[150]).toBeLessThan(2_700_000);
    expect(await redis.client.ttl("c:later")).toBeGreaterThan(8000);
  });

  it("give a TTL that is positive, inside the window and shorter than before", async () => {
    const ttl = fc.oneof(fc.constant(-1), fc.integer({ min: 0, max: 1e9 }), fc.integer({ min: 0, max: 3000 }));
    const random = fc.double({ min: 0, max: 1, noNaN: true });
    await fc.assert(
      fc.property(ttl, fc.integer({ min: 1000, max: 1e8 }), random, (before, windowMs, share) => {
        const after = fadedTtl({ windowMs, spread: false }, before, share);
        if (after === null) return before >= 0 && before <= 1000;
        return Number.isInteger(after) && after > 0 && after <= windowMs && (before < 0 || after < before);
      }),
    );
  });
});

import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, describe, test, vi } from "vitest";
import { startCluster, startRedis, type TestCluster, type TestRedis } from "../support/redis";
import { application, heldLoader, never, times } from "./harness";

const ttl = { ttlSeconds: 300 };
const local = { ...ttl, local: { ttlSeconds: 300 } };
const servers = {} as { "one server": TestRedis; "a cluster": TestCluster };

beforeAll(async () => {
  [servers["one server"], servers["a cluster"]] = await Promise.all([startRedis(), startCluster()]);
});
afterAll(() => Promise.all(Object.values(servers).map((server) => server.stop())));

describe.concurrent.each(["one server", "a cluster"] as const)("on %s", (kind) => {
  const client = () => servers[kind].client;
  const it = test.extend<{ app: ReturnType<typeof application> }>({
    app: ({ onTestFinished }, use) => use(application(client(), { onTestFinished } as never)),
  });

  it("a value is loaded once, and kept as JSON under a versioned key", async ({ app, expect }) => {
    const cache = app.process();
    const books = cache.namespace("detail", ttl);
    expect(await books.get(42, () => ({ title: "热词" }))).toEqual({ title: "热词" });
    expect(await books.get("42", never)).toEqual({ title: "热词" });
    expect(await client().get(await app.key("detail", "42"))).toBe('{"title":"热词"}');
    await cache.close();
    expect(await app.counters("detail")).toMatchObject({ hit: 1, miss: 1, load: 1 });
    expect(app.errors).toEqual([]);
  });

  it("0, the empty string and false are values", async ({ app, expect }) => {
    const cache = app.process();
    const values = [0, "", false, "null", "~1:", []];
    const things = cache.namespace("thing", ttl);
    for (const [id, value] of values.entries()) await things.get(id, () => value);
    expect(await Promise.all(values.map((_, id) => things.get(id, never)))).toEqual(values);
    await cache.close();
    expect(await app.counters("thing")).not.toHaveProperty("absent");
  });

  it("not found is remembered briefly", async ({ app, expect }) => {
    const cache = app.process();
    const books = cache.namespace("detail", ttl);
    expect([await books.get(1, () => undefined), await books.get(1, never)]).toEqual([null, null]);
    expect(await client().ttl(await app.key("detail", "1"))).toBeLessThanOrEqual(33);
    await cache.close();
    expect(await app.counters("detail")).toMatchObject({ absent: 1, negative: 1 });
  });

  it("keys written together expire apart", async ({ app, expect }) => {
    const books = app.process().namespace("detail", { ...ttl, versioned: false });
    await Promise.all(times(200, (id) => books.get(id, () => id)));
    const left = await Promise.all(times(200, (id) => client().ttl(`${app.prefix}:detail:${id}`)));
    expect(Math.max(...left) - Math.min(...left)).toBeGreaterThan(45);
    expect(Math.max(...left)).toBeLessThanOrEqual(330);
  });

  it("any id is cached apart from every other", async ({ app, expect }) => {
    const ids = ["", "{}", "a}b", "{a}", "a{b", "a*", "a#1", "a", "a\\", "热", "x".repeat(65_536)];
    const things = app.process().namespace("thing", { ...ttl, copies: 3 });
    for (let round = 0; round < 5; round++)
      expect(await Promise.all(ids.map((id) => things.get(id, round ? never : () => id)))).toEqual(ids);
    for (const id of ids) await things.delete(id);
    expect(app.errors).toEqual([]);
    await expect(things.get(undefined as never, never)).rejects.toThrow("A cache id must be a string");
  });

  it("an entry that something else wrote is replaced", async ({ app, expect }) => {
    const books = app.process().namespace("detail", { ...ttl, versioned: false });
    await client().set(`${app.prefix}:detail:1`, Buffer.from([0x80, 0x04, 0x95]));
    await client().hset(`${app.prefix}:detail:2`, "a", "b");
    for (const id of [1, 2]) expect([await books.get(id, () => id), await books.get(id, never)]).toEqual([id, id]);
  });

  it("a load that outlasts the lock's timeout still runs once for all callers", async ({ app, expect }) => {
    const loader = vi.fn(() => sleep(2500, "book"));
    const handles = times(4, () => app.process().namespace("detail", { ...ttl, waitMs: 60_000 }));
    const results = await Promise.all(handles.flatMap((books) => times(50, () => books.get(1, loader))));
    expect(new Set(results)).toEqual(new Set(["book"]));
    expect(loader).toHaveBeenCalledTimes(1);
  });

  it("a caller waits only so long for another's load", async ({ app, expect }) => {
    const stuck = heldLoader("old");
    const first = app.process().namespace("detail", ttl).get(1, stuck.load);
    await stuck.started;
    const cache = app.process();
    const books = cache.namespace("detail", { ...ttl, waitMs: 50 });
    expect(await books.get(1, () => "new")).toBe("new");
    stuck.finish();
    await first;
    expect(await books.get(1, never)).toBe("new");
    await cache.close();
    expect(await app.counters("detail")).toMatchObject({ duplicate: 1 });
  });

  it("a failed or hung load fails its callers, caches nothing and frees the lock", async ({ app, expect }) => {
    const books = app.process().namespace("detail", { ...ttl, lockTimeoutMs: 600_000, loadTimeoutMs: 50 });
    await expect(books.get(1, () => Promise.reject(new Error("no database")))).rejects.toThrow("no database");
    await expect(books.get(1, heldLoader(0).load)).rejects.toMatchObject({ code: "timeout" });
    const other = app.process().namespace("detail", { ...ttl, waitMs: 600_000 });
    expect(await other.get(1, () => "book")).toBe("book");
  });

  for (const where of ["the same process", "another process"])
    for (const action of ["delete", "bump", "set"] as const)
      it(`a load that began before a ${action} in ${where} cannot store its value`, async ({ app, expect }) => {
        const books = app.process().namespace<string>("detail", local);
        const actor = where === "the same process" ? books : app.process().namespace<string>("detail", local);
        const slow = heldLoader("old");
        const early = books.get(1, slow.load);
        await slow.started;
        await (action === "bump" ? actor.bump() : action === "set" ? actor.set(1, "new") : actor.delete(1));
        expect(await actor.get(1, () => "new")).toBe("new");
        slow.finish();
        expect(await early).toBe("old");
        expect(await client().get(await app.key("detail", "1"))).toBe('"new"');
        expect(await actor.get(1, never)).toBe("new");
        await expect.poll(() => books.get(1, never)).toBe("new");
      });

  it("a delete just after another process's bump removes the new version's entry", async ({ app, expect }) => {
    const books = app.process().namespace("detail", ttl);
    await books.get(1, () => "old");
    await client().incr(`${app.prefix}:version:detail`);
    await client().set(await app.key("detail", "1"), '"old"');
    await books.delete(1);
    expect(await client().exists(await app.key("detail", "1"))).toBe(0);
  });

  for (const loss of ["vanishes", "falls"])
    it(`old entries do not return when the version key ${loss}`, async ({ app, expect }) => {
      const versionKey = `${app.prefix}:version:detail`;
      await client().set(versionKey, 1);
      const books = app.process().namespace("detail", ttl);
      await books.get(1, () => "first");
      expect(await books.bump()).toBe(2);
      await books.get(1, () => "second");
      await (loss === "vanishes" ? client().del(versionKey) : client().set(versionKey, 1));
      if (loss === "falls") await expect.poll(async () => Number(await client().get(versionKey))).toBeGreaterThan(2);
      const started = app.process().namespace("detail", ttl);
      expect(await started.get(1, () => "third")).toBe("third");
      await expect.poll(() => books.get(1, never)).toBe("third");
      expect(await client().ttl(versionKey)).toBe(-1);
    });

  it("a version key that is not a number is left alone, and reads go to the loader", async ({ app, expect }) => {
    await client().set(`${app.prefix}:version:detail`, "pickle");
    const books = app.process().namespace("detail", ttl);
    expect(await books.get(1, () => "book")).toBe("book");
    await expect(books.bump()).rejects.toMatchObject({ code: "refused" });
    expect(await client().get(`${app.prefix}:version:detail`)).toBe("pickle");
  });

  it("a bump that nobody publishes still reaches the local tier", async ({ app, expect }) => {
    const books = app.process().namespace("detail", local);
    await books.get(1, () => "old");
    await client().incr(`${app.prefix}:version:detail`);
    await expect.poll(() => books.get(1, () => "new")).toBe("new");
  });

  it("the dashboard's invalidation reaches local tiers and loads in flight", async ({ app, expect }) => {
    const books = app.process().namespace("detail", { ...local, versioned: false });
    await books.get("热1", () => "old");
    const slow = heldLoader("old");
    const early = books.get("热2", slow.load);
    await slow.started;
    await client().del(`${app.prefix}:detail:热1`);
    expect(await books.get("热1", never)).toBe("old");

    await client().publish("cachescope:invalidate", "not JSON");
    await app.publish(`${app.prefix}:detail:\\xe7\\x83\\xad*`);
    await expect.poll(() => books.get("热1", () => "new")).toBe("new");
    slow.finish();
    await early;
    expect(await books.get("热2", () => "new")).toBe("new");
  });

  it("a delete reaches the local tier of other processes, which hands out copies", async ({ app, expect }) => {
    const [here, there] = times(2, () => app.process().namespace<string[]>("detail", local));
    await there!.get("a*", () => ["old"]);
    (await there!.get("a*", never))!.push("changed by a caller");
    expect(await there!.get("a*", never)).toEqual(["old"]);
    await here!.delete("a*");
    await expect.poll(() => there!.get("a*", () => ["new"])).toEqual(["new"]);
  });

  it("the local tier keeps to its size", async ({ app, expect }) => {
    const cache = app.process();
    const books = cache.namespace("detail", { ...ttl, local: { ttlSeconds: 300, maxEntries: 2 } });
    for (const id of [1, 2, 3, 3, 2, 1]) await books.get(id, () => id);
    await cache.close();
    expect(await app.counters("detail")).toMatchObject({ hit: 3, local: 2 });
  });

  it("a stale entry is served while one caller refreshes it", async ({ app, expect }) => {
    const options = { ...ttl, staleSeconds: 300 };
    await app
      .process()
      .namespace("detail", { ...options, ttlSeconds: 0.001 })
      .get(1, () => "old");
    await sleep(5);
    const handles = times(2, () => app.process().namespace("detail", { ...options, waitMs: 60_000 }));
    const slow = heldLoader("new");
    const loader = vi.fn(slow.load);
    expect(await Promise.all(times(6, (n) => handles[n % 2]!.get(1, loader)))).toEqual(times(6, () => "old"));
    await slow.started;
    slow.finish();
    for (const books of handles) await expect.poll(() => books.get(1, loader)).toBe("new");
    expect(loader).toHaveBeenCalledTimes(1);
  });

  it("a Bloom filter stops unknown ids, and lets all pass while incomplete", async ({ app, expect }) => {
    const books = app.process().namespace("detail", { ...ttl, notFoundSeconds: 0, bloom: { capacity: 1000 } });
    expect(await books.get("before", () => "book")).toBe("book");
    await books.bloom.fill([]);
    expect(await client().strlen(`cachescope:bloom:${app.prefix}:detail:9586x7`)).toBeGreaterThan(9586 / 8);
    await books.bloom.fill(times(1000, (id) => id));
    expect(await Promise.all(times(1000, (id) => books.bloom.mightHave(id)))).not.toContain(false);
    const loader = vi.fn(() => null);
    await Promise.all(times(500, (id) => books.get(`unknown${id}`, loader)));
    expect(loader.mock.calls.length).toBeLessThan(15);

    await books.delete("created");
    await books.bump();
    expect(await books.get("created", () => "book")).toBe("book");

    async function* evictedPartWay() {
      await client().del(`cachescope:bloom:${app.prefix}:detail:9586x7`);
      yield 1;
    }
    await books.bloom.fill(evictedPartWay());
    expect(await books.get(2, () => "book")).toBe("book");
  });

  it("copies of a hot key cost one load, and a delete takes them all", async ({ app, expect }) => {
    const books = app.process().namespace("detail", { ...ttl, copies: (id) => (id === "hot" ? 4 : 1) });
    const loader = vi.fn(() => "old");
    await Promise.all(times(200, () => books.get("hot", loader)));
    const key = await app.key("detail", "hot");
    const exist = () => Promise.all(["", "#1", "#2", "#3"].map((copy) => client().exists(key + copy)));
    expect([loader.mock.calls.length, await exist()]).toEqual([1, [1, 1, 1, 1]]);
    await books.delete("hot");
    expect(await exist()).toEqual([0, 0, 0, 0]);
  });

  it("the second delete removes what a lagging replica supplied", async ({ app, expect }) => {
    const cache = app.process();
    const books = cache.namespace("detail", { ...ttl, secondDeleteMs: 500 });
    await books.delete(1);
    await books.get(1, () => "from the replica");
    await expect.poll(() => books.get(1, () => "new")).toBe("new");

    await cache.namespace("detail", { ...ttl, secondDeleteMs: 600_000 }).delete(2);
    await books.get(2, () => "from the replica");
    await cache.close();
    expect(await client().exists(await app.key("detail", "2"))).toBe(0);
  });

  it("getMany loads only what is missing, and keeps the order", async ({ app, expect }) => {
    const books = app.process().namespace<string>("detail", ttl);
    await books.get(2, () => "cached");
    const loader = vi.fn((ids: number[]) => new Map(ids.filter((id) => id < 4).map((id) => [id, `book ${id}`])));
    expect(await books.getMany([3, 2, 4, 1, 3], loader)).toEqual(["book 3", "cached", null, "book 1", "book 3"]);
    expect(loader.mock.calls.flat(2).sort()).toEqual([1, 3, 4]);
    expect(await books.getMany([1, 4, 5], (ids) => ids.map(String))).toEqual(["book 1", null, "5"]);
    expect(await books.getMany([], never)).toEqual([]);
    await expect(books.getMany([6, 7], () => [])).rejects.toThrow("must return a Map");
  });

  it("getMany splits a long list", async ({ app, expect }) => {
    const loader = vi.fn((ids: number[]) => ids);
    const ids = times(1200, (id) => id);
    expect(await app.process().namespace<number>("detail", ttl).getMany(ids, loader)).toEqual(ids);
    expect(Math.max(...loader.mock.calls.map(([missing]) => missing.length))).toBeLessThanOrEqual(1000);
  });

  it("getMany in two processes at once loads each id once", async ({ app, expect }) => {
    const loader = vi.fn((ids: number[]) => sleep(20, ids));
    const ids = times(100, (id) => id);
    const handles = times(2, () => app.process().namespace<number>("detail", { ...ttl, waitMs: 60_000 }));
    await Promise.all([handles[0]!.getMany(ids, loader), handles[1]!.getMany(ids.toReversed(), loader)]);
    expect(loader.mock.calls.flat(2)).toHaveLength(100);
  });

  it("warm-up fills what is missing, with lifetimes far apart and no misses counted", async ({ app, expect }) => {
    const cache = app.process();
    const books = cache.namespace("detail", { ...ttl, versioned: false });
    await books.set(0, "kept");
    await books.warm(
      times(100, (id) => id),
      (id) => id,
    );
    const left = await Promise.all(times(100, (id) => client().ttl(`${app.prefix}:detail:${id}`)));
    expect(Math.max(...left) - Math.min(...left)).toBeGreaterThan(100);
    expect(await books.getMany([0, 99], never)).toEqual(["kept", 99]);
    await cache.close();
    expect(await app.counters("detail")).not.toHaveProperty("miss");
  });

  it("write-through never caches a value that the origin refused or overwrote", async ({ app, expect }) => {
    let row = "";
    const slow = heldLoader(0);
    const writeThrough = async (_id: string, value: string) => {
      if (value === "invalid") throw new Error("constraint");
      if (value === "slow") await slow.load();
      row = value;
    };
    const [a, b] = times(2, () => app.process().namespace<string>("detail", { ...ttl, writeThrough }));
    await a!.set(1, "first");
    expect([row, await b!.get(1, never)]).toEqual(["first", "first"]);
    await expect(a!.set(1, "invalid")).rejects.toThrow("constraint");
    expect(await b!.get(1, () => row)).toBe("first");

    const overtaken = a!.set(1, "slow");
    await slow.started;
    await b!.set(1, "quick");
    slow.finish();
    await overtaken;
    expect(await b!.get(1, () => row)).toBe("slow");
  });

  it("write-behind survives a bump and a failing save, and another process finishes it", async ({ app, expect }) => {
    const rows = new Map<string, string>();
    const writeBehind = { save: never, intervalMs: 600_000, maxPending: 2 };
    const cache = app.process();
    const books = cache.namespace<string>("detail", { ...ttl, writeBehind });
    for (const [id, value] of [
      [1, "draft"],
      [2, "other"],
      [1, "final"],
    ] as const)
      await books.set(id, value);
    await expect(books.set(3, "one too many")).rejects.toMatchObject({ code: "overloaded" });
    await books.bump();
    expect(await books.get(1, never)).toBe("final");
    await cache.close();

    const save = (id: string, value: string) => rows.set(id, value);
    app.process().namespace("detail", { ...ttl, writeBehind: { save, intervalMs: 20 } });
    await expect.poll(() => Object.fromEntries(rows)).toEqual({ 1: "final", 2: "other" });
    await expect.poll(() => client().exists(`cachescope:pending:${app.prefix}:detail`)).toBe(0);
  });

  it("write-behind keeps a write that arrives while the one before is being saved", async ({ app, expect }) => {
    const slow = heldLoader(0);
    const saved: string[] = [];
    const save = (_id: string, value: string) => (saved.push(value), slow.load());
    const books = app.process().namespace<string>("detail", { ...ttl, writeBehind: { save, intervalMs: 20 } });
    await books.set(1, "first");
    await slow.started;
    await books.set(1, "second");
    slow.finish();
    await expect.poll(() => saved).toEqual(["first", "second"]);
  });
});

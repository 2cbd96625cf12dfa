import * as fc from "fast-check";
import { Redis } from "ioredis";
import { marked } from "marked";
import { afterAll, beforeAll, describe, expect, it, vi } from "vitest";
import { code, table, text } from "@/lib/insight/markdown";
import { rankChanges } from "@/lib/insight/rank";
import { startCachescope, type TestCachescope } from "../support/cachescope";
import { startRedis, type TestRedis } from "../support/redis";

describe("ranking", () => {
  const period = (misses: Record<string, number | null>) =>
    Object.entries(misses).map(([name, figure]) => ({ name, db: 0, figures: { misses: figure } }));
  const names = (...periods: Parameters<typeof period>[0][]) =>
    rankChanges(period(periods[0]!), period(periods[1]!)).map(({ name }) => name);

  it("puts the largest share of the whole first, and leaves out what hardly moved", () => {
    const before = { steady: 1000, tenfold: 5, surge: 1000, gone: 300, speck: 0.01 };
    expect(names(before, { steady: 1050, tenfold: 50, surge: 2000, fresh: 500, speck: 0.5 })).toEqual([
      "surge",
      "fresh",
      "gone",
      "tenfold",
    ]);
  });

  it("does not take an unknown figure for zero", () => {
    expect(names({ a: null }, { a: 500, b: 500 })).toEqual([]);
    expect(names({ a: null, b: 500 }, { a: 500, b: 500 })).toEqual([]);
  });
});

it("keeps any name as text in one cell of a Markdown table", async () => {
  const unit = fc.constantFrom(..."|`\\*_[]()<>!#&~ a\n", "<img src=x>", "&lt;");
  await fc.assert(
    fc.property(fc.string({ unit }), fc.constantFrom(text, code), (name, write) => {
      const html = marked.parse(table(["Name", "After"], [[write(name), "end"]]), { async: false });
      const cell = /<td>(.*)<\/td>\n<td>end<\/td>/.exec(html)![1]!.replace(/^<code>|<\/code>$/g, "");
      expect(cell).not.toContain("<");
      const shown = cell.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");
      expect(shown.replace(/\s/g, "")).toBe(name.replace(/\s/g, ""));
    }),
  );
});

describe("after an incident", () => {
  let redis: TestRedis;
  let app: TestCachescope;
  const crawlers: Redis[] = [];
  let range: string;

  beforeAll(async () => {
    redis = await startRedis(["slowlog-log-slower-than 0", "slowlog-max-len 5000"]);
    app = await startCachescope({ targets: [{ url: redis.url, name: "Shop <img src=x>" }] });
    await app.watching();
    await app.post("T/counters", { counters: [{ namespace: "search", hit: 1 }] });
    // History has steps of 10 s. The calm period and the incident get one each.
    const start = Math.ceil((Date.now() + 6000) / 10_000) * 10_000;
    await vi.waitUntil(() => Date.now() > start, { timeout: 30_000 });
    // One at a time, or a list could catch them all before they have given their names.
    while (crawlers.length < 10) {
      crawlers.push(new Redis(redis.url, { connectionName: "crawler", protocol: 2 }));
      await crawlers.at(-1)!.ping();
    }
    await Promise.all(Array.from({ length: 1000 }, (_, id) => crawlers[0]!.hgetall(`search:${id}`)));
    await app.post("T/counters", { counters: [{ namespace: "search", miss: 1000 }] });
    await app.post("T/deploys", { label: "v2 | *new* search" });
    await app.run("T/invalidations", { pattern: "search:*" });
    range = `from=${start}&to=${start + 10_000}`;
  });
  afterAll(async () => {
    for (const crawler of crawlers) crawler.disconnect();
    await app.stop();
    await redis.stop();
  });

  it("names the namespace, the command and the client that changed", async () => {
    const leaders = async () => {
      const { namespaces, commands, clients } = await app.get(`T/changes?${range}`);
      return [namespaces[0]?.name, commands[0]?.name, clients[0]?.name];
    };
    await expect.poll(leaders).toEqual(["search", "HGETALL", "crawler at 127.0.0.1"]);
  });

  it("compares nothing with a time that was not watched", async () => {
    expect(await app.get("T/changes?window=3600")).toMatchObject({ comparable: false, commands: [] });
  });

  it("reports the timeline, findings, figures and actions as Markdown", async () => {
    await expect.poll(() => app.get("T/report")).toContain("Opened: No memory limit");
    const report = await app.get("T/report");
    const html = marked.parse(report, { async: false });
    expect(html).toContain("<h1>Incident report: Shop &lt;img src=x&gt;</h1>");
    expect(html).toContain("<td>Deploy: v2 | *new* search</td>");
    expect(report).toMatch(/\| Hit rate \| .* \| 0% \| 0% \|/);
    expect(report).toContain("| `HGETALL` | `search:*` | 1,000 |");
    expect(report.split("## Actions taken")[1]).toMatch(/search:\\\*.*done/);
    expect(report).not.toMatch(/search:\d/);
  });
});

import { readFileSync, rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { DEFAULT_THRESHOLDS } from "@/lib/config/thresholds";
import { settingsSchema } from "@/lib/config/settings";
import { readFinding } from "@/lib/findings/records";
import { RULES } from "@/lib/findings/rules";
import { readRunbook } from "@/lib/findings/runbook";
import { ROOT_DIR } from "../support/cachescope";
import { startPostgres } from "../support/postgres";
import { tempDir } from "../support/redis";
import { HEALTHY, send, serve, stage, watch } from "./stage";

describe.concurrent("a finding's life", () => {
  test("it survives a restart of Cachescope as the same finding, and closes if mended meanwhile", async (context) => {
    const { expect } = context;
    const dataDir = tempDir();
    context.onTestFinished(() => rmSync(dataDir, { recursive: true, force: true }));
    const redis = await serve(context, []);
    await redis.client.set("shop:page:1", "x".repeat(2 ** 21), "EX", 3600);
    const first = await watch(context, redis.url, { dataDir });
    const big = await first.opens("big-key");
    await first.opens("no-maxmemory");
    await first.post(`T/findings/${big.id}/acknowledgement`);
    expect(await first.services.db.selectFrom("keptDetail").selectAll().execute()).toHaveLength(1);
    await first.stop();

    await redis.client.config("SET", "maxmemory", "64mb");
    const second = await watch(context, redis.url, { dataDir });
    await second.closes("no-maxmemory");
    expect(await second.open()).toMatchObject([
      { id: big.id, openedAt: big.openedAt, acknowledged: { by: expect.any(String) } },
    ]);
    expect(await second.history()).toHaveLength(2);
  });

  test("on PostgreSQL, another process serves a finding, and carries it on when it takes the target over", async (context) => {
    const { expect } = context;
    const postgres = await startPostgres();
    context.onTestFinished(() => postgres.stop());
    const databaseUrl = await postgres.newDatabase();
    const redis = await serve(context, []);
    const both = [await watch(context, redis.url, { databaseUrl }), await watch(context, redis.url, { databaseUrl })];
    const { id } = await both[1]!.opens("no-maxmemory");
    const watches = ({ services }: (typeof both)[number]) => [...services.targets.values()][0]?.watch !== undefined;
    await expect.poll(() => both.filter(watches).length).toBe(1);
    const [leaving, staying] = watches(both[0]!) ? both : both.toReversed();
    await leaving!.stop();

    await expect.poll(() => watches(staying!)).toBe(true);
    await staying!.judged(3);
    expect(await staying!.history()).toMatchObject([{ id, closedAt: null }]);
    expect((await staying!.get("/findings")).targets).toMatchObject([{ warning: 1 }]);
    expect((await staying!.post(`T/findings/${id}/silence`, { seconds: 60, reason: "Known" })).silenced.reason).toBe(
      "Known",
    );
  });

  test("the findings of a target that was removed are closed", async (context) => {
    const dataDir = tempDir();
    context.onTestFinished(() => rmSync(dataDir, { recursive: true, force: true }));
    const first = await watch(context, (await serve(context, [])).url, { dataDir });
    const { id } = await first.opens("no-maxmemory");
    await first.stop();
    const { services } = await watch(context, (await serve(context)).url, { dataDir });
    await context.expect.poll(() => readFinding(services.db, id)).toMatchObject({ closedAt: expect.any(Number) });
  });

  test("a silence needs a reason, is audited, holds when the trouble returns, and can be ended", async (context) => {
    const { redis, app, expect } = await stage(context, []);
    const counts = async () => (await app.get("/findings")).targets[0];
    const { id } = await app.opens("no-maxmemory");
    expect(await counts()).toMatchObject({ critical: 0, warning: 1, info: 0, worst: "No memory limit" });
    expect((await app.request("POST", `T/findings/${id}/silence`, { seconds: 60, reason: " " })).status).toBe(400);
    expect((await app.request("POST", "T/findings/nope/acknowledgement", {})).status).toBe(404);

    const { silenced } = await app.post(`T/findings/${id}/silence`, { seconds: 3600, reason: "A test box" });
    expect(await counts()).toMatchObject({ warning: 0, worst: null });
    expect((await app.get("/audit")).entries[0]).toMatchObject({ action: "silence", reason: "A test box" });
    await redis.client.config("SET", "maxmemory", "64mb");
    await app.closes("no-maxmemory");
    await redis.client.config("SET", "maxmemory", "0");
    const again = await app.opens("no-maxmemory", { silenced });
    expect(again.id).not.toBe(id);

    await app.request("DELETE", `T/findings/${again.id}/silence`);
    expect(await counts()).toMatchObject({ warning: 1 });
    await app.post(`T/findings/${again.id}/silence`, { seconds: 1, reason: "A moment" });
    await app.opens("no-maxmemory", { id: again.id, silenced: null });
  });

  test("a node that stops answering keeps its findings", async (context) => {
    const { redis, app, expect } = await stage(context, []);
    const { id } = await app.opens("no-maxmemory");
    await redis.kill();
    await app.opens("unreachable");
    await redis.restart();
    await app.closes("unreachable");
    expect(await app.open("no-maxmemory")).toMatchObject([{ id }]);
  });

  test("an invalidation that Cachescope's stop cut short is offered for resuming", async (context) => {
    const { expect } = context;
    const dataDir = tempDir();
    context.onTestFinished(() => rmSync(dataDir, { recursive: true, force: true }));
    const redis = await serve(context, HEALTHY);
    await send(redis, 100, (p, n) => p.set(`shop:detail:${n}`, "x", "EX", 3600));
    const first = await watch(context, redis.url, { dataDir });
    const job = await first.post("T/invalidations", { pattern: "shop:detail:*", secondPassSeconds: 8 });
    await expect.poll(() => redis.client.dbsize()).toBe(0);
    await first.stop();

    const second = await watch(context, redis.url, { dataDir });
    const { remedy } = await second.opens("job-interrupted", { subject: "shop:detail:*", severity: "warning" });
    expect(remedy.actions).toEqual([{ do: "resume-job", jobId: job.id }]);
    await second.post(`/jobs/${job.id}/resume`);
    await second.closes("job-interrupted");
  });
});

test("the runbook has an entry for every kind, and lists every threshold", async () => {
  const ids = (await readRunbook(ROOT_DIR)).map(({ id }) => id);
  expect(ids).toEqual(expect.arrayContaining([...RULES.map(({ kind }) => kind), "stale-content"]));
  const text = readFileSync(`${ROOT_DIR}/docs/runbook.md`, "utf8");
  expect(Object.keys(DEFAULT_THRESHOLDS).filter((name) => !text.includes(`\`${name}\``))).toEqual([]);
});

test("a threshold given as a percentage, or misspelt, is refused", () => {
  expect(() => settingsSchema.parse({ thresholds: { lowHitRateShare: 60 } })).toThrow("Give a fraction");
  expect(() => settingsSchema.parse({ thresholds: { bigKeyByte: 1 } })).toThrow("bigKeyByte");
});

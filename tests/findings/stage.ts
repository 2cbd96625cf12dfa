import { setTimeout as sleep } from "node:timers/promises";
import type { ChainableCommander } from "ioredis";
import { vi, type TestContext } from "vitest";
import type { Check, Finding } from "@/lib/api/findings";
import type { SettingsInput } from "@/lib/config/settings";
import { startCachescope } from "../support/cachescope";
import { startRedis, type TestRedis } from "../support/redis";

// Each test mostly waits for polls of a server of its own.
vi.setConfig({ maxConcurrency: 20 });

export const HEALTHY = ["maxmemory 64mb", "maxmemory-policy allkeys-lru"];

/** Watches a server until the test ends, with the questions that tests of findings ask. */
export async function watch({ expect, onTestFinished }: TestContext, url: string, settings: SettingsInput = {}) {
  // A machine that is busy with other tests really does answer slowly.
  const thresholds = { slowResponseMs: 5000, ...settings.thresholds };
  const app = await startCachescope({ targets: [{ url }], ...settings, thresholds });
  let stopping: Promise<void> | undefined;
  const stop = () => (stopping ??= app.stop());
  onTestFinished(stop);
  await app.watching();
  const open = async (kind?: string): Promise<Finding[]> =>
    (await app.get("T/findings")).findings.filter((finding: Finding) => finding.kind === (kind ?? finding.kind));
  const history = async (): Promise<Finding[]> => (await app.get("T/finding-history")).findings;

  /** Lets the rules judge this many more seconds. */
  async function judged(seconds: number) {
    const until = Date.now() + seconds * 1000;
    while ((await app.get("T/overview")).at <= until) await sleep(500);
  }

  return {
    ...app,
    stop,
    open,
    history,
    judged,
    async check(kind: string): Promise<Check | undefined> {
      return (await app.get("T/findings")).checks.find((check: Check) => check.kind === kind);
    },
    /** Waits for a finding that matches, and gives it. */
    async opens(kind: string, expected: object = {}): Promise<Finding> {
      let found: Finding[] = [];
      await expect
        .poll(async () => (found = await open(kind)), { interval: 300 })
        .toContainEqual(expect.objectContaining(expected));
      return found.find((each) => expect.objectContaining(expected).asymmetricMatch(each))!;
    },
    closes: (kind: string) => expect.poll(() => open(kind), { interval: 300, timeout: 70_000 }).toEqual([]),
    /** No warning has opened so far, even after long enough for any rule to have spoken. */
    async staysQuiet(seconds = 4) {
      await judged(seconds);
      expect((await history()).filter(({ severity }) => severity !== "info").map(({ title }) => title)).toEqual([]);
    },
    /** A sample sees a few bursts of the traffic, so on a busy machine it can take several to catch something. */
    async samplesUntil(...kinds: string[]) {
      const sampled = async () => {
        await app.run("T/traffic-samples", { seconds: 3 });
        await judged(1);
        return (await open()).map(({ kind }) => kind);
      };
      await expect.poll(sampled, { timeout: 90_000 }).toEqual(expect.arrayContaining(kinds));
    },
    async census() {
      expect((await app.run("T/scans", { pace: "full" })).state).toBe("done");
    },
  };
}

export async function serve({ onTestFinished }: TestContext, config = HEALTHY) {
  const redis = await startRedis(config);
  onTestFinished(() => redis.stop());
  return redis;
}

export async function stage(context: TestContext, config = HEALTHY, settings: SettingsInput = {}) {
  const redis = await serve(context, config);
  return { redis, app: await watch(context, redis.url, settings), expect: context.expect };
}

export async function send(redis: TestRedis, count: number, add: (pipeline: ChainableCommander, n: number) => unknown) {
  const pipeline = redis.client.pipeline();
  for (let n = 0; n < count; n++) add(pipeline, n);
  await pipeline.exec();
}

/** Runs the latest `step` over and over until the test ends, as an application would. */
export function traffic({ onTestFinished }: TestContext, first: () => Promise<unknown>, pauseMs = 250) {
  let step: (() => Promise<unknown>) | undefined = first;
  onTestFinished(() => void (step = undefined));
  void (async () => {
    while (step) await Promise.all([step().catch(() => {}), sleep(pauseMs)]);
  })();
  return (next: () => Promise<unknown>) => void (step &&= next);
}

/** Reads of a key that exists and of one that does not. */
export function reads(redis: TestRedis, hits: number, misses: number) {
  return () => redis.client.mget([...Array(hits).fill("shop:detail:0"), ...Array(misses).fill("shop:detail:none")]);
}

/** Adds to the counters that an application reports. */
export function report(redis: TestRedis, counts: Record<string, Record<string, number>>) {
  const fields = Object.entries(counts).flatMap(([name, of]) => Object.entries(of).map((field) => [name, ...field]));
  return () =>
    redis.client
      .pipeline(fields.map(([name, counter, by]) => ["hincrby", "cachescope:counters", `${counter}:${name}`, by]))
      .exec();
}

export const itemsOf = ({ evidence }: Finding) => evidence.lists.flatMap(({ items }) => items.map(({ name }) => name));

/** Keeps the server's thread busy for some milliseconds for each million rounds. */
export const spin = (redis: TestRedis, millions: number) => redis.client.eval(`for n = 1, ${millions}e6 do end`, 0);

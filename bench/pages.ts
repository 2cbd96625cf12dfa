import { setTimeout as sleep } from "node:timers/promises";
import type { Browser, Page } from "playwright-core";
import { serveBin } from "@/tests/support/bin";
import { ADMIN_TOKEN } from "@/tests/support/cachescope";
import { launchChromium } from "@/tests/support/chromium";
import { startRedis } from "@/tests/support/redis";
import { type Benchmark, median, type Result, timed } from "./harness";

const STARTS = 3;
const WATCH_SECONDS = Number(process.env.PAGE_SECONDS ?? 60);
/** A chart holds a point for each second of its window, so the heap is compared once a short window is full. */
const WINDOW_SECONDS = 15;
/** The tab is read this many times, so that a leak shows as a slope and warming up as a first step. */
const PARTS = 6;

type Reading = (metric: string) => number;
const heapMb = (read: Reading): number => read("JSHeapUsedSize") / 2 ** 20;

const newPage = (browser: Browser): Promise<Page> =>
  browser.newPage({
    viewport: { width: 1440, height: 900 },
    extraHTTPHeaders: { authorization: `Bearer ${ADMIN_TOKEN}` },
  });

/** From starting the command, with the browser already open, to a figure of the server's on the Overview. */
async function firstFigure(browser: Browser): Promise<Result> {
  const redis = await startRedis();
  const times = [];
  try {
    for (let start = 0; start < STARTS; start++) {
      const page = await newPage(browser);
      const serving = serveBin([redis.url, "--data-dir", `${redis.dir}/${start}`]);
      const figure = page
        .locator("[role=group][aria-label=Memory]")
        .getByText(/\d [KM]B/)
        .first();
      times.push(
        await timed(async () => {
          await page.goto((await serving).url, { waitUntil: "commit" });
          while (!(await figure.isVisible())) await sleep(20);
        }),
      );
      await page.close();
      await (await serving).stop();
    }
  } finally {
    await redis.stop();
  }
  const seconds = median(times) / 1000;
  return {
    measure: `Start to first figure on screen, median of ${STARTS}`,
    figure: `${seconds.toFixed(2)} s`,
    target: "under 3 s",
    met: seconds < 3,
  };
}

async function* overview(browser: Browser): AsyncGenerator<Result> {
  const app = await serveBin(["demo"]);
  try {
    const page = await newPage(browser);
    await page.goto(`${app.url}/t/bookshop?window=${WINDOW_SECONDS}`);
    await page.locator(".recharts-curve").first().waitFor({ state: "attached" });
    await sleep(WINDOW_SECONDS * 1000);

    const scripts = `performance.getEntriesByType("resource").filter(({ name }) => /\\.js($|\\?)/.test(name))`;
    const kb =
      (await page.evaluate<number>(`${scripts}.reduce((sum, script) => sum + script.encodedBodySize, 0)`)) / 1024;
    yield {
      measure: "The Overview's JavaScript as sent, charts included",
      figure: `${kb.toFixed(0)} KB`,
      target: "under 300 KB",
      met: kb < 300,
    };

    const devtools = await page.context().newCDPSession(page);
    await devtools.send("Performance.enable");
    async function use(): Promise<Reading> {
      await devtools.send("HeapProfiler.collectGarbage");
      const { metrics } = await devtools.send("Performance.getMetrics");
      return (name) => metrics.find((metric) => metric.name === name)?.value ?? NaN;
    }
    await page.evaluate(`window.shift = 0;
      new PerformanceObserver((list) => list.getEntries().forEach((entry) => (shift += entry.value))).observe({ type: "layout-shift" });`);
    const before = await use();
    let after = before;
    let warm: Reading | undefined;
    for (let part = 1; part <= PARTS; part++) {
      await sleep((WATCH_SECONDS * 1000) / PARTS);
      after = await use();
      warm ??= after;
      yield {
        measure: `The tab after ${Math.round((WATCH_SECONDS * part) / PARTS)} s`,
        figure: `${heapMb(after).toFixed(1)} MB of heap, ${after("Nodes")} DOM nodes, ${after("JSEventListeners")} listeners`,
      };
    }

    const shift = ((await page.evaluate<number>("shift")) * 60) / WATCH_SECONDS;
    yield {
      measure: `Layout shift in a minute, mean over ${WATCH_SECONDS} s of refreshes`,
      figure: shift.toFixed(4),
      target: "under 0.01",
      met: shift < 0.01,
    };
    const [first, last] = [heapMb(warm ?? before), heapMb(after)];
    yield {
      measure: "The tab's heap, from the first of those readings to the last",
      figure: `${first.toFixed(1)} to ${last.toFixed(1)} MB`,
      target: "flat: within 20%",
      met: last < first * 1.2,
    };
    const busy = (after("TaskDuration") - before("TaskDuration")) / WATCH_SECONDS;
    yield { measure: "The tab's main thread, busy", figure: `${(busy * 100).toFixed(1)}%` };
  } finally {
    await app.stop();
  }
}

const benchmark: Benchmark = async function* () {
  const browser = await launchChromium();
  try {
    yield await firstFigure(browser);
    yield* overview(browser);
  } finally {
    await browser.close();
  }
};

export default benchmark;

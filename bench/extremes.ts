import { setTimeout as sleep } from "node:timers/promises";
import type { Browser } from "playwright-core";
import { api } from "@/lib/api/index";
import { formatDuration } from "@/lib/format/time";
import { runBin, serveBin } from "@/tests/support/bin";
import { ADMIN_TOKEN } from "@/tests/support/cachescope";
import { launchChromium } from "@/tests/support/chromium";
import { farAway } from "@/tests/support/far-away";
import { startRedis, type TestRedis } from "@/tests/support/redis";
import { EXTREME_INPUTS, type ExtremeInput } from "./extreme-inputs";
import { median, timed, type Benchmark } from "./harness";
import { residentMb } from "./process-use";

type App = Awaited<ReturnType<typeof serveBin>>;
type Timings = AsyncGenerator<[measure: string, figure: string]>;

const NAMESPACE = { namespace: "shop:detail", db: 0 };
const QUERY = "name=shop:detail&namespace=shop:detail&db=0";
const PAGES = ["", "namespaces", `namespace?${QUERY}`, "keys", "memory", "slowlog", "nodes", "activity"];
const READ_ROUTES = Object.keys(api)
  .filter((route) => /^GET \/targets\/:target\/[^:]*$/.test(route))
  .map((route) => route.replace("GET /targets/:target", "T"));

const time = async (work: () => Promise<unknown>): Promise<string> => formatDuration(await timed(work));

async function until(check: () => Promise<unknown>): Promise<void> {
  while (!(await check())) await sleep(20);
}

async function command(args: string[]): Promise<void> {
  const { code, stderr } = await runBin(args, { CACHESCOPE_TOKEN: ADMIN_TOKEN });
  if (code !== 0) throw new Error(`cachescope ${args[0]} failed: ${stderr}`);
}

async function job(app: App, path: string, body: object): Promise<void> {
  const { state, error } = await app.run(path, body);
  if (state !== "done") throw new Error(`${path} ${state}: ${error}`);
}

/** The slowest of `items`, each by its median of three turns. */
async function slowest(items: string[], work: (item: string) => Promise<unknown>): Promise<string> {
  let worst = { item: "", ms: 0 };
  for (const item of items) {
    const turns = [];
    for (let turn = 0; turn < 3; turn++) turns.push(await timed(() => work(item)));
    if (median(turns) > worst.ms) worst = { item, ms: median(turns) };
  }
  return `${formatDuration(worst.ms)} (${worst.item.split("?")[0] || "overview"})`;
}

async function* looking(app: App, redis: TestRedis, browser: Browser, target: string): Timings {
  const firstEstimate = () => until(async () => (await app.get("T/keyspace")).namespaces.length > 0);
  yield ["First namespaces after start", await time(firstEstimate)];
  yield ["Census at full pace, by API", await time(() => job(app, "T/scans", { pace: "full" }))];
  const logged = Number(await redis.client.slowlog("LEN"));
  await until(async () => (await app.get("T/slowlog/summary?own=true")).count >= logged);
  yield ["Slowest read route", await slowest(READ_ROUTES, (path) => app.get(`${path}?metric=hitRate&${QUERY}`))];

  const page = await browser.newPage({ extraHTTPHeaders: { authorization: `Bearer ${ADMIN_TOKEN}` } });
  const open = async (path: string): Promise<void> => {
    await page.goto(`${app.url}/t/${target}${path && "/"}${path}`);
    await until(() => page.evaluate(`document.querySelector("h1") && !document.querySelector("[aria-busy=true]")`));
  };
  yield ["Slowest page, until nothing is loading", await slowest(PAGES, open)];
  await page.close();

  const key = await redis.client.randomkey();
  yield ["One key's details", await time(() => app.post("T/keys/inspect", { key, db: 0 }))];
  yield ["Search, first results", await time(() => app.post("T/keys/search", { pattern: "shop:detail:*" }))];
  yield ["Traffic sample of 1 s", await time(() => job(app, "T/traffic-samples", { seconds: 1 }))];
}

async function* acting(app: App, target: string): Timings {
  const preview = await app.post("T/previews", NAMESPACE);
  const estimate = () => until(async () => (await app.get(`/jobs/${preview.id}`)).result?.matched);
  yield ["Preview, first estimate", await time(estimate)];
  await app.request("POST", `/jobs/${preview.id}/cancel`);

  const where = ["--server", app.url, "--db", "0"];
  yield ["`bump`", await time(() => command(["bump", target, "shop:detail", "--force", ...where]))];
  const invalidate = ["invalidate", target, "shop:detail", "--namespace", "--pace", "full", ...where];
  yield ["`invalidate --pace full`", await time(() => command(invalidate))];
}

async function* everyFeature(input: ExtremeInput, browser: Browser): Timings {
  const redis = await startRedis();
  const relay = input.roundTripMs ? await farAway(redis.port, input.roundTripMs) : undefined;
  const { url } = relay ?? redis;
  let app: App | undefined;
  try {
    await input.fill(redis);
    yield ["`scan --pace full`", await time(() => command(["scan", url, "--pace", "full"]))];
    app = await serveBin([url, "--data-dir", `${redis.dir}/data`]);
    const target: string = (await app.get("/targets")).targets[0].id;
    yield* looking(app, redis, browser, target);
    yield* acting(app, target);
    yield ["Resident memory at the end", `${residentMb(app.child.pid).toFixed(0)} MB`];
  } finally {
    await app?.stop();
    relay?.close();
    await redis.stop();
  }
}

const benchmark: Benchmark = async function* () {
  const browser = await launchChromium();
  try {
    for (const input of EXTREME_INPUTS.filter(({ name }) => name.includes(process.env.EXTREME_INPUT ?? "")))
      for await (const [measure, figure] of everyFeature(input, browser))
        yield { measure: `${input.name}: ${measure}`, figure };
  } finally {
    await browser.close();
  }
};

export default benchmark;

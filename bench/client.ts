import { execFileSync, fork } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { formatCount, formatPercent } from "@/lib/format/numbers";
import { startRedis } from "@/tests/support/redis";
import type { Library } from "./client/libraries";
import type { Trial } from "./client/worker";
import type { Result } from "./harness";

const OURS = "cachescope-client";
const LIBRARIES: Library[] = [OURS, "BentoCache", "cache-manager", "plain cache-aside"];

const here = (path: string): string => join(import.meta.dirname, path);

/** Starts a trial in several processes at the same moment, and adds up their figures. */
async function run(port: number, trial: Trial, library: Library, processes = 1): Promise<number> {
  const workers = Array.from({ length: processes }, () => fork(here("client/worker.ts"), [trial, library, `${port}`]));
  const hear = (): Promise<unknown[]> =>
    Promise.all(
      workers.map((worker) =>
        Promise.race([
          once(worker, "message").then(([message]) => message as unknown),
          once(worker, "close").then(() => Promise.reject(new Error(`${library} failed the trial "${trial}".`))),
        ]),
      ),
    );
  try {
    await hear();
    for (const worker of workers) worker.send("go");
    return (await hear()).reduce((sum: number, figure) => sum + Number(figure), 0);
  } finally {
    for (const worker of workers) worker.kill();
  }
}

async function inTurn(measure: (library: Library) => Promise<number>): Promise<number[]> {
  const figures: number[] = [];
  for (const library of LIBRARIES) figures.push(await measure(library));
  return figures;
}

const listed = (figures: number[]): string =>
  LIBRARIES.map((library, index) => `${library} ${formatCount(Math.round(figures[index] ?? NaN))}`).join("; ");

export default async function* client(): AsyncGenerator<Result> {
  if (!existsSync(here("peers/node_modules")))
    execFileSync("npm", ["ci", "--ignore-scripts", "--loglevel=error"], { cwd: here("peers") });
  const { port, stop } = await startRedis();
  try {
    const loads = await inTurn((library) => run(port, "cold", library, 4));
    yield {
      measure: "Loads for 1,000 callers in 4 processes on one cold key",
      figure: listed(loads),
      target: "1",
      met: loads[0] === 1,
    };

    const rates = await inTurn((library) => run(port, "hits", library));
    const [ours = NaN, bento = NaN, manager = NaN] = rates;
    const lead = ours / Math.max(bento, manager);
    yield {
      measure: "Hits a second from Redis, 100 callers",
      figure: `${lead.toFixed(1)}x: ${listed(rates)}`,
      target: "2x the faster peer",
      met: lead >= 2,
    };

    const cost = await run(port, "reporting", OURS);
    yield { measure: "Cost of reporting", figure: formatPercent(cost), target: "under 2%", met: cost < 0.02 };

    const peaks = await Promise.all(LIBRARIES.map((library) => run(port, "expiry", library)));
    const divisor = (peaks.at(-1) ?? NaN) / (peaks[0] ?? NaN);
    yield {
      measure: "Peak loads a second when 3,000 keys written together expire",
      figure: `1/${Math.floor(divisor)}: ${listed(peaks)}`,
      target: "1/20 of plain cache-aside",
      met: divisor >= 20,
    };
  } finally {
    await stop();
  }
}

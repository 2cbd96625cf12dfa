import { MAX_NAME_LENGTH } from "@/lib/api/traffic";
import { forTarget } from "@/lib/config/target";
import type { PrometheusEndpoint } from "@/lib/config/traffic";
import { codeOf, messageOf } from "@/lib/errors/problem";
import type { Watch } from "@/lib/feature/services";
import { readClassifier } from "@/lib/keyspace/stored";
import { utf8Bytes } from "@/lib/redis/key-text";
import { NO_DB } from "../tally";
import { parseExposition, rulesFor, startTimeIn, type Reading } from "./exposition";
import { addressesOf, fetchPage } from "./fetch-page";
import type { Ledger } from "./ledger";
import { ScrapeTrail } from "./scrape-trail";

const TIMEOUT_MS = 3500;
const CAUSES: Record<string, string> = {
  ABORT_ERR: "it did not answer in time",
  ECONNREFUSED: "nothing is listening there",
  ENOTFOUND: "its host name does not resolve",
};

/** Scrapes the endpoints that the settings name for a target, and tells the ledger what they have counted. */
export class Scraper {
  problems: string[] = [];
  private trails = new Map<string, ScrapeTrail>();

  constructor(
    private readonly watch: Watch,
    private readonly ledger: Ledger,
  ) {}

  get endpoints(): PrometheusEndpoint[] {
    const { services, target } = this.watch;
    return forTarget(target, services.settings().prometheusEndpoints);
  }

  /** Gives whether any endpoint answered. */
  async read(): Promise<boolean> {
    const problems = new Set<string>();
    const trails = new Map<string, ScrapeTrail>();
    let answered = false;
    const reads = this.endpoints.map(async (endpoint) => {
      const say = (problem: string): unknown => problems.add(`The metrics endpoint “${endpoint.name}” ${problem}.`);
      const fail = (error: unknown): unknown =>
        say(`cannot be read: ${CAUSES[codeOf(error) ?? ""] ?? messageOf(error)}`);
      const scrape = async (address: string): Promise<void> => {
        const id = `${address} ${JSON.stringify(endpoint)}`;
        const trail = this.trails.get(id) ?? new ScrapeTrail();
        trails.set(id, trail);
        const page = await fetchPage(endpoint, address, AbortSignal.timeout(TIMEOUT_MS));
        const readings = parseExposition(page, rulesFor(endpoint));
        await this.count(endpoint, trail.next(readings, startTimeIn(page)));
        answered = true;
        if (readings.size === 0) say("has no cache counters that are known; name them as hitMetric and missMetric");
        if (trail.jumping)
          say("keeps resetting, as several processes behind one address do, so it is not counted; name each process");
      };
      await addressesOf(endpoint.url).then((all) => Promise.all(all.map((one) => scrape(one).catch(fail))), fail);
    });
    await Promise.all(reads);
    this.trails = trails;
    this.problems = [...problems].sort();
    return answered;
  }

  private async count(endpoint: PrometheusEndpoint, rises: readonly Reading[]): Promise<void> {
    const { ledger, watch } = this;
    const { prefix = "", namespace = endpoint.name } = endpoint;
    const classifier = rises.some(({ rule }) => rule.holdsKey) ? await readClassifier(watch) : undefined;
    const dbs = watch.redis.databases;
    const rowName = (key: string): string | undefined => {
      const rows = dbs.flatMap((db) =>
        [key, `bentocache:${key}`].flatMap((full) => classifier?.rowOf(db, utf8Bytes(full)) ?? []),
      );
      return (rows[0] ?? classifier?.nearestRow(0, utf8Bytes(key)))?.name;
    };
    // An application that also reports a namespace directly is counting the same reads.
    const direct = new Set(
      [...ledger.reporters.byId.values()].flatMap(({ via, name }) => (via === "hash" ? name : [])),
    );
    for (const { rule, name, value } of rises) {
      // There is a series for each key, and most stand still.
      if (rule.holdsKey && value === 0) continue;
      const own = name && (rule.holdsKey ? rowName(prefix + name) : prefix + name);
      const known = (own || prefix + namespace).slice(0, MAX_NAME_LENGTH);
      if (!direct.has(known)) ledger.count(NO_DB, known, "prometheus", rule.counter, value);
    }
  }
}

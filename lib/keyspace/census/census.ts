import type { Pace } from "@/lib/api/keyspace";
import type { DeclaredNamespace } from "@/lib/config/keyspace";
import { isFault } from "@/lib/redis/fault";
import type { RedisTarget } from "@/lib/redis/target";
import { COUNTING_WOULD_TOUCH } from "../elements";
import { Walk } from "../walk";
import { Count } from "./count";
import { followUp, keysToTopUp } from "./follow-up";
import { BIG_KEYS_LISTED } from "./notable";
import { Report, type CensusRecord } from "./report";

export interface CensusOptions {
  target: RedisTarget;
  /** The share of each server's thread to take, or 1 to go flat out. */
  duty: number;
  declared?: DeclaredNamespace[];
  /** What the application is known to call its namespaces. */
  names?: string[];
  onReplicas?: boolean;
  signal?: AbortSignal;
  /** How long to wait for a target that is down from the start. */
  firstPatienceMs?: number;
}

/** The promise is 5%. Waking a server after such long rests costs it more than the pacer can see. */
export const DUTY: Record<Pace, number> = { gentle: 0.04, full: 1 };
/** What a census may add to `keyspace_hits`, as other monitors see it. */
const LOOKUPS = { perKey: 0.1, besides: 4900 };
/** Lets the server run ahead while our code is still being compiled. */
const KEYS_IN_HAND = 100_000;
const MAX_TOP_UP = 30_000;
/** A census can live with a slot that is left migrating, so it waits less long than a delete does. */
const STEADY_WITHIN_MS = 5000;

/** One count of every key of a target. */
export class CensusRun {
  readonly startedAt = Date.now();
  private readonly from = performance.now();
  private readonly count: Count;
  private readonly walk: Walk;
  private readonly caveats = new Set<string>();

  constructor(private readonly options: CensusOptions) {
    const { declared = [], ...rest } = options;
    this.count = new Count(declared, () => this.expectedKeys);
    this.walk = new Walk({
      ...rest,
      purpose: "census",
      keysInHand: KEYS_IN_HAND,
      steadyWithinMs: STEADY_WITHIN_MS,
      onPage: (page) => this.count.addPage(page),
      onRestart: (lanes) => this.count.forget(lanes),
      onRefusedDb: (db, fault) => this.caveats.add(`Database ${db} is left out: ${fault.message}`),
    });
  }

  get progress(): number {
    return this.walk.progress;
  }

  get secondsLeft(): number | null {
    const { progress } = this;
    return progress > 0 ? Math.round((((performance.now() - this.from) / progress) * (1 - progress)) / 1000) : null;
  }

  get scannedKeys(): number {
    return this.count.keys;
  }

  get expectedKeys(): number {
    return this.walk.lanes.reduce((sum, { expected }) => sum + (expected ?? 0), 0);
  }

  /** The whole keyspace as the keys so far suggest. */
  estimate(): CensusRecord {
    return new Report(this.count, this.options.names).describe({
      complete: false,
      startedAt: this.startedAt,
      caveats: [...this.caveats],
      elementsMissing: null,
    });
  }

  async run(): Promise<CensusRecord> {
    const { settled } = await this.walk.run();
    if (!settled) this.caveats.add("Slots were moving between shards, so a few keys may be missed or counted twice.");
    const report = new Report(this.count, this.options.names);
    const quiet = await this.followUp(report);
    return report.describe({
      complete: true,
      startedAt: this.startedAt,
      caveats: [...this.caveats],
      elementsMissing: quiet ? null : COUNTING_WOULD_TOUCH,
    });
  }

  /** Spends the look-ups that the sample has left on version keys, big keys and small namespaces, in that order. */
  private async followUp(report: Report): Promise<boolean> {
    const versionKeys = report.versionKeys.credible.map((entry) => ({ ...entry.seen, ...entry }));
    const spare = this.count.keys * LOOKUPS.perKey + LOOKUPS.besides - this.count.lookups - versionKeys.length;
    const large = report.large.slice(0, Math.max(BIG_KEYS_LISTED, spare / 6));
    const small = keysToTopUp(report.rows, Math.min(MAX_TOP_UP, Math.floor((spare - large.length * 3) / 2)));
    const answers = [...Map.groupBy(this.count.notables.keys(), ({ node }) => node).values()].map((lanes) =>
      followUp(lanes, { large, small, versionKeys }, this.options.duty, this.options.signal).catch((error: unknown) => {
        if (!isFault(error)) throw error;
        this.caveats.add(`Some big keys and small namespaces were not probed: ${error.message}`);
        return true;
      }),
    );
    return (await Promise.all(answers)).every(Boolean);
  }
}

import type { SlowEntry } from "@/lib/api/slowlog";
import { stateOf, type Watch } from "@/lib/feature/services";
import { censusState } from "@/lib/keyspace/collector";
import { declaredFor } from "@/lib/keyspace/stored";
import type { CommandUse } from "@/lib/metrics/command-use";
import { liveMetrics } from "@/lib/metrics/live";
import type { RedisNode } from "@/lib/redis/node";
import { currentClients } from "@/lib/slowlog/clients";
import { recentSlowlog } from "@/lib/slowlog/recent";
import { startOf } from "@/lib/store/tiers";
import type { Observed, Outage, SlowCall } from "../observed";
import { Activity } from "./activity";
import { Censuses } from "./censuses";
import { describeNode } from "./nodes";
import { outagesAfterPoll, readSlotsDown } from "./outages";
import { Traffic } from "./traffic";

/** How often the store is read while something is going on, and while nothing is. */
const STORE_EVERY_MS = { lively: 1900, idle: 9900 };
/** Long enough after the last command for each collector to have noticed what it did. */
const LIVELY_FOR_MS = 12_000;
const SCANS_KEPT_MS = 120_000;

const slowCallsOf = stateOf((entries: readonly SlowEntry[]): SlowCall[] =>
  entries.map((entry) => ({ ...entry, durationUs: entry.durationUs ?? 0 })).reverse(),
);

/** Gathers what the collectors know of a target, into the rules' input. */
export class Observer {
  private readonly startedAt = Date.now();
  private readonly censuses: Censuses;
  private readonly activity: Activity;
  private readonly traffic: Traffic;
  private readonly commands = new WeakMap<RedisNode, CommandUse[]>();
  private readonly scannedSeconds = new Set<number>();
  private outages: Outage[] = [];
  private livelyAt = this.startedAt;
  private storeReadAt = 0;
  private inputs: unknown[] = [];

  constructor(private readonly watch: Watch) {
    this.censuses = new Censuses(watch);
    this.activity = new Activity(watch);
    this.traffic = new Traffic(watch);
    liveMetrics(watch).events.on("commands", (node, use) => this.commands.set(node, use));
  }

  /** Notes what would be lost by the next poll, and tells whether there is anything new to judge. */
  poll(now: number): boolean {
    const { watch, scannedSeconds } = this;
    const t = startOf(now, 1);
    // A short census begins and ends between two polls.
    if (censusState(watch).running || this.censuses.isBehind) scannedSeconds.add(t).add(t + 1000);
    for (const second of scannedSeconds) if (now - second > SCANS_KEPT_MS) scannedSeconds.delete(second);
    this.censuses.noteLosses(now);
    this.outages = outagesAfterPoll(watch, this.outages, now);

    const inputs = [...this.traffic.sources, recentSlowlog(watch).entries];
    const changed = inputs.some((input, index) => input !== this.inputs[index]);
    this.inputs = inputs;
    const last = liveMetrics(watch).total.seconds.at(-1);
    const { stoppedJobs, versions } = this.activity.view;
    const awaitsRemedy = stoppedJobs.length > 0 || versions.some(({ resetAt }) => resetAt !== null);
    if (last?.commands || last?.rejectedConnections || this.outages.length > 0 || awaitsRemedy) this.livelyAt = now;
    return changed || this.censuses.isBehind || now - this.livelyAt < LIVELY_FOR_MS;
  }

  async observe(now: number): Promise<Observed> {
    const { watch, censuses, activity } = this;
    const { redis, target, services } = watch;
    const everyMs = STORE_EVERY_MS[now - this.livelyAt < LIVELY_FOR_MS ? "lively" : "idle"];
    // The clock may have been set back.
    if (Math.abs(now - this.storeReadAt) >= everyMs) {
      await activity.refresh(now);
      this.storeReadAt = now;
    }
    await censuses.refresh(activity.knowledge, now);
    const slotsDown = await readSlotsDown(redis);
    const live = liveMetrics(watch);
    const { entries, problem } = recentSlowlog(watch);
    return {
      now,
      startedAt: this.startedAt,
      name: target.name,
      thresholds: services.settings().thresholds,
      clustered: redis.mode === "cluster",
      nodes: redis.nodes.flatMap((node) => {
        const described = describeNode(node);
        const { seconds, tens } = live.node(node);
        const [commands, clients] = [this.commands.get(node) ?? null, () => currentClients(node)];
        return described ? { ...described, seconds, tens, commands, clients } : [];
      }),
      outages: this.outages,
      total: live.total,
      wasScanning: (t) => this.scannedSeconds.has(t),
      slotsDown,
      declared: declaredFor(watch),
      slowLog: problem !== null && entries.length === 0 ? { lacks: `the slow log. ${problem}` } : slowCallsOf(entries),
      ...censuses.view(now),
      ...activity.view,
      ...this.traffic.view(now),
    };
  }
}

import { EventEmitter } from "node:events";
import type { TargetStatus } from "@/lib/api/metrics";
import { stateOf, type Watch } from "@/lib/feature/services";
import type { RedisNode } from "@/lib/redis/node";
import { startOf } from "@/lib/store/tiers";
import type { CommandUse } from "./command-use";
import { addSample, emptySample, type Sample } from "./sample";
import { CONNECTING } from "./status";

const SECONDS_KEPT = 120;
const TENS_KEPT = 90;

/** The newest samples of a node or a target, oldest first. An outage leaves no sample. */
export class RecentSamples {
  /** Two minutes, a second each. */
  readonly seconds: Sample[] = [];
  /** Fifteen minutes, 10 s each. The last is still filling. */
  readonly tens: Sample[] = [];

  add(sample: Sample): void {
    const start = startOf(sample.t, 10);
    const open = this.tens.at(-1);
    if (open?.t === start) addSample(open, sample);
    else if (this.tens.push(addSample(emptySample(start), sample)) > TENS_KEPT) this.tens.shift();
    if (this.seconds.push(sample) > SECONDS_KEPT) this.seconds.shift();
  }
}

interface Events {
  /** After each second's poll, answered or not. */
  poll: [];
  /** What the application ran on a node in the last `ms`, every few seconds. */
  commands: [node: RedisNode, use: CommandUse[], ms: number];
}

/** What the process that watches a target knows of it right now, without the store. */
class LiveMetrics {
  readonly events = new EventEmitter<Events>().setMaxListeners(0);
  readonly total = new RecentSamples();
  status: TargetStatus = CONNECTING;
  /** Polls made, and seconds in which none was because this process was too busy. */
  readonly polls = { made: 0, missed: 0 };
  private readonly ofNode = stateOf((_: RedisNode) => new RecentSamples());

  constructor(private readonly watch: Watch) {}

  node(node: RedisNode): RecentSamples {
    return this.watch.redis.nodes.length === 1 ? this.total : this.ofNode(node);
  }
}

export const liveMetrics = stateOf((watch: Watch) => new LiveMetrics(watch));

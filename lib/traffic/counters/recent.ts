import { startOf } from "@/lib/store/tiers";
import type { Tick } from "../rollups";
import { addTallies, type Tally } from "../tally";

/** A little over the five minutes that findings and the default range look back. */
const KEPT_MS = 320_000;
const BLOCK_SECONDS = 30;

/** Ticks that follow one another, and their sum. */
interface Block {
  start: number;
  ticks: Tick[];
  sums: Map<string, Tally>;
}

/** The last few minutes' ticks. They are summed in blocks as they come, so that a request adds up a few of them only. */
export class RecentTicks {
  /** Everything counted after this time is here. */
  since = Date.now();
  private readonly blocks: Block[] = [];

  /** Oldest first. */
  get ticks(): Tick[] {
    return this.blocks.flatMap(({ ticks }) => ticks);
  }

  add(tick: Tick): void {
    const { blocks } = this;
    const start = startOf(tick.at, BLOCK_SECONDS);
    const last = blocks.at(-1);
    const block: Block = last?.start === start ? last : { start, ticks: [], sums: new Map() };
    if (block !== last) blocks.push(block);
    block.ticks.push(tick);
    addTallies(block.sums, tick.tallies);
    while (tick.at - (blocks[1]?.start ?? tick.at) > KEPT_MS) this.since = blocks.shift()?.ticks.at(-1)?.at ?? 0;
  }

  /** Adds up the ticks that ended after `from` and no later than `to`: all their tallies, or those of `ids`. */
  sum(from: number, to: number, ids?: readonly string[]): Map<string, Tally> {
    const total = new Map<string, Tally>();
    for (const { ticks, sums } of this.blocks) {
      const within = ticks.filter(({ at }) => at > from && at <= to);
      if (within.length === ticks.length) addTallies(total, sums, ids);
      else for (const { tallies } of within) addTallies(total, tallies, ids);
    }
    return total;
  }
}

import type { NewEvent } from "@/lib/activity/events";
import { isFault } from "@/lib/redis/fault";
import type { InfoReading, RedisNode } from "@/lib/redis/node";
import { commandUse, type CommandUse } from "./command-use";
import { OffsetTrail } from "./lag";
import { sameProcess, sampleOf } from "./readings";
import { addSample, type Sample } from "./sample";

const COMMANDS_EVERY_MS = 4500;

export interface NodeNews {
  event(event: NewEvent): void;
  commands(node: RedisNode, use: CommandUse[], ms: number): void;
}

/** Polls one node at its own pace, so that a frozen node holds up no other. */
export class NodePoller {
  readonly trail = new OffsetTrail();
  private polling: Promise<void> | undefined;
  private reading: InfoReading | undefined;
  private commands: InfoReading | undefined;
  private commandsDue = 0;
  private fresh: Sample | undefined;

  constructor(
    private readonly node: RedisNode,
    private readonly news: NodeNews,
  ) {}

  /** Starts a poll, unless the last is still waiting for its answer. */
  poll(): Promise<void> {
    return (this.polling ??= this.read()
      .catch((error: unknown) => {
        // The node keeps its own failure, for the target's status.
        if (!isFault(error)) throw error;
      })
      .finally(() => (this.polling = undefined)));
  }

  /** What has arrived since the last call. */
  take(): Sample | undefined {
    const sample = this.fresh;
    this.fresh = undefined;
    return sample;
  }

  private async read(): Promise<void> {
    const { node, reading: before } = this;
    // PING goes first: right after a reply, it would slip into the gap between two slow commands.
    const pingMs = await node.ping();
    const now = (this.reading = await node.info());
    const sample = sampleOf(0, before, now);
    if (pingMs !== null) Object.assign(sample, { pings: 1, pingUs: Math.round(pingMs * 1000) });
    this.fresh = this.fresh ? addSample(this.fresh, sample) : sample;
    const offset = now.info.number("master_repl_offset");
    if (offset !== null && now.info.number("connected_slaves") !== null && node.role === "primary")
      this.trail.mark(now.clock, offset);
    if (before && !sameProcess(before.info, now.info)) this.noteNewProcess(before, now);

    if (now.clock >= this.commandsDue) await this.readCommands();
  }

  private noteNewProcess(before: InfoReading, now: InfoReading): void {
    const { address } = this.node;
    const restarted = (now.info.number("uptime_in_seconds") ?? 0) <= (now.clock - before.clock) / 1000 + 1;
    this.commands = undefined;
    this.commandsDue = 0;
    this.news.event(
      restarted
        ? { kind: "restart", subject: address, label: `${address} restarted` }
        : { kind: "failover", subject: address, label: `Another server now answers at ${address}` },
    );
  }

  private async readCommands(): Promise<void> {
    const { node, commands: before } = this;
    this.commandsDue = performance.now() + COMMANDS_EVERY_MS;
    const now = (this.commands = await node.infoSection("commandstats"));
    const use = before && commandUse(before, now);
    if (!use) return;
    this.news.commands(node, use, Math.round(now.clock - before.clock));
    for (const { command } of node.role === "primary" ? use : [])
      if (command === "flushdb" || command === "flushall")
        this.news.event({
          kind: "flush",
          subject: node.address,
          label: `${command.toUpperCase()} ran on ${node.address}`,
        });
  }
}

import type { LogKind } from "@/lib/api/slowlog";
import { isFault } from "@/lib/redis/fault";
import { infoNumber, type Info } from "@/lib/redis/info";
import type { RedisNode } from "@/lib/redis/node";
import { asFields, asText, type Command, type Reply } from "@/lib/redis/reply";
import { catchUp, isAt, MAX_READ, type News } from "./catch-up";
import { parseLog, type LoggedCommand } from "./reply";
import { replyRoom } from "./reply-room";
import { LOG_SETTINGS, type LogState, type SlowlogState } from "./state";

const SETTINGS_EVERY_MS = 5 * 60_000;
const REFUSED_EVERY_MS = 5 * 60_000;
/** A log that takes every command of a busy server would otherwise keep both of us busy. */
const REST_MS_PER_ENTRY = 0.2;
const USUAL_ENTRY_BYTES = 256;
const IDLE_EVERY_MS = 10_000;
const LARGE_LOGS_EVERY_MS = 4500;
/** Entries have whole seconds, so a smaller difference between the server's clock and ours is not worth mending. */
const LEAST_SKEW_MS = 2000;

export interface Reading extends News {
  state: LogState;
  /** What to add to the server's time to get ours. */
  skewMs: number;
}

interface Read {
  clock: number;
  /** The application's commands so far. While they stand still, so does the log. */
  commands: number | null;
  run: string | null;
  restUntil: number;
}

/** Reads one node's logs, each only when it may have changed. */
export class NodeLogs {
  private settings: { values: Map<string, Reply>; run: string | null; clock: number } | undefined;
  private readonly lastRead = new Map<LogKind, Read>();
  private readonly newest = new Map<LogKind, LoggedCommand>();

  constructor(private readonly node: RedisNode) {}

  settingsMayHaveChanged(): void {
    this.settings = undefined;
    for (const read of this.lastRead.values()) read.commands = null;
  }

  /** `flooded` reads the slow log even though no INFO has shown new commands yet. */
  async read(known: SlowlogState, flooded: boolean): Promise<Reading[]> {
    const { latest } = this.node;
    if (!latest) return [];
    const { info, own, clock } = latest;
    const run = info.text("run_id");
    const processed = info.number("total_commands_processed");
    const commands = processed === null ? null : processed - own.commands;
    const serverUs = info.number("server_time_usec");
    const skew = serverUs === null ? 0 : Date.now() - (performance.now() - clock) - serverUs / 1000;
    const skewMs = Math.abs(skew) < LEAST_SKEW_MS ? 0 : Math.round(skew / 1000) * 1000;

    const readings: Reading[] = [];
    for (const log of this.logs) {
      const before = this.lastRead.get(log);
      const idle = commands !== null && commands === before?.commands;
      const pause = idle ? IDLE_EVERY_MS : log === "slow" ? 0 : LARGE_LOGS_EVERY_MS;
      const early = before && (performance.now() < before.restUntil || (clock - before.clock < pause && !flooded));
      if (early && before.run === run) continue;
      const reading = await this.readLog(log, info, known);
      const restMs = reading.state.refusal ? REFUSED_EVERY_MS : reading.entries.length * REST_MS_PER_ENTRY;
      this.lastRead.set(log, { clock, commands, run, restUntil: performance.now() + restMs });
      readings.push({ ...reading, skewMs });
    }
    return readings;
  }

  /** Asking Redis for COMMANDLOG would only add to its count of errors. An older Valkey refuses it, and is not asked again. */
  private get logs(): LogKind[] {
    return this.node.latest?.info.text("valkey_version") ? ["slow", "large-request", "large-reply"] : ["slow"];
  }

  private async readLog(log: LogKind, info: Info, known: SlowlogState): Promise<Omit<Reading, "skewMs">> {
    const { node } = this;
    const run = info.text("run_id");
    const atAddress = [...known.logs, ...known.retired].filter((it) => it.node === node.address && it.log === log);
    const sameServer = atAddress.find((it) => it.run === run);
    const last = (sameServer ?? atAddress[0])?.last ?? null;
    // The server may have restarted between an INFO and our read, which then left its mark under the old `run_id`. Only
    // the whole entry can tell that from a look-alike in a new log.
    const remembered = this.newest.get(log);
    const mark = remembered && last && isAt(remembered, last) ? remembered : (sameServer?.last ?? null);
    const before = this.lastRead.get(log);
    const uptimeMs = 1000 * (info.number("uptime_in_seconds") ?? Infinity);
    // What a server dropped before we knew it is no gap in our record.
    const followed = sameServer
      ? sameServer.refusal === null
      : before && uptimeMs < performance.now() - before.clock + 2000;
    const values = await this.readSettings(run);
    const setting = (name: string): number | null => (values.has(name) ? Number(asText(values.get(name))) : null);
    const state: LogState = {
      node: node.address,
      log,
      run,
      last: mark && last,
      threshold: setting(LOG_SETTINGS[log].threshold),
      maxLength: infoNumber(asText(values.get(LOG_SETTINGS[log].maxLength))),
      refusal: null,
    };
    const get = (count: number): Command =>
      log === "slow" ? ["SLOWLOG", "GET", count] : ["COMMANDLOG", "GET", count, log];
    const most = Math.min(MAX_READ, Math.floor(replyRoom(info) / USUAL_ENTRY_BYTES));
    try {
      const news = await catchUp(async (count) => parseLog(await node.call(get(count))), mark, most);
      const newest = news.entries.at(-1);
      if (newest) {
        state.last = { id: newest.id, seconds: newest.seconds, amount: newest.amount };
        this.newest.set(log, { ...newest, words: [] });
      }
      return { entries: news.entries, missed: followed ? news.missed : 0, state };
    } catch (error) {
      if (!isFault(error, "forbidden", "failed")) throw error;
      return { entries: [], missed: 0, state: { ...state, refusal: error.message } };
    }
  }

  private async readSettings(run: string | null): Promise<Map<string, Reply>> {
    if (this.settings?.run !== run || performance.now() - this.settings.clock > SETTINGS_EVERY_MS) {
      const patterns =
        this.logs.length > 1 ? ["slowlog-log-slower-than", "slowlog-max-len", "commandlog-*"] : ["slowlog-*"];
      const [reply] = await this.node.pipeline([["CONFIG", "GET", ...patterns]]);
      this.settings = { values: asFields(isFault(reply) ? null : reply), run, clock: performance.now() };
    }
    return this.settings.values;
  }
}

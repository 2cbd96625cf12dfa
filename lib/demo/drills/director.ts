import pLimit from "p-limit";
import type { Drill, DrillState } from "@/lib/api/demo";
import { Problem } from "@/lib/errors/problem";
import type { Stop } from "../pace";
import { bigKey } from "./big-key";
import { expiryCliff } from "./expiry-cliff";
import { hotKey } from "./hot-key";
import { keys } from "./keys";
import { memoryFull } from "./memory-full";
import { penetration } from "./penetration";
import type { DrillScript, Stage } from "./script";
import { stampede } from "./stampede";

const SCRIPTS = [penetration, stampede, expiryCliff, bigKey, hotKey, keys, memoryFull];

/** Starts, remedies and stops the drills. */
export class Director {
  private readonly playing = new Map<DrillScript, { state: DrillState; stop: Stop }>();
  /** So that a double click cannot leave traffic that nothing stops. */
  private readonly inTurn = pLimit(1);

  constructor(private readonly stage: Stage) {}

  list(): Drill[] {
    return SCRIPTS.map((script) => this.describe(script));
  }

  async change(id: string, state: DrillState): Promise<Drill> {
    const script = SCRIPTS.find((each) => each.id === id);
    if (!script) throw new Problem("not-found", "There is no such drill.");
    await this.inTurn(() => this.apply(script, state));
    return this.describe(script);
  }

  async close(): Promise<void> {
    await this.inTurn(() => this.playing.forEach(({ stop }) => stop()));
  }

  private describe(script: DrillScript): Drill {
    const { id, title, story, findings, remedy, code } = script;
    return { id, title, story, findings, remedy, code, state: this.playing.get(script)?.state ?? "stopped" };
  }

  private async apply(script: DrillScript, state: DrillState): Promise<void> {
    if (this.describe(script).state === state) return;
    if (script !== memoryFull && state !== "stopped" && this.describe(memoryFull).state === "running")
      throw new Problem("refused", "Redis has no room for this drill. Remedy or stop “Memory full” first.");
    this.playing.get(script)?.stop();
    this.playing.delete(script);
    if (state === "stopped") await script.clear?.(this.stage);
    else this.playing.set(script, { state, stop: await script.play(this.stage, state === "remedied") });
  }
}

import { Batch, BulkPipe } from "@/lib/redis/bulk";
import { isFault, type RedisFault } from "@/lib/redis/fault";
import type { ByteString } from "@/lib/redis/key-text";
import type { RedisNode } from "@/lib/redis/node";
import { PROBE } from "./monitor-line";

export interface Probe {
  db: number;
  key: ByteString;
  bytes?: number | null;
  refused?: boolean;
}

/** Looks for keys in any database on one connection, without waiting for a SELECT to be answered. */
export class Prober {
  /** The quickest answer so far. */
  roundTripMs = Infinity;
  /** Why no key can be looked for, in which case none is. */
  refusal: RedisFault | undefined;
  private db = 0;
  private readonly refused = new Set<number>();

  private constructor(private readonly pipe: BulkPipe) {
    pipe.onTiming = (ms) => (this.roundTripMs = Math.min(this.roundTripMs, ms));
  }

  static async open(node: RedisNode): Promise<Prober> {
    const prober = new Prober(await BulkPipe.open(node, "probe"));
    await prober.probe([{ db: 0, key: "cachescope:absent:0" }]);
    prober.refusal = node.capabilities.refusal("memory|usage");
    return prober;
  }

  close(): void {
    this.pipe.close();
  }

  /** Sets each probe's `bytes`, or `refused`. The server runs them in the order given. */
  async probe(probes: readonly Probe[]): Promise<void> {
    if (this.refusal) return;
    const batch = new Batch();
    const asked: (Probe | number)[] = [];
    for (const probe of probes) {
      if (probe.db !== this.db || this.refused.has(probe.db)) {
        batch.add(["SELECT", (this.db = probe.db)]);
        asked.push(probe.db);
      }
      batch.each(PROBE, [probe.key], ["SAMPLES", 1]);
      asked.push(probe);
    }
    for (const [index, reply] of (await this.pipe.send(batch)).entries()) {
      const probe = asked[index];
      if (typeof probe === "number") {
        if (isFault(reply)) this.refused.add(probe);
      } else if (probe && (isFault(reply) || this.refused.has(probe.db))) probe.refused = true;
      else if (probe) probe.bytes = reply === null ? null : Number(reply);
    }
  }
}

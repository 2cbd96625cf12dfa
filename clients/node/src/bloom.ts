import { createHash, randomInt } from "node:crypto";
import { idText, type Id } from "./keys";
import type { Link } from "./link";
import { inRange } from "./options";

/** Bit 0 says that the filter is complete, and the next 31 hold the token of the latest fill. */
const HEADER_BITS = 32;
const IDS_PER_COMMAND = 200;

// If the key was evicted part-way, the token went with it and the filter stays incomplete.
const COMPLETE = `
if redis.call('BITFIELD', KEYS[1], 'GET', 'u31', 1)[1] == tonumber(ARGV[1]) then redis.call('SETBIT', KEYS[1], 0, 1) end`;

/** The ids that exist, as a bitmap that all processes share. Until it is filled, or once lost, it lets every id pass. */
export class BloomFilter {
  private readonly key: string;
  private readonly bits: number;
  private readonly hashes: number;

  constructor(
    private readonly link: Link,
    namespace: string,
    { capacity, errorRate = 0.01 }: { capacity: number; errorRate?: number },
  ) {
    inRange("bloom.capacity", capacity, 1, 100_000_000);
    inRange("bloom.errorRate", errorRate, 0.000001, 0.5);
    this.bits = Math.ceil((-capacity * Math.log(errorRate)) / Math.LN2 ** 2);
    this.hashes = Math.round(-Math.log2(errorRate));
    // With other dimensions the same bits would mean other ids.
    this.key = `cachescope:bloom:${namespace}:${this.bits}x${this.hashes}`;
  }

  /** Adds every id that exists, then switches the filter on. */
  async fill(ids: Iterable<Id> | AsyncIterable<Id>): Promise<void> {
    const token = randomInt(1, 2 ** 31);
    // Naming the end makes the bitmap at its full size. One that grew would take twice the memory.
    await this.bitfield(["SET", "u31", 1, token, "SET", "u1", HEADER_BITS + this.bits, 0]);
    let batch: Id[] = [];
    for await (const id of ids) {
      if (batch.push(id) < IDS_PER_COMMAND) continue;
      await this.add(...batch);
      batch = [];
    }
    await this.add(...batch);
    await this.link.script(COMPLETE, [this.key], token);
  }

  /** For ids created since the fill. The namespace's `set` and `delete` call it too. */
  async add(...ids: Id[]): Promise<void> {
    if (ids.length > 0)
      await this.bitfield(ids.flatMap((id) => this.offsets(id)).flatMap((at) => ["SET", "u1", at, 1]));
  }

  /** False only for an id that certainly does not exist. */
  async mightHave(id: Id): Promise<boolean> {
    const reads = [0, ...this.offsets(id)].flatMap((at) => ["GET", "u1", at]);
    const [complete, ...bits] = ((await this.link.optional(this.bitfield(reads))) ?? []).map(Number);
    return complete !== 1 || bits.every((bit) => bit === 1);
  }

  private offsets(id: Id): number[] {
    const digest = createHash("sha1").update(idText(id)).digest();
    const [start, step] = [digest.readUIntBE(0, 6), digest.readUIntBE(6, 6)];
    return Array.from({ length: this.hashes }, (_, index) => HEADER_BITS + ((start + index * step) % this.bits));
  }

  private bitfield(args: (string | number)[]): Promise<unknown[]> {
    return this.link.run((redis) => redis.call("bitfield", [this.key, ...args]) as Promise<unknown[]>);
  }
}

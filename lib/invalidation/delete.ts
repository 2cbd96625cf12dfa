import { Batch, type BulkPipe } from "@/lib/redis/bulk";
import { toBuffer, type ByteString } from "@/lib/redis/key-text";
import { slotOf } from "@/lib/redis/target";
import { isStray, type Verdicts } from "./guard";

/** Some hosts take no more than 3,999 arguments. */
const KEYS_PER_COMMAND = 1000;

/** Deletes the keys that the guard has let through, and counts them. */
export class Deleter {
  private deleted = 0;
  /** Keys whose UNLINK got no answer. It is never sent again: the next scan shows which are still there. */
  private readonly unanswered = new Set<ByteString>();

  /** Call it once every key has been covered. */
  settle(): void {
    this.deleted += this.unanswered.size;
    this.unanswered.clear();
  }

  get affected(): number {
    return this.deleted;
  }

  /** Gives true if some keys' slots were elsewhere. */
  async apply({ free }: Verdicts, pipe: BulkPipe): Promise<boolean> {
    if (this.unanswered.size > 0) for (const key of free) this.unanswered.delete(key);
    const batch = new Batch();
    for (const keys of pipe.node.member.slots ? Map.groupBy(free, (key) => slotOf(toBuffer(key))).values() : [free])
      for (let from = 0; from < keys.length; from += KEYS_PER_COMMAND)
        batch.add(["UNLINK", ...keys.slice(from, from + KEYS_PER_COMMAND)]);
    const replies = await pipe.send(batch).catch((error: unknown) => {
      for (const key of free) this.unanswered.add(key);
      throw error;
    });
    for (const reply of replies) if (typeof reply === "number") this.deleted += reply;
    return replies.filter(isStray).length > 0;
  }
}

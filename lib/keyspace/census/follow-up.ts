import { Batch, BulkPipe, type BulkReply } from "@/lib/redis/bulk";
import type { ByteString } from "@/lib/redis/key-text";
import { ELEMENT_COUNTERS } from "../elements";
import { Pacer } from "../pacer";
import type { Lane } from "../walk";
import type { LargeKey, SeenVersionKey } from "./notable";
import { probeFrom, SMALL_NAMESPACE, type SizedKey, type Tally } from "./tally";

/** What is still to be asked once every key has been counted and the namespaces are known. */
export interface Questions {
  large: LargeKey[];
  small: (SizedKey & { tally: Tally; lane: Lane })[];
  /** A version key that governs no row may be an ordinary entry, which a read must not touch. */
  versionKeys: (SeenVersionKey & { seen: SeenVersionKey; governs: boolean })[];
}

/** Takes the keys to probe: one of each namespace, so that all have a type, then the rest of the smallest. */
export function keysToTopUp(rows: { parts: Tally[] }[], most: number): Questions["small"] {
  const wanting = rows
    .map(({ parts }) => ({
      keys: parts.reduce((sum, { keys }) => sum + keys, 0),
      probes: parts.reduce((sum, { probes }) => sum + probes.length, 0),
      parts,
    }))
    .sort((a, b) => a.keys - b.keys);
  const chosen: Questions["small"] = [];
  for (const enough of [1, SMALL_NAMESPACE])
    for (const row of wanting)
      for (const tally of row.parts)
        for (const { key, bytes } of tally.unprobed.splice(0, Math.min(enough - row.probes, most - chosen.length))) {
          chosen.push({ key, bytes, tally, lane: tally.lane });
          row.probes++;
        }
  return chosen;
}

/** Asks one node, at the census's pace, and tells whether it could count elements without touching keys. */
export async function followUp(
  lanes: Lane[],
  questions: Questions,
  duty: number,
  signal?: AbortSignal,
): Promise<boolean> {
  const [first] = lanes;
  if (!first) return true;
  const pipe = await BulkPipe.open(first.node, "census");
  try {
    const quiet = await pipe.stopTouching();
    const pacer = await Pacer.start(pipe, duty);

    /** Sends each of `commands` for each item, and hands an item its replies. */
    async function ask<T extends { key: ByteString }>(
      commands: string[],
      items: T[],
      hear: (item: T, replies: (BulkReply | undefined)[]) => void,
    ): Promise<void> {
      if (commands.some((command) => pipe.node.capabilities.refusal(command.toLowerCase()))) return;
      for (let from = 0; from < items.length;) {
        signal?.throwIfAborted();
        const step = items.slice(from, (from += Math.ceil(pacer.keys / commands.length)));
        const keys = step.map(({ key }) => key);
        const replies = await pipe.send(commands.reduce((batch, command) => batch.each([command], keys), new Batch()));
        step.forEach((item, index) =>
          hear(
            item,
            commands.map((_, run) => replies[run * step.length + index]),
          ),
        );
        await pacer.rest(step.length * commands.length, signal);
      }
    }

    for (const lane of lanes) {
      const own = <T extends { lane: Lane }>(items: T[]): T[] => items.filter((item) => item.lane === lane);
      const [large, small] = [own(questions.large), own(questions.small)];
      const versionKeys = own(questions.versionKeys).filter(({ governs }) => governs || quiet);
      if (large.length + small.length + versionKeys.length === 0) continue;
      await pipe.select(lane.db);
      await ask(["TYPE", "PTTL"], large, (item, [type, ttl]) => {
        item.probe = type === "none" ? null : (probeFrom(type, ttl, item.bytes, Date.now()) ?? undefined);
      });
      await ask(["TYPE", "PTTL"], small, ({ tally, bytes }, [type, ttl]) => {
        const probe = probeFrom(type, ttl, bytes, Date.now());
        if (probe) tally.probes.push(probe);
      });
      await ask(["GET"], versionKeys, ({ seen }, [value]) => {
        if (typeof value === "string" && /^\d{1,15}$/.test(value)) seen.value = Number(value);
      });
      for (const [counter, keys] of quiet
        ? Map.groupBy(large, ({ probe }) => ELEMENT_COUNTERS.get(probe?.type ?? ""))
        : [])
        if (counter)
          await ask(
            [counter],
            keys,
            (item, [count]) => (item.elements = typeof count === "number" ? count : undefined),
          );
    }
    return quiet;
  } finally {
    pipe.close();
  }
}

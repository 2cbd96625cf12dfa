import { setTimeout as sleep } from "node:timers/promises";
import { Problem } from "@/lib/errors/problem";
import type { JobKind } from "@/lib/feature/job";
import type { RedisNode } from "@/lib/redis/node";

/** Purging a large heap takes far longer than an ordinary command may. */
const TIMEOUT_MS = 60_000;

async function purge(node: RedisNode): Promise<number | null> {
  const { info } = await node.info();
  const allocator = info.text("mem_allocator");
  // With any other allocator the server answers OK and does nothing.
  if (allocator && !/jemalloc|mimalloc/.test(allocator))
    throw new Problem("refused", `${node.address} uses the ${allocator} allocator, which MEMORY PURGE cannot reach.`);
  const connection = await node.connect({ purpose: "purge", timeoutMs: TIMEOUT_MS });
  await connection.call(["MEMORY", "PURGE"]).finally(() => connection.close());
  // The server measures its resident size ten times a second, or as seldom as once.
  await sleep(1100);
  const [before, after] = [info, (await node.info()).info].map((each) => each.number("used_memory_rss"));
  return before == null || after == null ? null : Math.max(0, before - after);
}

export const purgeJob: JobKind<{ node?: string | undefined }, { freedBytes: number | null }> = {
  kind: "purge",
  lane: "purge",
  writes: true,
  afterRestart: "cancel",
  describe: ({ node }) => `Purge memory on ${node ?? "every node"}`,
  async run({ watch, params, signal, report }) {
    await watch.redis.refresh();
    const nodes = watch.redis.nodes.filter((node) => (params.node ? node.address === params.node : node.reachable));
    if (nodes.length === 0)
      throw new Problem("refused", params.node ? `This target has no node ${params.node}.` : "No node is answering.");
    let freedBytes: number | null = null;
    // One at a time, since a node serves nobody while it purges.
    for (const [index, node] of nodes.entries()) {
      signal.throwIfAborted();
      const freed = await purge(node);
      if (freed !== null) freedBytes = (freedBytes ?? 0) + freed;
      report({ progress: (index + 1) / nodes.length, result: { freedBytes } });
    }
    return { freedBytes };
  },
};

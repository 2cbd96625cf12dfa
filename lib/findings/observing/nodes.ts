import type { RedisNode } from "@/lib/redis/node";
import type { LiveNode } from "../observed";

const PROVIDERS =
  /\.(amazonaws\.com|windows\.net|azure\.net|redislabs\.com|redis-cloud\.com|upstash\.io|aivencloud\.com)\b/;

export const slotCount = ({ member }: RedisNode): number =>
  member.slots?.reduce((sum, [first, last]) => sum + last - first + 1, 0) ?? 0;

/** What a node's latest INFO says of it, or nothing if it did not answer. */
export function describeNode(node: RedisNode): Omit<LiveNode, "seconds" | "tens" | "commands" | "clients"> | undefined {
  const { address, role, shard, latest } = node;
  if (!latest || node.failure) return undefined;
  const refusal = (command: string): string | null => node.capabilities.describe(command).reason;
  const managed =
    refusal("config|get") !== null || PROVIDERS.test(address) || latest.info.text("os") === "Amazon ElastiCache";
  return { address, role, shard, slots: slotCount(node), info: latest.info, managed, refusal };
}

import type { Watch } from "@/lib/feature/services";
import { liveMetrics } from "@/lib/metrics/live";
import { isOutOfSight } from "@/lib/metrics/status";
import { Info } from "@/lib/redis/info";
import { asText } from "@/lib/redis/reply";
import { SLOT_COUNT, type RedisTarget } from "@/lib/redis/target";
import type { Outage } from "../observed";
import { slotCount } from "./nodes";

const KEPT_MS = 60_000;

/** The outages after one more poll. */
export function outagesAfterPoll(watch: Watch, before: readonly Outage[], now: number): Outage[] {
  const { redis, target } = watch;
  const { status, reason } = liveMetrics(watch).status;
  const silent = redis.nodes.flatMap((node) => {
    if (!node.failure || isOutOfSight(redis, node)) return [];
    const since = now - (node.latest ? Math.round(performance.now() - node.latest.clock) : 0);
    const isSpare =
      (node.role === "replica" || node.member.slots?.length === 0) && redis.primaries.some((other) => other.reachable);
    return { address: node.address, reason: node.failure.message, since, isSpare };
  });
  // Sentinels that do not answer leave no node to blame.
  if (silent.length === 0 && status === "down" && reason)
    silent.push({ address: target.name, reason, since: now, isSpare: false });

  const going = silent.map((node): Outage => {
    const known = before.find(({ address, endedAt }) => address === node.address && endedAt === null);
    return { ...node, since: known?.since ?? node.since, failedPolls: (known?.failedPolls ?? 0) + 1, endedAt: null };
  });
  const ended = before
    .filter(
      ({ address, endedAt }) => now - (endedAt ?? now) < KEPT_MS && !silent.some((node) => node.address === address),
    )
    .map((outage) => ({ ...outage, endedAt: outage.endedAt ?? now }));
  return [...going, ...ended];
}

/** A primary that we cannot reach may be serving everyone else, so the cluster is asked, but only when one is missing. */
export async function readSlotsDown(redis: RedisTarget): Promise<number> {
  if (redis.mode !== "cluster") return 0;
  const served = redis.primaries.reduce((sum, node) => sum + (node.reachable ? slotCount(node) : 0), 0);
  const witness = redis.nodes.find((node) => node.reachable);
  if (served >= SLOT_COUNT || !witness) return 0;
  const info = new Info(asText(await witness.call(["CLUSTER", "INFO"]).catch(() => null)));
  const [ok, suspected] = [info.number("cluster_slots_ok") ?? served, info.number("cluster_slots_pfail") ?? 0];
  return SLOT_COUNT - ok - (info.text("cluster_state") === "fail" ? 0 : suspected);
}

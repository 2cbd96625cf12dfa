import type { Diagnosis } from "@/lib/api/findings";
import type { Census } from "@/lib/api/keyspace";
import { DEFAULT_THRESHOLDS } from "@/lib/config/thresholds";
import { sampleOf } from "@/lib/metrics/readings";
import type { RedisTarget } from "@/lib/redis/target";
import { diagnosisOf, distinct, explains, MAX_OF_A_KIND } from "./diagnosis";
import { isLacking, type LiveNode, type Observed } from "./observed";
import { inventoryOf } from "./observing/inventory";
import { describeNode } from "./observing/nodes";
import { RULES } from "./rules";
import { worstFirst } from "./severity";

/** What one census and the nodes' INFO can establish, worst first. It needs no store and no history. */
export async function findingsOfCensus(census: Census, redis: RedisTarget): Promise<Diagnosis[]> {
  const now = Date.now();
  const nodes = await Promise.all(
    redis.nodes.map(async (node): Promise<LiveNode[]> => {
      // A node that the census did not need may be out of reach, and slow to say so.
      const reading = node.latest && (await node.info().catch(() => undefined));
      const described = describeNode(node);
      if (!reading || !described) return [];
      const pings = await node.ping().then(
        () => 1,
        () => null,
      );
      const seconds = [{ ...sampleOf(now, undefined, reading), pings }];
      return [{ ...described, seconds, tens: [], commands: null, clients: () => [] }];
    }),
  );
  const seen: Observed = {
    now,
    startedAt: now,
    name: redis.nodes[0]?.address ?? "",
    thresholds: DEFAULT_THRESHOLDS,
    clustered: redis.mode === "cluster",
    nodes: nodes.flat(),
    census: inventoryOf(census, { rules: [], cacheMarks: [] }),
    total: { seconds: [], tens: [] },
    wasScanning: () => true,
    growth: { since: null, namespaces: [] },
    slotsDown: 0,
    sample: null,
    hotKeys: [],
    slowLog: [],
    ...{ outages: [], events: [], pastCliffs: [], losses: [], declared: [], counters: [] },
    ...{ warmUps: [], versions: [], stoppedJobs: [], cleared: [] },
  };
  const found = RULES.flatMap((rule) => {
    const verdict = rule.check(seen, () => undefined);
    return (isLacking(verdict) ? [] : distinct(verdict).slice(0, MAX_OF_A_KIND)).map((failure) => ({ rule, failure }));
  });
  return found
    .filter(({ rule, failure }) => !found.some((cause) => explains(cause.failure, rule.kind, failure)))
    .map(({ rule, failure }) => diagnosisOf(rule, failure))
    .sort(worstFirst);
}

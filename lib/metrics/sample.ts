import type { Role } from "@/lib/redis/member";
import { GAUGES, PEAKS, SAMPLE_FIELDS, SUMS, type SampleField } from "@/lib/store/tables/metrics";

/** What a node or a whole target did over a stretch of time that starts at `t`. Null is unknown. */
export type Sample = { t: number } & Record<SampleField, number | null>;

/** Below this many reads in a second, a miss ratio is chance and makes no peak. */
const LEAST_READS_FOR_PEAK = 20;
const EMPTY = Object.fromEntries([["t", 0], ...SAMPLE_FIELDS.map((field) => [field, null])]) as Sample;

export function emptySample(t: number): Sample {
  return { ...EMPTY, t };
}

const add = (a: number | null, b: number | null): number | null => (a === null ? b : a + (b ?? 0));
const greater = (a: number | null, b: number | null): number | null => (a === null ? b : Math.max(a, b ?? a));

/** Folds `later` into `into`, as a rollup does. */
export function addSample(into: Sample, later: Sample): Sample {
  for (const field of SUMS) into[field] = add(into[field], later[field]);
  for (const field of GAUGES) into[field] = later[field] ?? into[field];
  for (const field of PEAKS) into[field] = greater(into[field], later[field]);
  return into;
}

/** One sample for a run of them, oldest first. */
export function sumSamples(samples: readonly Sample[]): Sample {
  return samples.reduce(addSample, emptySample(samples[0]?.t ?? 0));
}

export function perSecond(count: number | null, ms: number | null): number | null {
  return count === null || !ms ? null : (count * 1000) / ms;
}

/** A single poll is its own worst second. */
export function withPeaks(sample: Sample): Sample {
  const rate = (count: number | null): number | null =>
    count === null || !sample.ms ? null : Math.round((count * 1000) / sample.ms);
  const reads = (sample.hits ?? 0) + (sample.misses ?? 0);
  sample.peakCommands = rate(sample.commands);
  sample.peakMisses = rate(sample.misses);
  sample.peakMissRatio = reads >= LEAST_READS_FOR_PEAK ? (sample.misses ?? 0) / reads : null;
  sample.peakEvicted = rate(sample.evicted);
  sample.peakExpired = rate(sample.expired);
  sample.peakNetOut = rate(sample.netOut);
  sample.peakCpuUs = rate(sample.cpuUs);
  sample.peakPingUs = sample.pingUs;
  sample.peakUsedMemory = sample.usedMemory;
  sample.peakClients = sample.clients;
  sample.peakLagMs = sample.lagMs;
  return sample;
}

const OF_EVERY_NODE = [...SUMS, "clients", "blockedClients"] as const;
const OF_THE_WORST_NODE = ["cpuUs", "pingUs", "pings", "lagMs"] as const;
const OF_THE_DATA = GAUGES.filter((field) => ![...OF_EVERY_NODE, ...OF_THE_WORST_NODE].includes(field as never));

export interface NodeSample {
  role: Role;
  shard: string;
  /** Undefined if the node did not answer. */
  sample: Sample | undefined;
}

/** A replica also counts the writes that its primary passes on, ours too. Clients send it only reads. */
function fromClients(role: Role, sample: Sample): Sample {
  const { commands, hits, misses } = sample;
  if (role === "primary" || commands === null || hits === null || misses === null) return sample;
  return { ...sample, commands: Math.min(commands, hits + misses) };
}

/** The whole target's second: traffic over all nodes, keys and memory over one copy of each shard. */
export function targetSample(t: number, nodes: readonly NodeSample[]): Sample {
  const total = emptySample(t);
  const samples = nodes.flatMap(({ role, sample }) => (sample ? fromClients(role, sample) : []));
  for (const field of OF_EVERY_NODE) total[field] = samples.map((sample) => sample[field]).reduce(add, null);
  for (const field of OF_THE_WORST_NODE) total[field] = samples.map((sample) => sample[field]).reduce(greater, null);
  // A node that answers late brings its missed seconds with it, and those were already counted as time.
  const spans = samples.flatMap(({ ms }) => ms ?? []);
  total.ms = spans.length > 0 ? Math.min(...spans) : null;

  const copies = new Map<string, Sample | undefined>();
  for (const { shard, role, sample } of nodes)
    if (!copies.get(shard) || (sample && role === "primary")) copies.set(shard, sample);
  // With a shard missing the sum is unknown: a smaller one would look like lost keys.
  const sum = (of: (sample: Sample) => number | null): number | null => {
    const values = [...copies.values()].map((sample) => (sample ? of(sample) : null));
    return values.includes(null) ? null : values.reduce(add, null);
  };
  for (const field of OF_THE_DATA) total[field] = sum((sample) => sample[field]);
  if ([...copies.values()].some((sample) => sample?.maxMemory === 0)) total.maxMemory = 0;
  const weighted = sum(({ fragmentationRatio, usedMemory }) =>
    fragmentationRatio === null ? null : fragmentationRatio * (usedMemory ?? 0),
  );
  total.fragmentationRatio = weighted !== null && total.usedMemory ? weighted / total.usedMemory : null;
  return withPeaks(total);
}

import { formatByteRate, formatBytes } from "@/lib/format/numbers";

/** What a node is doing just before a burst. */
export interface Load {
  opsPerSec: number;
  inputBytesPerSec: number;
  /** The busy fraction of its main thread. */
  cpu: number;
  /** What is left below `maxmemory`. Infinity without a limit. */
  freeBytes: number;
  /** The largest value that it may be sent. */
  largestValue: number;
  roundTripMs: number;
}

export interface Plan {
  ms: number;
  maxBytes: number;
  maxKeys: number;
  /** The fraction of the time to spend in bursts. */
  duty: number;
  /** How long a probe waits for others to join it. */
  gatherMs: number;
}

export const FIRST_BURST_MS = 20;
const SHORTEST_BURST_MS = 10;
const LONGEST_BURST_MS = 250;
const GATHER_MS = 2;
const BURST_COMMANDS = 4000;
/** MONITOR's output waits in the server's memory, and counts toward `maxmemory`, once the sockets' buffers are full. */
const OUTPUT_BYTES = { least: 2 ** 20, most: 4 * 2 ** 20 };
/** A binary byte is shown as four characters. */
const ESCAPED = 4;
const LINE_PREFIX_BYTES = 45;
/** This much of a command is taken for names and framing, which are not escaped. */
const PLAIN_BYTES = 64;
/** No server keeps up more than this while it feeds MONITOR. */
const MONITORED_OPS = 400_000;
/** What we watch in a second of a very busy node's commands: each costs it a line and a probe. */
const WATCHED_OPS = 4500;
const DUTY = { idle: 0.9, saturated: 0.07, least: 0.015 };
const CPU = { idle: 0.2, saturated: 0.5 };
/** Its clients or its network may be what is saturated, while its own thread is not. */
const OPS = { idle: 15_000, saturated: 45_000 };

/** The duty that a node can spare, which falls by a like factor for each step that `level` takes towards saturation. */
function spareAt(level: number, { idle, saturated }: typeof CPU): number {
  const busy = Math.min(1, Math.max(0, (level - idle) / (saturated - idle)));
  return DUTY.idle * (DUTY.saturated / DUTY.idle) ** busy;
}

function dutyFor({ cpu, opsPerSec }: Load): number {
  const byCount = WATCHED_OPS / opsPerSec;
  const byRate = opsPerSec < OPS.saturated ? Math.max(byCount, spareAt(opsPerSec, OPS)) : byCount;
  return Math.max(DUTY.least, Math.min(spareAt(cpu, CPU), byRate));
}

/** How long the next burst may last and how much it may take, or why even the shortest is unsafe. */
export function planBurst(load: Load, longestMs: number): Plan | { refusal: string } {
  const maxBytes = Math.min(OUTPUT_BYTES.most, Math.max(OUTPUT_BYTES.least, load.freeBytes / 4));
  if (load.largestValue * ESCAPED > Math.max(maxBytes, load.freeBytes))
    return {
      refusal: `has values of ${formatBytes(load.largestValue)} and little free memory, so MONITOR's copy of one could evict keys`,
    };

  const plain = Math.min(load.inputBytesPerSec, load.opsPerSec * PLAIN_BYTES);
  const slowed = Math.min(1, MONITORED_OPS / load.opsPerSec);
  const output = (load.opsPerSec * LINE_PREFIX_BYTES + plain + (load.inputBytesPerSec - plain) * ESCAPED) * slowed;
  const safeMs = (maxBytes * 1000) / output;
  if (safeMs < FIRST_BURST_MS)
    return {
      refusal: `takes in ${formatByteRate(load.inputBytesPerSec)}, so even ${FIRST_BURST_MS} ms of MONITOR could evict keys or stall it`,
    };

  const wantedMs = Math.max(SHORTEST_BURST_MS, (BURST_COMMANDS * 1000) / load.opsPerSec);
  // A read is judged only if its probe arrives within the burst, so a distant node gets longer ones.
  const ms = Math.min(wantedMs, LONGEST_BURST_MS, longestMs) + 2 * load.roundTripMs;
  const duty = dutyFor(load);
  return {
    ms: Math.max(1, Math.floor(Math.min(ms, safeMs))),
    maxBytes,
    maxKeys: 10 * BURST_COMMANDS,
    duty,
    // A write for each probe would cost a busy server more than the probes do. But the later a probe, the more
    // updates come before it, and look like fills.
    gatherMs: duty < DUTY.idle / 2 ? GATHER_MS : 0,
  };
}

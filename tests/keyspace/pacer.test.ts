import { expect, test, vi } from "vitest";
import { Pacer } from "@/lib/keyspace/pacer";
import type { BulkPipe } from "@/lib/redis/bulk";

let clock = 0;
vi.spyOn(performance, "now").mockImplementation(() => clock);
vi.mock("node:timers/promises", () => ({ setTimeout: async (milliseconds: number) => void (clock += milliseconds) }));

/** Runs 200 steps of a SCAN and a batch on a simulated server, which takes 0.5 µs a key for each and may keep us waiting. */
async function simulate({ roundTripMs = 0.1, waitMs = 0, ownMs = 0, sharedBy = 1 }) {
  const pipe = { send: async () => pipe.onTiming?.(roundTripMs) } as unknown as BulkPipe;
  const pacer = await Pacer.start(pipe, 0.05);
  const from = clock;
  let [keys, largest] = [0, 0];
  for (let step = 0; step < 200; step++) {
    const count = pacer.keys;
    let sentAt = clock;
    clock += roundTripMs + waitMs + count / 2000;
    pipe.onTiming?.(clock - sentAt);
    if (!pacer.overlaps) [sentAt, clock] = [clock, clock + roundTripMs + waitMs];
    clock += count / 2000;
    pipe.onTiming?.(clock - sentAt);
    keys += count;
    largest = Math.max(largest, count);
    clock += ownMs;
    await pacer.rest(count, undefined, sharedBy);
  }
  return { duty: keys / 1000 / (clock - from), largestMs: largest / 2000 };
}

test.each([0.1, 2, 8, 20])(
  "the gentle pace takes nearly its share, in short batches, %d ms away",
  async (roundTripMs) => {
    const { duty, largestMs } = await simulate({ roundTripMs });
    expect(duty).toBeGreaterThan(0.035);
    expect(duty).toBeLessThanOrEqual(0.05);
    expect(largestMs).toBeLessThanOrEqual(0.5);
  },
);

test.each([0.1, 20])("it backs off when a server %d ms away keeps it waiting", async (roundTripMs) => {
  expect((await simulate({ roundTripMs, waitMs: roundTripMs / 2 + 5 })).duty).toBeLessThan(0.005);
});

test("our own work between batches counts as rest, and scans that share a duty divide it", async () => {
  const alone = (await simulate({})).duty;
  expect((await simulate({ ownMs: 5 })).duty).toBeCloseTo(alone, 3);
  expect((await simulate({ sharedBy: 4 })).duty).toBeCloseTo(alone / 4, 3);
});

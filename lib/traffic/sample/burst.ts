import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { Problem } from "@/lib/errors/problem";
import type { Connection } from "@/lib/redis/connection";
import { isFault, replyFault, type RedisFault } from "@/lib/redis/fault";
import type { RedisNode } from "@/lib/redis/node";
import type { Command } from "@/lib/redis/reply";
import { slotOf } from "@/lib/redis/target";
import type { Capture } from "./capture";
import type { Plan } from "./plan";
import type { Probe, Prober } from "./prober";

/** If the server has not ended a burst this long after it should have, we do. */
const GRACE_MS = 1000;
const NO_CLIENT = Number.MAX_SAFE_INTEGER;

/** A key that does not exist and that this node may be asked about. */
function absentKey({ member: { slots } }: RedisNode): string {
  for (let suffix = 0; ; suffix++) {
    const key = `cachescope:absent:${suffix}`;
    const slot = slotOf(Buffer.from(key));
    if (!slots?.length || slots.some(([first, last]) => first <= slot && slot <= last)) return key;
  }
}

/** Has the server hold back this connection's next command for `ms`. */
async function block(guard: Connection, node: RedisNode, ms: number): Promise<void> {
  // WAIT fails on a replica.
  const onReplica = node.latest?.info.role === "replica";
  const command: Command = onReplica ? ["XREAD", "BLOCK", ms, "STREAMS", absentKey(node), "$"] : ["WAIT", 9999, ms];
  // The server looks for the absent stream twice before it blocks, and a poll may come before it answers.
  if (onReplica) node.gate.count("xread", 0, 0, 2);
  await guard.callOutsideGate(command).catch((error: unknown) => {
    if (onReplica) node.gate.count("xread", 0, 0, -2);
    throw error;
  });
}

/** Throws unless the server can end a burst by itself, which is what makes a frozen Cachescope harmless. */
export async function checkGuard(guard: Connection, node: RedisNode): Promise<void> {
  try {
    await guard.call(["CLIENT", "KILL", "ID", NO_CLIENT]);
    if (node.latest?.info.role !== "replica") await guard.call(["WAIT", 0, 1]);
  } catch (error) {
    if (!isFault(error) || error.transient) throw error;
    throw new Problem(
      "refused",
      `${error.message} A sample needs it, so that the server can end each burst by itself.`,
    );
  }
}

/** Feeds `capture` one burst of MONITOR, and probes each key that is read. */
export async function runBurst(
  node: RedisNode,
  guard: Connection,
  prober: Pick<Prober, "probe">,
  capture: Capture,
  plan: Plan,
): Promise<void> {
  const { capabilities, gate } = node;
  const known = capabilities.refusal("monitor");
  if (known) throw known;
  const monitor = await node.connect({ purpose: "monitor", replicaReads: false });
  let refusal: RedisFault | undefined;
  try {
    const id = Number(await monitor.call(["CLIENT", "ID"]));
    const socket = monitor.takeOver();
    const closed = once(socket, "close").catch(() => undefined);
    const stop = (): void => void socket.destroy();
    const probing: Promise<void>[] = [];
    const wanted: Probe[] = [];
    const gather = async (): Promise<void> => {
      if (plan.gatherMs > 0) await sleep(plan.gatherMs);
      await prober.probe(wanted.splice(0));
    };
    socket.on("data", (chunk: Buffer) => {
      const text = chunk.toString("latin1");
      if (capture.bytes === 0 && text.startsWith("-")) {
        refusal = replyFault(node.endpoint.label, "monitor", text.slice(1));
        return stop();
      }
      if (capture.bytes === 0) gate.count("monitor", 1);
      const probes = capture.read(text);
      if (capture.bytes > plan.maxBytes || capture.accesses.length > plan.maxKeys) return stop();
      const gathering = wanted.length > 0;
      wanted.push(...probes);
      if (!gathering && wanted.length > 0) probing.push(gather().catch(stop));
    });

    // The order to end it is on its way before it starts. If the wait fails, the kill comes at once.
    const ended = Promise.all([block(guard, node, plan.ms), guard.callOutsideGate(["CLIENT", "KILL", "ID", id])]);
    ended.catch(stop);
    socket.write("*1\r\n$7\r\nMONITOR\r\n");
    const overdue = setTimeout(stop, plan.ms + GRACE_MS);
    await closed;
    clearTimeout(overdue);
    await Promise.all([ended, ...probing]);
  } finally {
    monitor.close();
  }
  if (refusal?.kind === "forbidden") capabilities.refuse("monitor", refusal);
  if (refusal) throw refusal;
  capabilities.allow("monitor");
}

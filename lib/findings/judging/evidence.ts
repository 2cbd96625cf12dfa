import type { Snippet } from "@/lib/api/findings";
import type { HotKey } from "@/lib/api/traffic";
import { formatCount, formatPercent, formatRate } from "@/lib/format/numbers";
import { formatMicros } from "@/lib/format/time";
import { literalKey } from "@/lib/redis/glob";
import { orNone, type LiveNode, type Observed, type SlowCall } from "../observed";
import type { Failure, Item } from "../rule";

const MAX_ITEMS = 5;

/** Counters may name a namespace before a census says which database holds it, so the name alone is its identity. */
export function aboutNamespace(
  name: string,
  db: number | null,
): Pick<Failure, "subject" | "identity" | "db" | "scope" | "links"> {
  return { subject: name, identity: name, db, scope: { namespaces: [name] }, links: [{ to: "namespace", name, db }] };
}

/** The pattern of a key that has no namespace is its very name, which may not go into an alert. */
export function publicPattern(pattern: string): string {
  return literalKey(pattern) === null ? pattern : "*";
}

export function rowItem({ name, db }: { name: string; db: number | null }, value: string): Item {
  return { name, value, link: { to: "namespace", name, db } };
}

export function hotKeyItems({ hotKeys }: Observed, node: string): Item[] {
  const item = ({ key, db, opsPerSec }: HotKey): Item => ({
    name: key,
    value: formatRate(opsPerSec),
    link: { to: "key", key, db },
  });
  return hotKeys
    .filter((key) => (key.node ?? node) === node && (key.share ?? 0) >= 0.01)
    .slice(0, MAX_ITEMS)
    .map(item);
}

/** A client's port changes with each connection, so it is left out. */
export function clientLabel(name: string, address: string): string {
  const host = address.replace(/(?<=^[^:]*|\]):\d+$/, "");
  return name && host ? `${name} at ${host}` : name || host;
}

/** Slow calls with the same name taken together, most time first. */
export function slowItems(calls: readonly SlowCall[], nameOf: (call: SlowCall) => string | null): Item[] {
  const groups = new Map<string, { count: number; us: number }>();
  for (const call of calls) {
    const name = nameOf(call);
    if (!name) continue;
    const { count = 0, us = 0 } = groups.get(name) ?? {};
    groups.set(name, { count: count + 1, us: us + call.durationUs });
  }
  return [...groups]
    .sort(([, a], [, b]) => b.us - a.us)
    .slice(0, MAX_ITEMS)
    .map(([name, { count, us }]) => ({ name, value: `${formatCount(count)} × ${formatMicros(us / count)}` }));
}

/** What a busy or slow node spends its time on. */
export function timeSpent(seen: Observed, node: LiveNode): Record<string, Item[]> {
  const commands = node.commands ?? [];
  const all = commands.reduce((sum, { usec }) => sum + usec, 0) || 1;
  const slow = orNone(seen.slowLog).filter((call) => call.node === node.address && seen.now - call.at < 60_000);
  return {
    "Time by command": commands
      .toSorted((a, b) => b.usec - a.usec)
      .slice(0, MAX_ITEMS)
      .map(({ command, usec }) => ({
        name: command.replace("|", " ").toUpperCase(),
        value: formatPercent(usec / all, 0),
      })),
    "Slow in the last minute": slowItems(slow, ({ command, key }) => `${command} ${key ?? ""}`.trim()),
    "Hot keys": hotKeyItems(seen, node.address),
  };
}

/** Server settings to paste, in the form that the node's host takes. */
export function setting({ managed }: Pick<LiveNode, "managed">, values: Record<string, string>): Snippet {
  const lines = Object.entries(values).map(([name, value]) => `${name} ${value}`);
  return managed
    ? { title: "In your provider's parameters, or in redis.conf", code: lines.join("\n") }
    : { title: "Run this, and put the same in redis.conf", code: lines.map((line) => `CONFIG SET ${line}`).join("\n") };
}

/** Options of the Node client, for the namespace concerned. */
export function clientOptions(namespace: string, options: string[], then?: string): Snippet {
  const kind = JSON.stringify(namespace.slice(namespace.lastIndexOf(":") + 1));
  const lines = [
    `const entries = cache.namespace(${kind}, {`,
    "  ttlSeconds: 300, // keep your own",
    ...options.map((option) => `  ${option},`),
    "});",
  ];
  return { title: "With cachescope-client", code: [...lines, ...(then ? [then] : [])].join("\n") };
}

/** A size as `maxmemory` takes it. */
export const megabytes = (bytes: number): string => `${Math.max(1, Math.floor(bytes / 2 ** 20))}mb`;

export type Argument = string | number | Buffer;
export type Command = readonly [name: string, ...arguments_: Argument[]];

/** A RESP2 reply. Strings stay bytes, since a key is not always text. */
export type Reply = Buffer | number | null | Reply[];

export function asText(reply: Reply | undefined): string {
  return reply == null || Array.isArray(reply) ? "" : reply.toString();
}

export function asList(reply: Reply | undefined): Reply[] {
  return Array.isArray(reply) ? reply : [];
}

export function asBytes(reply: Reply | undefined): Buffer {
  return Buffer.isBuffer(reply) ? reply : Buffer.from(asText(reply));
}

/** Reads a flat list of names and values, as CONFIG GET and SENTINEL give. */
export function asFields(reply: Reply | undefined): Map<string, Reply> {
  const list = asList(reply);
  const fields = new Map<string, Reply>();
  for (let index = 0; index + 1 < list.length; index += 2) fields.set(asText(list[index]), list[index + 1] ?? null);
  return fields;
}

const CONTAINERS = new Set([
  "acl",
  "client",
  "cluster",
  "command",
  "commandlog",
  "config",
  "hotkeys",
  "info",
  "latency",
  "memory",
  "object",
  "sentinel",
  "slowlog",
]);

/**
 * A command's name as INFO commandstats and ACL rules spell it: `scan`, `memory|usage`. A section of INFO has a name of
 * its own too, so that a server which refuses one is still polled.
 */
export function commandName([name, subcommand]: Command): string {
  const lower = name.toLowerCase();
  return CONTAINERS.has(lower) && subcommand !== undefined ? `${lower}|${subcommand.toString().toLowerCase()}` : lower;
}

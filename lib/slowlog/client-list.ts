import type { Info } from "@/lib/redis/info";
import type { ByteString } from "@/lib/redis/key-text";
import { clientNameText, isOwnClient, splitAddress } from "./client-identity";
import { replyRoom } from "./reply-room";
import { addTo, type Tally } from "./tally";

const MAX_GROUPS = 20;
/** A group with this fraction of all connections keeps its name and host, however many others there are. */
const STANDS_OUT = 0.25;
const MAX_CLIENTS = 50_000;
const BYTES_PER_CLIENT = 400;

/** Neither a name nor a host can hold a space. */
export function splitGroup(group: string): { name: string; host: string } {
  const [name = "", ...host] = group.split(" ");
  return { name, host: host.join(" ") };
}

export interface ClientList {
  /** For each `name host`: its connections, and the commands that they sent since the last list. */
  groups: Tally;
  /** Each connection's count of commands, on servers that keep one. */
  commandsById: Map<number, number>;
}

function field(line: string, label: string): string | undefined {
  const start = line.indexOf(label);
  if (start < 0) return undefined;
  const end = line.indexOf(" ", start + label.length);
  return line.slice(start + label.length, end < 0 ? undefined : end);
}

/** Reads CLIENT LIST, leaving out our own connections and those of replication. */
export function parseClientList(text: ByteString, before: ClientList["commandsById"] | undefined): ClientList {
  const list: ClientList = { groups: new Map(), commandsById: new Map() };
  for (const line of text.split("\n")) {
    const address = field(` ${line}`, " addr=");
    const name = field(line, " name=") ?? "";
    if (address === undefined || isOwnClient(name) || /[MS]/.test(field(line, " flags=") ?? "")) continue;
    const [id, count] = [Number(field(line, "id=")), Number(field(line, " tot-cmds="))];
    if (count >= 0) list.commandsById.set(id, count);
    const commands = before && count >= 0 ? Math.max(0, count - (before.get(id) ?? 0)) : 0;
    addTo(list.groups, `${clientNameText(name)} ${splitAddress(address).host}`, [1, commands]);
  }
  return list;
}

const numbered = (name: string): string =>
  name.replace(/[0-9a-f-]*\d[0-9a-f-]*/gi, (id) => (id.startsWith("-") ? "-*" : "*"));
const COARSER: ((client: { name: string; host: string }) => string)[] = [
  ({ name, host }) => `${numbered(name)} ${host}`,
  ({ name }) => `${name} *`,
];

/** Keeps the groups few: first numbers in names give way to `*`, then hosts, and then the smallest share one group. */
export function fewGroups(groups: Tally): Tally {
  const regroup = (rename: (group: string, rank: number) => string): Tally => {
    const merged: Tally = new Map();
    const sorted = [...groups].sort(([, [a = 0]], [, [b = 0]]) => b - a);
    sorted.forEach(([group, numbers], rank) => addTo(merged, rename(group, rank), numbers));
    return merged;
  };
  const all = [...groups.values()].reduce((sum, [connections = 0]) => sum + connections, 0);
  const standsOut = (group: string): boolean => (groups.get(group)?.[0] ?? 0) >= STANDS_OUT * all;
  for (const coarser of COARSER)
    if (groups.size > MAX_GROUPS) groups = regroup((group) => (standsOut(group) ? group : coarser(splitGroup(group))));
  return groups.size > MAX_GROUPS ? regroup((group, rank) => (rank < MAX_GROUPS - 1 ? group : "* *")) : groups;
}

/** Why CLIENT LIST would harm this server now. It blocks while it builds its reply. */
export function listingRisk(info: Info): string | null {
  const clients = info.number("connected_clients") ?? 0;
  if (clients > MAX_CLIENTS) return "has too many clients to list without stalling it";
  return clients * BYTES_PER_CLIENT > replyRoom(info)
    ? "has too little free memory to list its clients without evicting keys"
    : null;
}

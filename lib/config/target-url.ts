import { Problem } from "@/lib/errors/problem";

export type SocketAddress = { host: string; port: number } | { path: string };

export interface TargetUrl {
  /** One server, or every Sentinel when `sentinelMaster` is set. */
  addresses: [SocketAddress, ...SocketAddress[]];
  tls: boolean;
  username: string | undefined;
  password: string | undefined;
  db: number | undefined;
  sentinelMaster: string | undefined;
}

const SCHEME = /^(?:(?:redis|valkey)(s?)(?:[+-](sentinel|unix|socket))?|(unix|sentinel))$/;
const HOST_AND_PORT = /^(?:\[([0-9a-f:.]+(?:%\w+)?)\]|([\p{L}\p{N}._-]*))(?::(\d+))?$/iu;
/** Options that tune some other client library and cannot change which keys we reach. */
const HARMLESS_OPTION =
  /timeout|keep_?alive|retr|pool|max_?conn|health_check|encoding|decode_resp|^family$|^protocol$|^ssl_cert_reqs$/i;

/** No message quotes the URL: any part of a malformed one may be a password. */
function invalid(cause: string): Problem {
  return new Problem("invalid", `The Redis URL ${cause}.`);
}

/** A password typed raw may hold a bare `%`, which is then meant as it stands. */
function decode(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

export function parseHostAndPort(text: string, defaultPort = 6379): { host: string; port: number } {
  const match = HOST_AND_PORT.exec(text);
  if (!match) throw invalid("needs a host and a numeric port, as in redis://host:6379 or redis://[::1]:6379");
  const port = match[3] === undefined ? defaultPort : Number(match[3]);
  if (port < 1 || port > 65535) throw invalid("has a port outside 1 to 65535");
  const host = match[1] ?? match[2];
  if (!host && match[3] === undefined) throw invalid("has no host");
  // The system would take a lone number for an IP address.
  if (/^\d+$/.test(host ?? "")) throw invalid("has a number for its host; write a port as in localhost:6379");
  return { host: host?.toLowerCase() || "127.0.0.1", port };
}

export function addressText(address: SocketAddress): string {
  if ("path" in address) return address.path;
  return address.host.includes(":") ? `[${address.host}]:${address.port}` : `${address.host}:${address.port}`;
}

function parseDatabase(inPath: string | undefined, inQuery: string | null): number | undefined {
  const named = [inPath, inQuery].filter(Boolean);
  if (named.some((text) => !/^\d{1,9}$/.test(text ?? "")))
    throw invalid("has a database that is not a number, as in /0");
  const [db, other] = new Set(named.map(Number));
  if (other !== undefined) throw invalid(`names both database ${db} and database ${other}`);
  return db;
}

function checkOptions(query: URLSearchParams): void {
  for (const name of query.keys()) {
    if (["db", "username", "password"].includes(name) || HARMLESS_OPTION.test(name)) continue;
    if (/prefix/i.test(name))
      throw invalid("sets a key prefix; remove it, since Cachescope works with whole key names");
    if (/^(ssl|tls)/i.test(name))
      throw invalid("has a TLS option; remove it, use rediss://, and give certificates in the target's tls settings");
    throw invalid("has an option after the ? that Cachescope does not know; it reads db, username and password");
  }
}

/** Reads a server's URL as people paste it. `new URL` would misread a raw password and a list of Sentinels. */
export function parseTargetUrl(pasted: string): TargetUrl {
  const text = pasted.trim().replace(/^["'`“‘<]\s*(.*?)\s*["'`”’>]$/s, "$1");
  if (!text) throw invalid("is empty");
  const [, scheme = text.startsWith("/") ? "unix" : "redis", rest = ""] = /^(?:([^:@/]+):\/\/)?(.*)$/s.exec(text) ?? [];
  const parts = SCHEME.exec(scheme.toLowerCase());
  if (!parts) throw invalid("must start with redis://, rediss://, redis+sentinel:// or unix://");
  const kind = parts[2] ?? parts[3];

  const hasUserInfo = !rest.startsWith("/") && !/^[^@]*[?&]password=/.test(rest);
  const at = hasUserInfo ? rest.lastIndexOf("@") : -1;
  const userInfo = rest.slice(0, Math.max(at, 0));
  const colon = userInfo.indexOf(":");
  const [location = "", ...afterMark] = rest.slice(at + 1).split("?");
  const query = new URLSearchParams(afterMark.join("?"));
  checkOptions(query);

  const common = {
    tls: parts[1] === "s",
    // As in redis-cli, a lone word before the @ is the password.
    username: decode(userInfo.slice(0, Math.max(colon, 0))) || query.get("username") || undefined,
    password: decode(userInfo.slice(colon + 1)) || query.get("password") || undefined,
  };
  if (kind === "unix" || kind === "socket") {
    if (!location) throw invalid("has no socket path");
    const db = parseDatabase(undefined, query.get("db"));
    return { ...common, addresses: [{ path: decode(location) }], db, sentinelMaster: undefined };
  }

  const [hosts = "", ...path] = location.replace(/\/+$/, "").split("/");
  const sentinelMaster = kind === "sentinel" ? decode(path.shift() ?? "") : undefined;
  if (sentinelMaster === "") throw invalid("needs the master's name, as in redis+sentinel://host:26379/mymaster");
  const [first = "", ...others] = hosts.split(",");
  const parse = (host: string): SocketAddress => parseHostAndPort(host.trim(), sentinelMaster ? 26379 : 6379);
  if (others.length > 0 && !sentinelMaster)
    throw invalid("lists several hosts; give one, since a cluster is found from any node");
  return {
    ...common,
    addresses: [parse(first), ...others.map(parse)],
    db: parseDatabase(path.join("/"), query.get("db")),
    sentinelMaster,
  };
}

/** What a target is called when nobody named it. It holds no credentials. */
export function defaultName(url: TargetUrl): string {
  const server = url.sentinelMaster ?? addressText(url.addresses[0]);
  return url.db ? `${server}/${url.db}` : server;
}

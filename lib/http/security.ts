import type { IncomingMessage, ServerResponse } from "node:http";
import { isIP } from "node:net";
import { hostname } from "node:os";
import proxyAddress from "proxy-addr";
import type { Settings } from "@/lib/config/settings";
import { Problem } from "@/lib/errors/problem";
import type { Visit } from "@/lib/feature/feature";
import { randomSecret } from "@/lib/store/secrets";

const NO_EMBEDDING = "base-uri 'none'; frame-ancestors 'none'";

const HEADERS = new Map([
  // For what is not a page. A downloaded report has its styles and pictures inside it.
  ["content-security-policy", `default-src 'none'; style-src 'unsafe-inline'; img-src data:; ${NO_EMBEDDING}`],
  ["cross-origin-resource-policy", "same-origin"],
  ["permissions-policy", "camera=(), microphone=(), geolocation=()"],
  ["referrer-policy", "same-origin"],
  ["x-content-type-options", "nosniff"],
  ["x-frame-options", "DENY"],
]);

const HTTPS_HEADERS = new Map([
  ["cross-origin-opener-policy", "same-origin"],
  ["strict-transport-security", "max-age=31536000"],
]);

/** Gives a page its own nonce. Next reads it from the request's copy of the header, and puts it on its scripts. */
export function setPagePolicy(incoming: IncomingMessage, outgoing: ServerResponse, dev: boolean): void {
  const nonce = randomSecret(16);
  const policy = [
    "default-src 'self'",
    `script-src 'self' 'nonce-${nonce}' 'strict-dynamic'${dev ? " 'unsafe-eval'" : ""}`,
    // React and the charts position things with style attributes.
    "style-src 'self' 'unsafe-inline'",
    "img-src 'self' data:",
    "object-src 'none'",
    "form-action 'self'",
    NO_EMBEDDING,
  ].join("; ");
  incoming.headers["content-security-policy"] = policy;
  outgoing.setHeader("content-security-policy", policy);
}

/** Some load balancers add the client's port, which changes with every connection. */
function plainAddress(address: string): string {
  return address.replace(/^\[(.*)\](:\d+)?$/, "$1").replace(/^(?:::ffff:)?(\d+\.[\d.]+)(:\d+)?$/i, "$1");
}

export type Guard = (incoming: IncomingMessage, outgoing: ServerResponse) => Visit;

/** Sets the security headers, refuses a request that another site made a browser send, and says who is calling. */
export function createGuard({ host: listening, publicUrl, allowedHosts, trustedProxies }: Settings): Guard {
  const home = publicUrl === undefined ? undefined : new URL(publicUrl);
  const names = new Set(["localhost", hostname().toLowerCase(), listening, home?.hostname, ...allowedHosts]);
  const inRanges = proxyAddress.compile(trustedProxies);
  const trusts = (address: string | undefined): boolean => inRanges(plainAddress(address ?? ""), 0);

  return (incoming, outgoing) => {
    const { headers } = incoming;
    const proxied = trustedProxies.length > 0 && trusts(incoming.socket.remoteAddress);
    const forwarded = (name: string): string | undefined =>
      proxied ? headers[`x-forwarded-${name}`]?.toString().split(",")[0]?.trim() : undefined;
    const host = (forwarded("host") ?? headers.host ?? "").toLowerCase();
    const secure = forwarded("proto") === "https" || (home?.protocol === "https:" && host === home.host);
    outgoing.setHeaders(HEADERS);
    if (secure) outgoing.setHeaders(HTTPS_HEADERS);

    // Another site can point a name of its own at this address, but it cannot make a browser send one of these.
    const name = host.replace(/\.?(:\d+)?$/, "").replace(/^\[(.*)\]$/, "$1");
    if (!names.has(name) && !isIP(name) && !name.endsWith(".localhost"))
      throw new Problem(
        "forbidden",
        "Cachescope does not answer to this host name; set CACHESCOPE_PUBLIC_URL, or add the name to CACHESCOPE_ALLOWED_HOSTS.",
      );

    const { origin, "sec-fetch-site": site = "none" } = headers;
    const reads = incoming.method === "GET" || incoming.method === "HEAD";
    const ours = [home?.origin, `https://${host}`, !secure && `http://${host}`];
    if (origin === undefined ? !reads && site !== "none" && site !== "same-origin" : !ours.includes(origin))
      throw new Problem(
        "forbidden",
        "This request came from another site; behind a proxy, set CACHESCOPE_PUBLIC_URL to the address in the browser.",
      );

    return {
      address: plainAddress(proxied ? proxyAddress(incoming, trusts) : (incoming.socket.remoteAddress ?? "")),
      secure: secure || origin?.startsWith("https:") === true,
      setCookie: (cookie) => void outgoing.appendHeader("set-cookie", cookie),
    };
  };
}

import { setTimeout as sleep } from "node:timers/promises";
import { codeOf, Problem } from "@/lib/errors/problem";

const REQUEST_TIMEOUT_MS = 15_000;
/** Once a server has answered, it may be gone this long, as in a restart, before we give up on it. */
const PATIENCE_MS = 30_000;
const RETRY_MS = 500;
const TOKENS = "An admin makes one with the operator role under Settings, Tokens.";

interface Post {
  body: unknown;
  idempotencyKey: string;
}

/** An env file that Docker reads leaves its quotes and line ends in the value. */
const unquoted = (text: string): string =>
  text
    .trim()
    .replace(/^(["'])(.*)\1$/, "$2")
    .trim();

/** Cachescope serves at the root of a host, so the address of any of its pages will do. */
function originOf(typed: string): string {
  const address = unquoted(typed);
  const url = URL.parse(address.includes("://") ? address : `http://${address}`);
  if (url && /^https?:$/.test(url.protocol)) return url.origin;
  throw new Problem("invalid", "--server takes the address of Cachescope's pages, such as http://127.0.0.1:4379.");
}

function unreachable(origin: string, error: unknown): Problem {
  const code = (error instanceof Error && codeOf(error.cause)) || "";
  const next = /WRONG_VERSION|PACKET_LENGTH/.test(code)
    ? "It does not speak TLS there, so try http://."
    : /CERT|SIGNATURE/.test(code)
      ? "Its certificate is not trusted. Check the host name, or name the CA's file in NODE_EXTRA_CA_CERTS."
      : "Start it, or give the address of its pages with --server or CACHESCOPE_SERVER.";
  return new Problem("unavailable", `Cachescope does not answer at ${origin}${code && ` (${code})`}. ${next}`);
}

/** A running Cachescope, called with `CACHESCOPE_TOKEN`. */
export class RemoteServer {
  readonly origin: string;
  private readonly token = unquoted(process.env.CACHESCOPE_TOKEN ?? "");
  private answered = false;

  constructor(address: string) {
    this.origin = originOf(address);
    if (/[^ -~]/.test(this.token))
      throw new Problem("invalid", "CACHESCOPE_TOKEN holds a character that no token has. Copy it again.");
  }

  /** A POST carries an Idempotency-Key, so every call is safe to repeat. */
  async call<T>(path: string, post?: Post): Promise<T> {
    for (const deadline = performance.now() + PATIENCE_MS; ; await sleep(RETRY_MS)) {
      try {
        return await this.send<T>(path, post);
      } catch (error) {
        const passing = error instanceof Problem && error.code === "unavailable";
        if (!passing || !this.answered || performance.now() > deadline) throw error;
      }
    }
  }

  private async send<T>(path: string, post?: Post): Promise<T> {
    const { origin, token } = this;
    const response = await fetch(`${origin}/api/v1${path}`, {
      method: post ? "POST" : "GET",
      headers: {
        ...(token && { authorization: `Bearer ${token}` }),
        ...(post && { "content-type": "application/json", "idempotency-key": post.idempotencyKey }),
      },
      body: post && JSON.stringify(post.body),
      redirect: "manual",
      signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS),
    }).catch((error: unknown) => Promise.reject(unreachable(origin, error)));
    const { ok, status, headers } = response;
    const reply = (await response.json().catch(() => null)) as (T & { error?: { message?: string } }) | null;
    if (ok && reply) {
      this.answered = true;
      return reply;
    }
    const message = reply?.error?.message;
    if (status === 401 && message) {
      const cause = token
        ? "CACHESCOPE_TOKEN is unknown, expired or revoked."
        : "Set CACHESCOPE_TOKEN to an API token.";
      throw new Problem("unauthenticated", `${cause} ${TOKENS}`);
    }
    const elsewhere = URL.parse(headers.get("location") ?? "", origin)?.origin ?? origin;
    const stranger =
      elsewhere === origin
        ? `${origin} answered ${status}, and not as Cachescope does. Check --server, and any proxy in front of it.`
        : `${origin} redirects to ${elsewhere}. If Cachescope is there, give that as --server.`;
    throw new Problem(status > 500 ? "unavailable" : "refused", message ?? stranger);
  }
}

import { createHmac, randomUUID } from "node:crypto";
import { unescape } from "node:querystring";
import { codeOf, Problem } from "@/lib/errors/problem";

const TIMEOUT_MS = 10_000;

/** Where a message goes. It is made from the settings for each attempt, so none of it reaches the outbox. */
export interface Destination {
  url: string;
  /** Signs the request as Standard Webhooks does. */
  secret?: string | undefined;
  headers?: Record<string, string>;
  /** Turns the stored payload into the body, for a format that holds a credential. */
  body?(payload: unknown): unknown;
}

/** Its message never holds the URL, which is often the credential. */
export class DeliveryFailure extends Problem {
  constructor(
    message: string,
    /** Whether the same request may work later. */
    readonly retry: boolean,
  ) {
    super("unavailable", message);
  }
}

function signature(secret: string, signed: string): string {
  const key = secret.startsWith("whsec_") ? Buffer.from(secret.slice("whsec_".length), "base64") : secret;
  return `v1,${createHmac("sha256", key).update(signed).digest("base64")}`;
}

async function send(destination: Destination, body: string, id: string, signal: AbortSignal): Promise<Response> {
  const url = new URL(destination.url);
  const timestamp = String(Math.floor(Date.now() / 1000));
  const headers = new Headers({
    "content-type": "application/json",
    "user-agent": "Cachescope",
    ...destination.headers,
  });
  headers.set("webhook-id", id);
  headers.set("webhook-timestamp", timestamp);
  if (destination.secret) headers.set("webhook-signature", signature(destination.secret, `${id}.${timestamp}.${body}`));
  if (url.username || url.password) {
    // fetch refuses credentials in a URL.
    const credentials = unescape(`${url.username}:${url.password}`);
    headers.set("authorization", `Basic ${Buffer.from(credentials).toString("base64")}`);
    url.username = url.password = "";
  }
  return fetch(url, { method: "POST", headers, body, redirect: "manual", signal });
}

/** One attempt at a POST of JSON. It follows no redirect, and throws a `DeliveryFailure` for anything but a 2xx. */
export async function post(
  destination: Destination,
  payload: unknown,
  { id = randomUUID(), signal }: { id?: string; signal?: AbortSignal } = {},
): Promise<void> {
  const body = JSON.stringify(destination.body ? destination.body(payload) : payload);
  const timeout = AbortSignal.timeout(TIMEOUT_MS);
  const response = await send(destination, body, id, signal ? AbortSignal.any([signal, timeout]) : timeout).catch(
    (error: unknown) => {
      if (timeout.aborted) throw new DeliveryFailure(`The receiver did not answer in ${TIMEOUT_MS / 1000} s.`, true);
      const code = error instanceof Error ? codeOf(error.cause) : undefined;
      throw new DeliveryFailure(`The receiver could not be reached${code ? ` (${code})` : ""}.`, true);
    },
  );
  await response.body?.cancel().catch(() => undefined);
  const { ok, status } = response;
  if (ok) return;
  if (status < 400) throw new DeliveryFailure(`The receiver answered ${status}; redirects are not followed.`, false);
  throw new DeliveryFailure(`The receiver answered ${status}.`, status >= 500 || status === 408 || status === 429);
}

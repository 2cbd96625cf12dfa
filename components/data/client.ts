import type { z } from "zod";
import type { ParamsOf } from "@/lib/api/endpoint";
import type { Api } from "@/lib/api/index";

export type ApiRoute = keyof Api;
export type ReadRoute = Extract<ApiRoute, `GET ${string}`>;

export type Reply<R extends ApiRoute> = Api[R] extends { reply: infer Schema } ? z.output<Schema> : null;

type Given<R extends ApiRoute, Part extends string> =
  Api[R] extends Record<Part, infer Schema> ? z.input<Schema> : never;

export interface Call<R extends ApiRoute> {
  /** The route's `:parameters`. Hooks fill in `target` from the URL. */
  params?: Partial<Record<ParamsOf<R>, string | number>>;
  query?: Given<R, "query">;
  body?: Given<R, "body">;
  /** How long to wait for the answer. The default is 30 s. */
  timeoutMs?: number;
}

export class ApiError extends Error {
  constructor(
    message: string,
    /** 0 when no answer came. */
    readonly status: number,
    readonly code: string,
  ) {
    super(message);
  }
}

/** A route's address, as for a download link. */
export function apiUrl(
  route: ApiRoute,
  { params = {}, query = {} }: { params?: object; query?: unknown } = {},
): string {
  const values = new Map<string, unknown>(Object.entries(params));
  const path = route
    .replace(/^\w+ /, "")
    .replaceAll(/:(\w+)/g, (_, name: string) => encodeURIComponent(String(values.get(name))));
  const given = Object.entries(query as Record<string, unknown>).filter(([, value]) => value != null);
  const search = new URLSearchParams(given.map(([name, value]) => [name, String(value)]));
  return `/api/v1${path}${search.size > 0 ? `?${search}` : ""}`;
}

const OPEN_PAGES = ["/sign-in", "/setup"];
const TIMEOUT_MS = 30_000;

async function exchange(url: string, request: RequestInit): Promise<{ response: Response; reply: unknown }> {
  try {
    const response = await fetch(url, request);
    const isJson = response.headers.get("content-type")?.includes("json");
    return { response, reply: response.status === 204 ? null : await (isJson ? response.json() : response.text()) };
  } catch {
    throw new ApiError("Cachescope is not answering.", 0, "no-answer");
  }
}

/** One request. A `download` route's reply comes back as text. */
export async function callApi<R extends ApiRoute>(
  route: R,
  call: Call<R> = {},
  headers: Record<string, string> = {},
): Promise<Reply<R>> {
  const method = route.split(" ")[0];
  const { response, reply } = await exchange(apiUrl(route, call), {
    method,
    headers: method === "GET" ? headers : { "content-type": "application/json", ...headers },
    body: method === "GET" ? undefined : JSON.stringify(call.body ?? {}),
    signal: AbortSignal.timeout(call.timeoutMs ?? TIMEOUT_MS),
  });
  if (response.ok) return reply as Reply<R>;

  if (response.status === 401 && !OPEN_PAGES.includes(location.pathname)) {
    location.replace(`/sign-in?${new URLSearchParams({ next: location.pathname + location.search, ended: "1" })}`);
  }
  // A proxy in front of Cachescope answers in its own format.
  const { error } = reply as { error?: { code: string; message: string } };
  throw new ApiError(
    error?.message ?? `The server answered ${response.status}.`,
    response.status,
    error?.code ?? "unexpected",
  );
}

import type { z } from "zod";
import type { Endpoints, ParamsOf } from "@/lib/api/endpoint";
import type { AnyJobKind } from "./job";
import type { Actor, Services, Target, Watch } from "./services";

type Parsed<E, Part extends string> =
  E extends Record<Part, infer Schema extends z.ZodType> ? z.output<Schema> : undefined;
type ReplyOf<E> = E extends { reply: infer Schema extends z.ZodType }
  ? z.output<Schema>
  : E extends { download: string }
    ? Response
    : undefined;

/** What the HTTP layer knows of a request beyond its headers. */
export interface Visit {
  /** The client's own address, from behind any trusted proxies. */
  address: string;
  /** Whether the browser reached us over HTTPS. */
  secure: boolean;
  setCookie(cookie: string): void;
}

/** What every handler is told of its request, once access has been checked. */
export interface Call {
  services: Services;
  actor: Actor;
  request: Request;
  visit: Visit;
}

export interface TargetCall extends Call {
  target: Target;
}

type CallOf<R extends string, E> = (R extends `${string}/:target${string}` ? TargetCall : Call) & {
  params: Record<ParamsOf<R>, string>;
  query: Parsed<E, "query">;
  body: Parsed<E, "body">;
};

/** One handler for each route of a contract. To answer with an error, throw a `Problem`. */
export type Handlers<Api extends Endpoints> = {
  [R in keyof Api & string]: (call: CallOf<R, Api[R]>) => Promise<ReplyOf<Api[R]>> | ReplyOf<Api[R]>;
};

/** A slice of the product. The runtime's list of these is all that ties them together. */
export interface Feature {
  handlers?: Record<string, (call: never) => unknown>;
  jobs?: readonly AnyJobKind[];
  /** Starts work that belongs to no target, under `services.lifetime`. It runs in every process. */
  start?(services: Services): Promise<void> | void;
  /** Starts a target's collectors, under `watch.lifetime`. */
  watch?(watch: Watch): void;
}

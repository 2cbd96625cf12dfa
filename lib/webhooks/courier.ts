import { setTimeout as sleep } from "node:timers/promises";
import type { Selectable, Updateable } from "kysely";
import { messageOf } from "@/lib/errors/problem";
import { stateOf, type Services } from "@/lib/feature/services";
import type { Tables } from "@/lib/store/schema";
import { DAY_MS } from "@/lib/store/table";
import { DeliveryFailure, post, type Destination } from "./post";

const POLL_MS = 5000;
/** Longer than any attempt. A message whose process died is due again after this. */
const CLAIM_MS = 15_000;
const BACK_OFF_MS = { first: 1000, most: 300_000 };
const GIVE_UP_AFTER_MS = DAY_MS;
/** For each destination, so that one that hangs holds up no other. */
const MAX_IN_FLIGHT = 4;
/** Each look reads every pending message, so a long backlog is looked at less often. */
const REST_MS_PER_PENDING = 0.2;

type Row = Selectable<Tables["deliveries"]>;
type FindDestination = (name: string) => Destination | undefined;

const sourcesOf = stateOf((_: Services) => new Map<string, FindDestination>());

/** Has this process deliver a source's messages. Call it when the feature starts. */
export function deliverFor(services: Services, source: string, find: FindDestination): void {
  sourcesOf(services).set(source, find);
  services.store.notify("deliveries");
}

async function attempt(services: Services, row: Row): Promise<Updateable<Tables["deliveries"]>> {
  const { signal } = services.lifetime;
  try {
    const destination = sourcesOf(services).get(row.source)?.(row.destination);
    if (!destination) throw new DeliveryFailure("The destination is no longer in the settings.", false);
    await post(destination, JSON.parse(row.payload), { id: row.messageId, signal });
    return { state: "sent", error: null };
  } catch (error) {
    const now = Date.now();
    if (signal.aborted) return { dueAt: now };
    if (error instanceof DeliveryFailure && error.retry && now - row.createdAt < GIVE_UP_AFTER_MS) {
      const pause = Math.min(BACK_OFF_MS.most, BACK_OFF_MS.first * 2 ** (row.attempts - 1));
      return { error: error.message, dueAt: now + pause };
    }
    services.log.warn(`A message for "${row.destination}" was given up: ${messageOf(error)}`);
    return { state: "failed", error: messageOf(error) };
  }
}

type Due = Pick<Row, "id" | "attempts">;

/** Any number of processes may share a store, so each claims a message before it sends. */
async function deliver(services: Services, { id, attempts }: Due): Promise<void> {
  const message = services.db.updateTable("deliveries").where("id", "=", id);
  const row = await message
    .set({ attempts: attempts + 1, dueAt: Date.now() + CLAIM_MS })
    .where("attempts", "=", attempts)
    .where("state", "=", "pending")
    .returningAll()
    .executeTakeFirst();
  if (row) await message.set(await attempt(services, row)).execute();
}

/** The messages that wait for one destination, and how many are on their way there. */
interface Route {
  due: Due[];
  inFlight: number;
}

/** Delivers what is due. */
export function runCourier(services: Services): void {
  const { db, lifetime } = services;
  const routes = new Map<string, Route>();
  let nextAt = 0;

  async function drain(route: Route): Promise<void> {
    route.inFlight++;
    try {
      for (let next; !lifetime.signal.aborted && (next = route.due.shift());) await deliver(services, next);
    } finally {
      route.inFlight--;
    }
    wake();
  }

  const pause = (): number => Math.max(0, nextAt - Date.now());
  const wake = lifetime.every("deliveries", pause, async () => {
    nextAt = Date.now() + POLL_MS;
    const pending = await db
      .selectFrom("deliveries")
      .select(["id", "source", "destination", "series", "attempts", "dueAt"])
      .where("state", "=", "pending")
      .orderBy("id")
      .execute();
    for (const route of routes.values()) route.due = [];
    const begun = new Set<string>();
    for (const row of pending) {
      const name = `${row.source}\n${row.destination}`;
      const series = `${name}\n${row.series ?? row.id}`;
      if (begun.has(series) || !sourcesOf(services).has(row.source)) continue;
      begun.add(series);
      const route = routes.getOrInsertComputed(name, () => ({ due: [], inFlight: 0 }));
      if (row.dueAt > Date.now()) nextAt = Math.min(nextAt, row.dueAt);
      else route.due.push(row);
    }
    for (const route of routes.values())
      for (let free = Math.min(route.due.length, MAX_IN_FLIGHT - route.inFlight); free > 0; free--)
        lifetime.spawn("delivery", () => drain(route));
    await sleep(Math.min(POLL_MS, pending.length * REST_MS_PER_PENDING), undefined, { signal: lifetime.signal });
  });
  services.store.listen("deliveries", wake);
}

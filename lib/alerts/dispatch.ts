import type { Alert } from "@/lib/api/alerts";
import { messageOf } from "@/lib/errors/problem";
import type { Services } from "@/lib/feature/services";
import { readFinding, readStandings } from "@/lib/findings/records";
import type { Db } from "@/lib/store/schema";
import { enqueue } from "@/lib/webhooks/outbox";
import { post } from "@/lib/webhooks/post";
import { alertOf, closingOf } from "./alert";
import { destinationOf, findChannel, SOURCE } from "./channels";
import { planChanges, type Change, type Firing } from "./plan";

async function readFiring(db: Db): Promise<Firing[]> {
  const rows = await db.selectFrom("firingAlerts").select(["channel", "alert"]).execute();
  return rows.map(({ channel, alert }) => ({ channel, alert: JSON.parse(alert) as Alert }));
}

/** Records a change, unless another process on this store has done so first. */
async function claim(db: Db, { findingId, channel, before }: Change, after: Alert | undefined): Promise<boolean> {
  const old =
    before &&
    (await db
      .deleteFrom("firingAlerts")
      .where("findingId", "=", findingId)
      .where("channel", "=", channel)
      .where("severity", "=", before.data.severity)
      .returning("channel")
      .executeTakeFirst());
  if (!after || (before && !old)) return old !== undefined;
  const added = await db
    .insertInto("firingAlerts")
    .values({ findingId, channel, severity: after.data.severity, alert: JSON.stringify(after) })
    .onConflict((conflict) => conflict.doNothing())
    .returning("channel")
    .executeTakeFirst();
  return added !== undefined;
}

async function carryOut(services: Services, db: Db, change: Change): Promise<void> {
  const { findingId, type, before } = change;
  const finding = await readFinding(db, findingId);
  const target = finding && type !== "finding.closed" ? services.targets.get(finding.target) : undefined;
  const after = finding && target && alertOf(type, finding, target, services.publicUrl());
  const channel = findChannel(services, change.channel);
  if (!(await claim(db, change, after)) || !channel) return;
  const send = (payload: Alert): Promise<void> =>
    enqueue(db, { source: SOURCE, destination: channel.name, series: findingId, payload });
  // To Alertmanager, another severity makes another alert.
  if (before && (!after || channel.type === "alertmanager"))
    await send(closingOf(before, finding?.closedAt ?? Date.now()));
  if (after) await send(after);
}

/** Puts in the outbox whatever the channels have not been told yet. `since` is when this process began to watch. */
export async function dispatch(services: Services, since: number): Promise<void> {
  const { alertChannels: channels, alertAfterSeconds } = services.settings();
  // Read in this order, a finding that another process has just announced cannot pass for a closed one.
  const firing = await readFiring(services.db);
  const open = channels.length > 0 ? await readStandings(services.db) : [];
  const lastedSince = Date.now() - alertAfterSeconds * 1000;
  // A finding that was left open when we stopped gets the same time to close as a new one.
  const openedBy = since <= lastedSince ? lastedSince : -Infinity;
  const changes = planChanges({ channels, targets: services.targets, open, firing, openedBy });
  for (const change of changes) await services.db.transaction().execute((db) => carryOut(services, db, change));
  if (changes.length > 0) services.store.notify("deliveries");
}

/** Repeats skip the outbox: the next one makes up for any that fails. */
export async function repeatToAlertmanagers(services: Services): Promise<void> {
  const channels = services.settings().alertChannels.filter(({ type }) => type === "alertmanager");
  const firing = channels.length > 0 ? await readFiring(services.db) : [];
  const { signal } = services.lifetime;
  await Promise.all(
    channels.map(async (channel) => {
      const alerts = firing.filter((it) => it.channel === channel.name).map(({ alert }) => alert);
      if (alerts.length === 0) return;
      await post(destinationOf(channel), alerts, { signal }).catch((error: unknown) => {
        if (!signal.aborted) services.log.warn(`Alerts were not repeated to "${channel.name}": ${messageOf(error)}`);
      });
    }),
  );
}

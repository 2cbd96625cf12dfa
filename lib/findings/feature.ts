import type { Updateable } from "kysely";
import { recordAudit } from "@/lib/activity/audit";
import { resolveRange } from "@/lib/api/common";
import type { Finding, findingsApi } from "@/lib/api/findings";
import { Problem } from "@/lib/errors/problem";
import type { Feature, Handlers, TargetCall } from "@/lib/feature/feature";
import { visibleTargets } from "@/lib/feature/services";
import { formatDuration } from "@/lib/format/time";
import { startJob } from "@/lib/jobs/queue";
import type { Tables } from "@/lib/store/schema";
import { checksDocument } from "./checks";
import { collectFindings } from "./collector";
import { closeOrphans } from "./episodes";
import { purgeJob } from "./purge";
import { readFinding, readFindingsIn, readOpenFindings, summarizeOpenFindings } from "./records";
import { readRunbook } from "./runbook";

type FindingCall = TargetCall & { params: { id: string } };

async function findFinding({ services, target, params }: FindingCall): Promise<Finding> {
  const finding = await readFinding(services.db, params.id);
  if (finding?.target !== target.id) throw new Problem("not-found", "There is no such finding.");
  return finding;
}

interface Mark {
  action: string;
  verb: string;
  reason?: string;
  set: Updateable<Tables["findings"]>;
  /** A silence holds for the same trouble whenever it occurs, so it marks the past and present findings of it. */
  everyTime?: true;
}

async function mark(call: FindingCall, { action, verb, reason, set, everyTime }: Mark): Promise<Finding> {
  const { id, target, kind, name, publicSubject } = await findFinding(call);
  await call.services.db.transaction().execute(async (db) => {
    const summary = `${verb}: ${name}, ${publicSubject}`;
    await recordAudit(db, { actor: call.actor.name, action, target, summary, reason, detail: { finding: id, kind } });
    const update = db.updateTable("findings").set(set).where("target", "=", target);
    const fingerprint = db.selectFrom("findings").select("fingerprint").where("id", "=", id);
    await (everyTime ? update.where("fingerprint", "=", fingerprint) : update.where("id", "=", id)).execute();
  });
  return findFinding(call);
}

const handlers: Handlers<typeof findingsApi> = {
  async "GET /findings"({ services, actor }) {
    const summaryOf = await summarizeOpenFindings(services.db);
    return { targets: visibleTargets(services, actor).map(({ id }) => ({ id, ...summaryOf(id) })) };
  },
  "GET /targets/:target/findings": async ({ services: { db }, target }) => ({
    findings: await readOpenFindings(db, target.id),
    checks: (await checksDocument.read(db, target.id)) ?? [],
  }),
  "GET /targets/:target/finding-history": async ({ services, target, query }) => ({
    findings: await readFindingsIn(services.db, target.id, resolveRange(query)),
  }),
  "GET /targets/:target/findings/:id": findFinding,
  "POST /targets/:target/findings/:id/acknowledgement": (call) =>
    mark(call, {
      action: "acknowledge",
      verb: "Acknowledge",
      set: { acknowledgedBy: call.actor.name, acknowledgedAt: Date.now() },
    }),
  "DELETE /targets/:target/findings/:id/acknowledgement": (call) =>
    mark(call, {
      action: "unacknowledge",
      verb: "Take back the acknowledgement",
      set: { acknowledgedBy: null, acknowledgedAt: null },
    }),
  "POST /targets/:target/findings/:id/silence"(call) {
    const { seconds, reason } = call.body;
    return mark(call, {
      action: "silence",
      verb: `Silence for ${formatDuration(seconds * 1000)}`,
      reason,
      set: { silencedBy: call.actor.name, silencedUntil: Date.now() + seconds * 1000, silenceReason: reason },
      everyTime: true,
    });
  },
  "DELETE /targets/:target/findings/:id/silence": (call) =>
    mark(call, {
      action: "unsilence",
      verb: "End the silence",
      set: { silencedBy: null, silencedUntil: null, silenceReason: null },
      everyTime: true,
    }),
  "POST /targets/:target/purges": (call) => startJob(call, purgeJob, call.body),
  "GET /runbook": async ({ services }) => ({ entries: await readRunbook(services.rootDir) }),
};

export const findingsFeature: Feature = {
  handlers,
  jobs: [purgeJob],
  start: (services) =>
    void services.lifetime.every("findings of removed targets", 60_000, () => closeOrphans(services)),
  watch: collectFindings,
};

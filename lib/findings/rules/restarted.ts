import { lackOf, orLacking, type Failure, type Rule } from "../rule";

const SHOWN_FOR_MS = 15 * 60_000;

const ADVICE: Record<string, string> = {
  restart:
    "Unless it loaded a snapshot, its cache starts cold. If nobody restarted it, look in the system's log for the OOM killer.",
  failover: "Writes and deletes of the last moments may be lost, so repeat an invalidation that ran just before.",
  "replica-left": "Until it is back, its shard has one copy fewer to fail over to.",
};

export const restarted: Rule = {
  kind: "restarted",
  name: "Restart or failover",
  closeAfterMs: 0,
  input: ({ events }) => events,
  check({ events, nodes, now, name }) {
    const failures = events.flatMap(({ kind, at, label, subject }): Failure | [] => {
      const advice = ADVICE[kind];
      if (!advice || now - at > SHOWN_FOR_MS) return [];
      return {
        severity: "info",
        subject: subject ?? name,
        title: `${label}.`,
        moment: { label: "Noticed", at },
        facts: {},
        chart: { of: "metric", metric: "hitRate" },
        links: [{ to: "nodes" }],
        advice,
      };
    });
    return orLacking(failures, lackOf(nodes, "run_id") && lackOf(nodes, "uptime_in_seconds"));
  },
};

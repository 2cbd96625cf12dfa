import { formatCount, plural } from "@/lib/format/numbers";
import { rowItem } from "../judging/evidence";
import { NEEDS_A_NODE, type Rule } from "../rule";

/** A flush shows in the command statistics some seconds after the keys went. */
const NOTICED_WITHIN_MS = 20_000;
const NEEDS_STATISTICS = { lacks: "INFO commandstats, which this server has not given", closes: true };

export const flush: Rule = {
  kind: "flush",
  name: "Flush",
  closeAfterMs: 0,
  input: ({ events }) => events,
  check({ events, losses, nodes, startedAt }) {
    const flushes = events.filter(({ kind }) => kind === "flush");
    const [last] = flushes;
    if (!last) {
      if (nodes.length === 0) return NEEDS_A_NODE;
      return nodes.some(({ commands }) => commands) ? [] : NEEDS_STATISTICS;
    }
    const flushed = losses.filter((loss) =>
      flushes.some(({ at, subject }) => subject === loss.node && Math.abs(at - loss.at) < NOTICED_WITHIN_MS),
    );
    // Each shard of a cluster reports the same rows.
    const byPattern = new Map(flushed.flatMap(({ rows }) => rows.map((row) => [`${row.db} ${row.pattern}`, row])));
    const rows = [...byPattern.values()];
    const items = (irreplaceable: boolean) =>
      rows
        .filter((row) => row.irreplaceable === irreplaceable)
        .slice(0, 8)
        .map((row) => rowItem(row, plural(row.keys, "key")));
    const grave = rows.some(({ irreplaceable }) => irreplaceable);
    return [
      {
        severity: grave ? "critical" : "warning",
        subject: last.subject ?? "",
        identity: "",
        settled: last.at < startedAt,
        title: `${last.label}${grave ? ", and took keys that were not cache" : ", so the cache starts cold"}.`,
        moment: { label: "Noticed", at: last.at },
        facts: {
          "Flushes in the last hour": flushes.length > 1 ? formatCount(flushes.length) : null,
        },
        lists: { "Gone, and perhaps the only copy": items(true), "Gone, by the last census": items(false) },
        chart: { of: "metric", metric: "keys" },
        links: [{ to: "activity" }],
        advice: `${grave ? "Restore or enqueue again what was not cache. " : ""}Find what flushes, such as a deploy script or a framework's cache clear, and have it invalidate a namespace.`,
        snippets: [{ title: "Forbid it to the application's user", code: "ACL SETUSER <user> -flushall -flushdb" }],
      },
    ];
  },
};

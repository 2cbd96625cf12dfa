import { plural } from "@/lib/format/numbers";
import { rowItem } from "../judging/evidence";
import type { Row } from "../observed";
import { censusRule, type Failure, type Item } from "../rule";

const items = (rows: Row[]): Item[] => rows.slice(0, 5).map((row) => rowItem(row, plural(row.keys, "key")));

export const sharedDatabase = censusRule({
  kind: "shared-database",
  name: "Shared database",
  check: ({ namespaces }) =>
    [...Map.groupBy(namespaces, ({ db }) => db)].flatMap(([db, rows]): Failure | [] => {
      const queues = rows.filter(({ content }) => content === "queue");
      const cache = rows.filter(
        ({ content, ttl, irreplaceable }) => content === "cache" && (ttl?.coverage || !irreplaceable),
      );
      if (queues.length === 0 || cache.length === 0) return [];
      return {
        severity: "info",
        subject: `db ${db}`,
        db,
        title: `Database ${db} holds both cache and job queues, so clearing the cache with FLUSHDB would take the jobs too.`,
        facts: {},
        lists: { Queues: items(queues), Cache: items(cache) },
        links: [{ to: "namespaces" }],
        advice:
          "Give the queues a server of their own, or at least another database. Many frameworks clear their cache with FLUSHDB.",
      };
    }),
});

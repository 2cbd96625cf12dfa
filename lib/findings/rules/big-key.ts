import type { Snippet } from "@/lib/api/findings";
import type { BigKey } from "@/lib/api/keyspace";
import { formatBytes, formatCount } from "@/lib/format/numbers";
import { publicPattern } from "../judging/evidence";
import { clearedSince, type Row } from "../observed";
import { censusRule, type Failure } from "../rule";

const ADVICE: Record<string, string> = {
  string: "Split it into pages or parts under keys of their own, and read only the part that is needed.",
  hash: "Split it into several hashes by a hash of the field, and read it with HSCAN or HMGET.",
  list: "Cap it with LTRIM after each push, and read it a page at a time.",
  set: "Split it, and read it with SSCAN. To count members use a HyperLogLog; to test for them, a bitmap or a Bloom filter.",
  zset: "Trim it with ZREMRANGEBYRANK or split it by period, and read it a page at a time.",
  stream: "Cap it with MAXLEN when adding, or with XTRIM.",
};

const COMMANDS: Record<string, Snippet> = {
  hash: { title: "Read it in steps", code: "HSCAN <key> 0 COUNT 500" },
  set: { title: "Read it in steps", code: "SSCAN <key> 0 COUNT 500" },
  list: { title: "After each LPUSH, to keep the newest 1,000", code: "LTRIM <key> 0 999" },
};

function failure(big: BigKey, row: Row | undefined, critical: boolean): Failure {
  const { key, db, type, bytes, elements, namespace, node } = big;
  const pattern = row?.content === "queue" ? big.pattern : publicPattern(big.pattern);
  const isCache = row?.content === "cache" && (big.expiresAt !== null || !row.irreplaceable);
  const command = row?.content === "queue" ? undefined : COMMANDS[type ?? ""];
  const size = `${formatBytes(bytes)}${elements === null ? "" : ` in ${formatCount(elements)} elements`}`;
  return {
    severity: critical ? "critical" : "warning",
    subject: key,
    publicSubject: pattern,
    db,
    title: `A ${type === "zset" ? "sorted set" : (type ?? "key")} in ${pattern} holds ${size}.`,
    facts: { Size: formatBytes(bytes), Elements: elements === null ? null : formatCount(elements), Node: node },
    links: [...(big.masked ? [] : [{ to: "key", key, db } as const]), { to: "namespace", name: namespace, db }],
    advice:
      row?.content === "queue"
        ? "It belongs to a job queue. Check that the workers keep up, and that finished jobs are removed."
        : `Reading or writing all of it holds up every other client. ${ADVICE[type ?? ""] ?? "Split it into smaller keys."}`,
    snippets: command ? [command] : [],
    actions: isCache && !big.masked ? [{ do: "delete-key", key, db }] : [],
  };
}

export const bigKey = censusRule({
  kind: "big-key",
  name: "Big key",
  check(census, seen) {
    if (census.sizesMissing) return { lacks: `the sizes of keys. ${census.sizesMissing}` };
    const { bigKeyBytes, bigKeyElements, bigKeyCriticalBytes } = seen.thresholds;
    const rows = new Map(census.namespaces.map((row) => [`${row.db} ${row.pattern}`, row]));
    return census.bigKeys
      .filter(({ bytes, elements }) => bytes > bigKeyBytes || (elements ?? 0) > bigKeyElements)
      .filter(
        ({ key, db }) =>
          !key.startsWith("cachescope:") && !clearedSince(census, seen, db).some((each) => each.key === key),
      )
      .map((big) => failure(big, rows.get(`${big.db} ${big.pattern}`), big.bytes > bigKeyCriticalBytes));
  },
});

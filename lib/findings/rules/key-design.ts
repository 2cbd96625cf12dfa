import { formatCount, plural } from "@/lib/format/numbers";
import { rowItem } from "../judging/evidence";
import type { Row } from "../observed";
import { censusRule, type Failure } from "../rule";

/** A few odd names are nobody's design. */
const LEAST_KEYS = 10;
const FIELDS = { least: 3, mostBytes: 160 };

const FAULTS = [
  [
    "unprefixed",
    "no prefix",
    "Start each name with what it is, as in shop:detail:42, so that it can be counted and cleared.",
  ],
  ["long", "names of over 256 bytes", "Put an id or a digest in the name, in place of the whole query or URL."],
  ["spaced", "spaces in their names", "Encode or digest free text, since spaces break shell pipelines and logs."],
] as const;

function failure(rows: Row[], identity: string, title: string, advice: string, count: (row: Row) => number): Failure[] {
  const [first] = rows;
  if (!first) return [];
  const lists = {
    In: rows.slice(0, 5).map((row) => ({ ...rowItem(row, plural(count(row), "key")), name: row.pattern })),
  };
  const { name, db } = first;
  return [
    { severity: "info", subject: name, db, identity, title, facts: {}, lists, links: [{ to: "namespaces" }], advice },
  ];
}

function badNames(rows: Row[]): Failure[] {
  return FAULTS.flatMap(([fault, words, advice]) => {
    const count = ({ names }: Row): number => names[fault];
    const faulty = rows.filter(count).sort((a, b) => count(b) - count(a));
    const keys = faulty.reduce((sum, row) => sum + count(row), 0);
    return keys < LEAST_KEYS ? [] : failure(faulty, fault, `${formatCount(keys)} keys have ${words}.`, advice, count);
  });
}

/** Rows such as `user:*:name`, `user:*:email` and `user:*:age`, each of as many small strings as the others. */
function stringPerField(rows: Row[]): Failure[] {
  const fields = rows.filter(
    ({ pattern, keys, bytes, types }) =>
      /\*:[\w-]+$/.test(pattern) &&
      keys >= LEAST_KEYS &&
      (bytes ?? 0) / keys < FIELDS.mostBytes &&
      types.every(({ type }) => type === "string"),
  );
  const objectOf = ({ pattern }: Row): string => pattern.slice(0, pattern.lastIndexOf(":"));
  return [...Map.groupBy(fields, (row) => `${row.db} ${objectOf(row)}`)].flatMap(([identity, siblings]) => {
    const most = Math.max(...siblings.map(({ keys }) => keys));
    const alike = siblings.filter(({ keys }) => keys >= most * 0.8);
    if (alike.length < FIELDS.least || !alike[0]) return [];
    const title = `Each ${objectOf(alike[0])} is stored as ${alike.length} small strings, one for each field.`;
    const advice = "Keep an object in one hash. It takes less memory, is read in one command and expires as a whole.";
    return failure(alike, identity, title, advice, ({ keys }) => keys);
  });
}

export const keyDesign = censusRule({
  kind: "key-design",
  name: "Key design",
  check({ namespaces }) {
    // The names of queues, sessions and locks are their libraries' choice.
    const rows = namespaces.filter(({ content }) => content === "cache");
    return [...badNames(rows), ...stringPerField(rows)];
  },
});

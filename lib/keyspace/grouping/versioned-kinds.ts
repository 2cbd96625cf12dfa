import { namespaceOfVersionKey } from "../versions";
import { isLiteral } from "./place";
import type { Template } from "./shape";
import type { Branch } from "./tree";

/** The segments of a kind: `book:list` has two. */
type Kind = Template[];

/** Where one kind starts another, as `book` does `book:list`, the longer one counts. */
function mergeKinds(entries: Branch<unknown>, kinds: Kind[], othersToo = false): void {
  const byStart = Map.groupBy(kinds, ([start]) => start);
  for (const { label, to } of entries.branches.all().filter(isLiteral)) {
    const longer = byStart.get(label)?.flatMap((kind) => (kind.length > 1 ? [kind.slice(1)] : []));
    if (longer?.length) mergeKinds(to, longer);
    else if (longer ?? othersToo) to.mergeAll();
  }
}

/**
 * A version key shows where the application ends a namespace's name, and so does one of the `names` that it uses.
 * Beside `shop:version:list`, all that follows `shop:v3:list:` is an id, even `fiction:page:2`.
 */
export function mergeVersionedKinds({ branches }: Branch<unknown>, path: Template, names: readonly Template[]): void {
  const edges = branches.all();
  const versions = edges.filter(({ label }) => /^v\d+$/.test(label));
  if (versions.length === 0) return;
  const keyed: Kind[] = [];
  edges
    .find(({ label }) => label === "version")
    ?.to.eachLeaf((_, kind) => {
      if (namespaceOfVersionKey(`${path}version:${kind}`) !== null) keyed.push(kind.split(":"));
    });
  const kinds = [
    ...keyed,
    ...names.flatMap((name) => (name.startsWith(path) ? [name.slice(path.length).split(":")] : [])),
  ];
  // A kind has no version key until its first bump, but is named as those beside it are.
  const alike = keyed.length > 0 && keyed.every((kind) => kind.length === 1);
  for (const { to } of versions) mergeKinds(to, kinds, alike);
}

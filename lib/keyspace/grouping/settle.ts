import { maskKey } from "../mask";
import { mergeBinaryIds } from "./binary-ids";
import type { Destination, Edges } from "./edges";
import { foldInnerIds, groupInnerWords, mostNames } from "./inner-segments";
import { foldLastIds, groupLastSegments } from "./last-segments";
import { placeAfter } from "./place";
import { commonPrefix, ID, type Template } from "./shape";
import type { Branch } from "./tree";
import { mergeVersionedKinds } from "./versioned-kinds";

/**
 * How much to merge, which cannot be undone. `early` merges what no later key could speak against, `last` also takes
 * the evidence on last segments as final, and `final` all of it.
 */
export type Stage = "early" | "last" | "final";

/** Merges ids from the top down, since merging a segment brings together the evidence on those after it. */
export function settle(
  branch: Branch<unknown>,
  stage: Stage,
  names: readonly Template[] = [],
  path: Template = "",
): void {
  const place = placeAfter(path);
  const early = stage !== "final";
  if (!early) mergeVersionedKinds(branch, path, names);
  if (!early && !place.first) mergeBinaryIds(branch);
  foldInnerIds(branch, place, early);
  if (branch.branches.size > (early ? mostNames(place) : 0)) groupInnerWords(branch, place, early);
  if (stage === "early") foldLastIds(branch);
  if (branch.leaves.size > (stage === "early" ? mostNames(place) : 0)) groupLastSegments(branch, place);
  if (!early) {
    hideCredentials(branch.branches, path, ":*");
    hideCredentials(branch.leaves, path, "");
  }
  for (const { label, to } of branch.branches.all()) settle(to, stage, names, `${path}${label}:`);
}

/** A lone session key would otherwise give its id to its row's pattern. */
function hideCredentials<T extends Destination<T>>(edges: Edges<T>, path: Template, rest: string): void {
  const before = maskKey(path.replaceAll(ID, "*")).length;
  for (const edge of edges.all()) {
    const label = edge.label.replaceAll(ID, "*");
    const masked = maskKey(path.replaceAll(ID, "*") + label + rest).slice(before);
    if (!masked.startsWith(label)) edges.generalise([edge], commonPrefix([edge.shape, masked]));
  }
}

/** Merges whatever takes the most room until the tree has at most `most` edges: for keys that follow no pattern. */
export function shrink(root: Branch<unknown>, most: number): void {
  while (root.size > most && shrinkOnce(root));
}

/** Tries ever broader merges until one helps, and tells whether any did. */
function shrinkOnce(branch: Branch<unknown>): boolean {
  const { leaves, branches } = branch;
  const sized = branches.all().map((edge) => ({ edge, size: edge.to.size + 1 }));
  const total = sized.reduce((sum, { size }) => sum + size, leaves.size);
  const largest = sized.find(({ size }) => size * 2 > total);
  if (largest && shrinkOnce(largest.edge.to)) return true;
  // A tidy namespace beside the sprawl keeps its row.
  const sprawl = sized
    .filter(({ edge, size }) => size * sized.length * 4 >= total || edge.to.keys < size * 2)
    .map(({ edge }) => edge);
  const mergeAll = <T extends Destination<T>>(edges: Edges<T>, chosen = edges.all()): boolean => {
    if (chosen.length > 1) edges.generalise(chosen, "");
    return branch.size < total;
  };
  return (
    (leaves.size * 2 > total && mergeAll(leaves)) ||
    mergeAll(branches, sprawl) ||
    mergeAll(branches) ||
    mergeAll(leaves) ||
    branches.all().some(({ to }) => to !== largest?.edge.to && shrinkOnce(to))
  );
}

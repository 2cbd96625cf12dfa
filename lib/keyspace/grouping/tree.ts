import { Edges, type Edge } from "./edges";
import type { Template } from "./shape";

/** Where keys end up. `parts` are whatever the caller keeps about them; merging leaves joins their lists. */
export class Leaf<P> {
  keys = 0;
  parts: P[] = [];

  absorb(other: Leaf<P>): void {
    this.keys += other.keys;
    for (const part of other.parts) this.parts.push(part);
  }
}

/**
 * The keys that share a run of segments. Last segments and those that a colon follows are kept apart, so that
 * `shop:<slug>` with a million values does not swallow `shop:detail:*`.
 */
export class Branch<P> {
  keys = 0;
  readonly leaves: Edges<Leaf<P>>;
  readonly branches: Edges<Branch<P>>;

  constructor(first = false) {
    this.leaves = new Edges(first, () => new Leaf<P>());
    this.branches = new Edges(first, () => new Branch<P>());
  }

  absorb(other: Branch<P>): void {
    this.keys += other.keys;
    this.leaves.absorb(other.leaves);
    this.branches.absorb(other.branches);
  }

  /** Takes all that follows for one id. */
  mergeAll(): void {
    const { leaves, branches } = this;
    if (leaves.size > 0) leaves.generalise(leaves.all(), "");
    if (branches.size > 0) branches.generalise(branches.all(), "");
    for (const { to } of branches.all()) to.mergeAll();
  }

  /** How many edges lie below. */
  get size(): number {
    return this.branches.all().reduce((sum, edge) => sum + 1 + edge.to.size, this.leaves.size);
  }

  /** A tree of its own that shares the parts. */
  copy(): Branch<P> {
    const copy = new Branch<P>(this.leaves.first);
    copy.keys = this.keys;
    for (const edge of this.branches.all()) copy.branches.put({ ...edge, to: edge.to.copy() });
    for (const edge of this.leaves.all()) {
      const to = new Leaf<P>();
      to.absorb(edge.to);
      copy.leaves.put({ ...edge, to });
    }
    return copy;
  }

  eachLeaf(visit: (leaf: Leaf<P>, template: Template) => void, path: Template = ""): void {
    for (const { label, to } of this.leaves.all()) visit(to, path + label);
    for (const { label, to } of this.branches.all()) to.eachLeaf(visit, `${path}${label}:`);
  }

  /** Adds up `keys` again after those of leaves have changed, and drops what is now empty. */
  recount(): void {
    this.keys = 0;
    for (const edge of this.leaves.all()) {
      if (edge.to.keys === 0) this.leaves.remove(edge);
      this.keys += edge.to.keys;
    }
    for (const edge of this.branches.all()) {
      edge.to.recount();
      if (edge.to.keys === 0) this.branches.remove(edge);
      this.keys += edge.to.keys;
    }
  }
}

type StoredEdge = Pick<Edge<unknown>, "label" | "rule">;

/** A tree without its counts, as JSON. */
export interface StoredBranch {
  leaves: StoredEdge[];
  branches: (StoredEdge & StoredBranch)[];
}

export function storeTree(branch: Branch<unknown>): StoredBranch {
  return {
    leaves: branch.leaves.all().map(({ label, rule }) => ({ label, rule })),
    branches: branch.branches.all().map(({ label, rule, to }) => ({ label, rule, ...storeTree(to) })),
  };
}

export function restoreTree<P>(stored: StoredBranch, first = true): Branch<P> {
  const branch = new Branch<P>(first);
  for (const { label, rule } of stored.leaves) branch.leaves.put({ label, shape: label, rule, to: new Leaf() });
  for (const { label, rule, ...below } of stored.branches)
    branch.branches.put({ label, shape: label, rule, to: restoreTree(below, false) });
  return branch;
}

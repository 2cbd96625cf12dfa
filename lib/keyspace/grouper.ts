import type { DeclaredNamespace } from "@/lib/config/keyspace";
import { Problem } from "@/lib/errors/problem";
import { keyBytes, type ByteString } from "@/lib/redis/key-text";
import { settle, shrink } from "./grouping/settle";
import { MAX_SEGMENTS, segmentEnd, normalised } from "./grouping/shape";
import { Branch, Leaf, storeTree, type StoredBranch } from "./grouping/tree";
import { declarationsIn, identityOfTemplate, type Declaration, type RowIdentity } from "./identity";

const MAX_EDGES = 16_000;
const MAX_DECLARED_VERSIONS = 1000;

export interface Grouped<P> {
  rows: { identity: RowIdentity; parts: P[] }[];
  tree: StoredBranch;
}

/** Sorts the keys of one database into namespaces as they stream past, in bounded memory. */
export class Grouper<P> {
  private readonly root = new Branch<P>(true);
  private readonly declared: { declaration: Declaration; versions: Map<string, Leaf<P>> }[];
  /** How many more edges may open before ids are merged again. */
  private room: number;

  constructor(
    private readonly db: number,
    declared: readonly DeclaredNamespace[],
    /** Shortens the list of parts that a leaf has after merging. */
    private readonly combine: (parts: P[]) => P[],
    private readonly maxEdges = MAX_EDGES,
  ) {
    this.declared = declarationsIn(declared, db).map((declaration) => ({ declaration, versions: new Map() }));
    this.room = maxEdges / 32;
  }

  /** Counts a key. The leaf is good until the next `tidy`. */
  add(key: ByteString): Leaf<P> {
    const leaf = (this.declared.length > 0 ? this.declaredLeaf(key) : undefined) ?? this.treeLeaf(normalised(key));
    leaf.keys++;
    return leaf;
  }

  /** Call often. It merges ids once enough new ones have come, and more boldly the fuller the tree is. */
  tidy(): void {
    if (this.room > 0) return;
    const { root, maxEdges } = this;
    settle(root, "early");
    if (root.size > maxEdges * 0.75) {
      settle(root, "last");
      if (root.size > maxEdges * 0.6) settle(root, "final");
      shrink(root, maxEdges * 0.6);
    }
    root.eachLeaf((leaf) => (leaf.parts = this.combine(leaf.parts)));
    const { size } = root;
    this.room = Math.min(Math.max(maxEdges / 32, size / 2), maxEdges - size);
  }

  /** Takes back the keys that some parts stand for. */
  forget(keysOf: (part: P) => number): void {
    const strip = (leaf: Leaf<P>): void => {
      for (const part of leaf.parts) leaf.keys -= keysOf(part);
      leaf.parts = leaf.parts.filter((part) => keysOf(part) === 0);
    };
    this.root.eachLeaf(strip);
    this.root.recount();
    for (const { versions } of this.declared) versions.forEach(strip);
  }

  /** The rows as they would be if no more keys came. It changes nothing. `names` are those that the application is known to use. */
  group(names: readonly string[] = []): Grouped<P> {
    const root = this.root.copy();
    settle(root, "final", names.map(keyBytes));
    const rows = new Map<string, Grouped<P>["rows"][number]>();
    const add = (identity: RowIdentity, { parts }: Leaf<P>): void => {
      if (parts.length > 0)
        rows.set(identity.pattern, { identity, parts: [...(rows.get(identity.pattern)?.parts ?? []), ...parts] });
    };
    root.eachLeaf((leaf, template) => add(identityOfTemplate(this.db, template), leaf));
    for (const { declaration, versions } of this.declared)
      for (const [digits, leaf] of versions) add(declaration.identity(this.db, digits), leaf);
    return { rows: [...rows.values()], tree: storeTree(root) };
  }

  private declaredLeaf(key: ByteString): Leaf<P> | undefined {
    for (const { declaration, versions } of this.declared) {
      const digits = declaration.versionIn(key);
      if (digits === null) continue;
      const leaf = versions.get(digits) ?? new Leaf<P>();
      if (leaf.keys === 0 && versions.set(digits, leaf).size > MAX_DECLARED_VERSIONS)
        throw new Problem(
          "invalid",
          `The declared namespace ${declaration.settings.pattern} has over ${MAX_DECLARED_VERSIONS} versions; use * where it has an id.`,
        );
      return leaf;
    }
    return undefined;
  }

  private treeLeaf(key: string): Leaf<P> {
    let branch = this.root;
    for (let from = 0, depth = 1; ; depth++) {
      branch.keys++;
      const end = depth < MAX_SEGMENTS ? segmentEnd(key, from) : -1;
      if (end < 0) {
        const last = key.slice(from);
        return (branch.leaves.find(last) ?? this.opened(branch.leaves.add(last))).to;
      }
      const segment = key.slice(from, end);
      branch = (branch.branches.find(segment) ?? this.opened(branch.branches.add(segment))).to;
      from = end + 1;
    }
  }

  private opened<E>(edge: E): E {
    this.room--;
    return edge;
  }
}

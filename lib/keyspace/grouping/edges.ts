import { detached } from "@/lib/redis/key-text";
import { ID, MAX_SEGMENT_BYTES, shapeOf, type Template } from "./shape";

/** Takes every shape that starts and ends so. */
export interface Rule {
  prefix: Template;
  suffix: Template;
}

export interface Edge<T> {
  /** One segment as it is, a shape, or a rule spelled as a template. */
  label: Template;
  shape: Template;
  rule?: Rule;
  to: T;
}
type RuleEdge<T> = Edge<T> & { rule: Rule };

/** What edges lead to. */
export interface Destination<T> {
  keys: number;
  absorb(other: T): void;
}

const covers = (wide: Rule, narrow: Rule): boolean =>
  narrow.prefix.startsWith(wide.prefix) && narrow.suffix.endsWith(wide.suffix);

/** Whether two rules share some shapes although neither holds the other. */
const crosses = (a: Rule, b: Rule): boolean =>
  (a.prefix.startsWith(b.prefix) || b.prefix.startsWith(a.prefix)) &&
  (a.suffix.endsWith(b.suffix) || b.suffix.endsWith(a.suffix)) &&
  !covers(a, b) &&
  !covers(b, a);

/**
 * The ways on from one place in a key. A segment takes its own edge, else that of its shape, else the narrowest rule
 * that fits. Every change keeps one promise: a segment leads to where it was counted. That is why a namespace's button
 * can touch exactly the keys of its row.
 */
export class Edges<T extends Destination<T>> {
  private readonly fixed = new Map<Template, Edge<T>>();
  /** A bit for each length, modulo 32, that a segment with an edge of its own may have. */
  private lengths = 0;
  /** Narrowest first. No two cross. */
  private rules: RuleEdge<T>[] = [];

  constructor(
    /** Whether these are a key's first segments. */
    readonly first: boolean,
    private readonly create: () => T,
  ) {}

  get size(): number {
    return this.fixed.size + this.rules.length;
  }

  all(): Edge<T>[] {
    return [...this.fixed.values(), ...this.rules];
  }

  find(segment: Template): Edge<T> | undefined {
    if (this.fixed.size === 0 && this.rules[0]?.label === ID) return this.rules[0];
    // Hashing an id costs more than finding its shape, so it is spared where no edge could have it.
    const own = (this.lengths >>> segment.length) & 1 ? this.fixed.get(segment) : undefined;
    return own ?? this.forShape(shapeOf(segment, this.first));
  }

  /** Opens an edge for a segment that `find` has none for. */
  add(segment: Template): Edge<T> {
    const shape = detached(shapeOf(segment, this.first));
    const edge = { label: segment.length > MAX_SEGMENT_BYTES ? shape : detached(segment), shape, to: this.create() };
    this.put(edge);
    return edge;
  }

  /** Adds an edge as it is, which keeps the promise only when copying a whole set. */
  put(edge: Edge<T>): void {
    const { rule } = edge;
    if (!edge.label.includes(ID)) this.lengths |= 1 << edge.label.length;
    if (!rule) this.fixed.set(edge.label, edge);
    else this.rules = [...this.rules, { ...edge, rule }].sort((a, b) => b.label.length - a.label.length);
  }

  /** Sends each edge's keys on to what is more general: its shape or a rule. */
  fold(edges: readonly Edge<T>[]): void {
    const present = edges.filter((edge) => this.twin(edge)?.to === edge.to);
    for (const edge of present) this.remove(edge);
    for (const edge of present) {
      const wider = edge.rule ? this.ruleOver(edge.rule) : this.forShape(edge.shape);
      if (wider) wider.to.absorb(edge.to);
      else this.put({ ...edge, label: edge.shape });
    }
    if (this.fixed.size < 8)
      this.lengths = [...this.fixed.keys()].reduce(
        (bits, label) => (label.includes(ID) ? bits : bits | (1 << label.length)),
        0,
      );
  }

  /** Folds `edges` into a rule, which also takes any new segment that fits it. */
  generalise(edges: readonly Edge<T>[], prefix: Template, suffix: Template = ""): void {
    const rule = { prefix: prefix.endsWith(ID) ? prefix.slice(0, -1) : prefix, suffix };
    const label = rule.prefix + ID + suffix;
    // A wider rule may have counted segments that this one would take from it.
    if (!this.rules.some((old) => covers(old.rule, rule) || crosses(old.rule, rule)))
      this.put({ label, shape: label, rule, to: this.create() });
    this.fold(edges.filter((edge) => !edge.rule || edge.label !== label));
  }

  absorb(other: Edges<T>): void {
    const theirs = other.all();
    // Where one side has counted a segment under something wider, the other side's own edge for it has to go.
    const doomed = theirs.filter((edge) => this.swallows(edge));
    if (theirs.some((edge) => edge.label.includes(ID)))
      doomed.push(...this.all().filter((edge) => other.swallows(edge)));
    const tangled = this.rules.some((mine) => other.rules.some(({ rule }) => crosses(mine.rule, rule)));
    for (const edge of theirs) {
      const twin = this.twin(edge);
      if (twin) twin.to.absorb(edge.to);
      else this.put(edge);
    }
    if (tangled) this.generalise(this.rules, "");
    this.fold(doomed);
  }

  remove(edge: Edge<T>): void {
    if (edge.rule) this.rules = this.rules.filter(({ to }) => to !== edge.to);
    else this.fixed.delete(edge.label);
  }

  private twin({ rule, label }: Edge<T>): Edge<T> | undefined {
    if (!rule) return this.fixed.get(label);
    return this.rules.find((edge) => edge.rule.prefix === rule.prefix && edge.rule.suffix === rule.suffix);
  }

  private swallows(edge: Edge<T>): boolean {
    return !this.twin(edge) && (edge.rule ? this.ruleOver(edge.rule) : this.forShape(edge.shape)) !== undefined;
  }

  private ruleOver(narrow: Rule): Edge<T> | undefined {
    return this.rules.find(({ rule }) => covers(rule, narrow));
  }

  private forShape(shape: Template): Edge<T> | undefined {
    return (
      this.fixed.get(shape) ??
      this.rules.find(
        ({ rule: { prefix, suffix } }) =>
          shape.length >= prefix.length + suffix.length && shape.startsWith(prefix) && shape.endsWith(suffix),
      )
    );
  }
}

export const keysOf = (edges: readonly Edge<{ keys: number }>[]): number =>
  edges.reduce((sum, edge) => sum + edge.to.keys, 0);

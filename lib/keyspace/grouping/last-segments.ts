import { keysOf, type Edge, type Edges } from "./edges";
import { hasId, isLiteral, type Place } from "./place";
import { commonPrefix, firstToken, ID, isGlued, type Template } from "./shape";
import type { Branch, Leaf } from "./tree";
import { areKinds, codesAmong } from "./words";

type Item = Edge<Leaf<unknown>>;

/** Segments that go on with the same token. */
interface Family {
  token: Template;
  items: Item[];
  keys: number;
}

/** From this many unrelated values, a position holds ids. */
const CROWD = 16;
/** The most fields, such as `profile` in `user:*:profile`, that get a row each. */
const MAX_FIELDS = 24;
/** The most unrelated keys that get a row each: without a prefix, and beside the namespaces of one. */
const MAX_LONE_KEYS = { first: 20, later: 6 };

/** The most words that may be names: where they are expected, where each goes before an id, and elsewhere. */
const MAX_NAMES = { likely: 256, beforeIds: 48, unlikely: 12 };

const shapesOf = (items: Item[]): Map<Template, Item[]> => Map.groupBy(items, (item) => item.shape);
const delimiterOf = (token: Template): string => /[^a-zA-Z0-9+%\x80-\u0101]*$/.exec(token)?.[0] ?? "";
/** Hyphens and spaces join the words of a slug as often as they join a name to an id. */
const isWeak = (delimiter: string): boolean => /^[- ,']*$/.test(delimiter);

/** Groups the last segments of the keys at one place. They may have a structure of their own, as `views/books/7` has. */
class LastSegments {
  private readonly edges: Edges<Leaf<unknown>>;
  /** Whether names are expected here, as opposed to the ids of one namespace. */
  private readonly amongNames: boolean;

  constructor(
    branch: Branch<unknown>,
    private readonly place: Place,
  ) {
    this.edges = branch.leaves;
    this.amongNames =
      place.afterPrefix ||
      (!place.afterEntity && branch.branches.all().some((edge) => isLiteral(edge) && edge.to.keys > 1));
  }

  group(): void {
    const codes = this.place.afterId ? codesAmong(this.edges.all()) : [];
    if (codes.length > 0) this.edges.generalise(codes, "");
    const items = this.edges.all();
    const words = items.filter((item) => isLiteral(item) && (!hasId(item) || isGlued(item.shape)));
    const fields = new Set(this.areFields(words) ? words : []);
    this.split(
      items.filter((item) => !fields.has(item)),
      "",
    );
  }

  /** A last segment can only repeat after an id, and then it names a field. */
  private areFields(words: Item[]): boolean {
    if (words.length > MAX_FIELDS || !this.place.path.includes(ID)) return false;
    const repeated = words.filter((item) => item.to.keys > 1).length;
    return repeated * 2 >= words.length || (this.place.afterId && words.length <= 2 + repeated);
  }

  private split(items: Item[], prefix: Template): void {
    if (items.length === 0 || this.splitBySuffix(items, prefix)) return;
    const families = [...Map.groupBy(items, (item) => firstToken(item.shape.slice(prefix.length)))].map(
      ([token, members]) => ({ token, items: members, keys: keysOf(members) }),
    );
    const named = new Set(this.namedAmong(families, prefix));
    for (const { token, items: members } of named) {
      if (delimiterOf(token) === "") this.edges.fold(members.filter(isLiteral));
      else this.split(members, prefix + token);
    }
    this.gather(
      families.flatMap((family) => (named.has(family) ? [] : family.items)),
      prefix,
    );
  }

  /** Finds `user_*_profile` where the ids are words. */
  private splitBySuffix(items: Item[], prefix: Template): boolean {
    const delimiter = prefix.at(-1) ?? "-";
    if (isWeak(delimiter) || prefix.includes(ID)) return false;
    const cutOf = ({ shape }: Item): number => shape.lastIndexOf(delimiter);
    if (items.some((item) => cutOf(item) <= prefix.length) || items.filter(hasId).length * 2 > items.length)
      return false;
    const suffixes = Map.groupBy(items, (item) => item.shape.slice(cutOf(item)));
    const ids = new Set(items.map((item) => item.shape.slice(0, cutOf(item))));
    if (suffixes.size >= ids.size || suffixes.size > MAX_FIELDS / 2) return false;
    if ([...suffixes].some(([suffix, members]) => members.length < 2 || !/^.[a-zA-Z]+$/.test(suffix))) return false;
    for (const [suffix, members] of suffixes) this.edges.generalise(members, prefix, suffix);
    return true;
  }

  /** The families whose token is part of a name. The others' tokens are ids, or the first words of ids. */
  private namedAmong(families: Family[], prefix: Template): Family[] {
    const strays = families.filter((family) => family.keys < 3 && !family.items.some(hasId));
    const strayKeys = keysOf(strays.flatMap((family) => family.items));
    const open = this.amongNames || prefix !== "";
    const candidates = families.filter((family) => this.couldBeName(family, families, open, strayKeys, prefix));
    const kinds = areKinds(
      candidates.map(({ token }) => token),
      this.place.path + prefix,
    );
    const beforeIds = candidates.every(
      ({ token, items }) => items.some(hasId) && (this.amongNames || !isWeak(delimiterOf(token))),
    );
    const most =
      MAX_NAMES[kinds || (this.amongNames && prefix === "") ? "likely" : beforeIds ? "beforeIds" : "unlikely"];
    if (!this.amongNames && prefix === "") {
      // Among ids, a few words that recur are no names if an entity goes before or there are many others like them.
      if (this.place.afterEntity || (families.length > most && families.length < CROWD + most)) return [];
      if (!kinds && this.areShouted(families)) return [];
    }
    const vocabulary = !kinds && this.shareVocabulary(candidates, prefix);
    if (families.length - candidates.length < CROWD && candidates.length <= most && !vocabulary) return candidates;

    const total = keysOf(families.flatMap((family) => family.items));
    const standing = candidates.filter(({ token, items, keys }) => {
      const delimiter = delimiterOf(token);
      const regular = shapesOf(items).size * 3 <= keys;
      if (keys < 3 || token.startsWith(ID) || vocabulary) return false;
      if (isWeak(delimiter))
        return this.amongNames && (regular || keys * 5 >= total) && (this.place.first || keys * 100 >= total);
      // A delimiter that much of the crowd holds is part of its ids.
      const holders = families.filter((other) => other.token.endsWith(delimiter)).length;
      return regular || holders < CROWD || keys * 5 >= total;
    });
    return standing.length <= most ? standing : standing.filter(({ keys }) => keys * 5 >= total);
  }

  private couldBeName(family: Family, all: Family[], open: boolean, strayKeys: number, prefix: Template): boolean {
    const { token, items, keys } = family;
    const delimiter = delimiterOf(token);
    const shapes = [...shapesOf(items).values()];
    if (token === "" || token === ID) return false;
    if (delimiter === "") return this.amongNames && isGlued(token) && keys > 1;
    if (token.startsWith(ID) && !delimiter.includes("}"))
      return (
        (this.amongNames || !isWeak(delimiter)) &&
        shapes.every((same) => keysOf(same) > 1) &&
        shapes.length <= MAX_FIELDS
      );
    if (/^v\d+\W|^v\d+_/.test(token)) return true;
    if (token === delimiter) return this.amongNames;
    if (!this.amongNames && isWeak(delimiter)) {
      // `app:user-1` beside `app:book-1` are two namespaces, but `post:my-title-1` and `order:ORD-1` hold ids.
      const isPair = (other: Family): boolean =>
        /^[a-z]{2,}-$/i.test(other.token) &&
        other.keys > 1 &&
        other.items.every(({ shape }) => shape === prefix + other.token + ID);
      return all.length > 1 && all.length <= 8 && all.every(isPair);
    }
    // Base64 has delimiters in its alphabet, so some of its ids start with what looks like a short word.
    const besideIds = (prefix !== "" || !this.place.first) && all.some((other) => other.token === ID);
    if (besideIds && !(keys > 1 ? /^[a-zA-Z\x80-\xff]{3,}\u0100?[^a-zA-Z0-9]/ : /^[a-z]{4,}[^a-zA-Z0-9]/).test(token))
      return false;
    if (items.some(hasId) && (!isWeak(delimiter) || shapes.length * 2 <= keys || prefix === "" || all.length === 1))
      return this.amongNames || keys > 1 || all.length === 1;
    return all.length === 1
      ? open || keys >= 3
      : keys >= 3 && ((this.amongNames && prefix === "") || keys >= strayKeys * 3);
  }

  /** Capitals after a name in small letters are data, as in Magento's `zc:k:69d_BLOCK_<digest>`. */
  private areShouted(families: Family[]): boolean {
    const shouted = families.every(({ items }) => items.every(({ shape }) => /(?:^|_)[A-Z]{2,}_/.test(shape)));
    return shouted && /^[^A-Z]+:[^A-Z]+:$/.test(this.place.path);
  }

  /** Whether the same words follow each token, as in slugs or people's names. */
  private shareVocabulary(families: Family[], prefix: Template): boolean {
    const versioned = families.some(({ token }) => /^v\d/.test(token));
    if (versioned || families.length < (this.amongNames ? 8 : 3)) return false;
    const following = families.flatMap(({ token, items }) => [
      ...new Set(
        items
          .map(({ shape }) => firstToken(shape.slice(prefix.length + token.length)))
          .filter((next) => !next.startsWith(ID)),
      ),
    ]);
    return following.length >= families.length * 2 && new Set(following).size * 2 <= following.length;
  }

  /** Makes one row of what has no name of its own, unless it is a few keys that stand alone. */
  private gather(items: Item[], prefix: Template): void {
    if (items.length === 0) return;
    const shapes = shapesOf(items);
    const holdsIds = shapes.has(prefix + ID);
    if (prefix.includes(ID) && !holdsIds && shapes.size <= MAX_FIELDS && keysOf(items) >= shapes.size * 2)
      return this.keepApart(shapes);
    if (this.place.first && prefix === "") {
      const rest = this.splitGlued(items);
      return shapesOf(rest).size > MAX_LONE_KEYS.first
        ? this.edges.generalise(rest, "")
        : this.keepApart(shapesOf(rest));
    }
    const most = prefix !== "" ? 2 : this.amongNames ? MAX_LONE_KEYS.later : 0;
    if (!holdsIds && shapes.size <= most) return this.keepApart(shapes);
    const closesTag = items.every(({ shape }) => /^[^{]*\}$/.test(shape.slice(prefix.length)));
    this.edges.generalise(items, prefix, closesTag ? "}" : "");
  }

  private keepApart(shapes: Map<Template, Item[]>): void {
    for (const [shape, items] of shapes)
      if (!isGlued(shape) || items.length > 1) this.edges.fold(items.filter((item) => isLiteral(item) && hasId(item)));
  }

  /** Finds a prefix that has no delimiter after it, as .NET writes them, and gives the items that have none. */
  private splitGlued(items: Item[]): Item[] {
    return [...Map.groupBy(items, (item) => item.shape.slice(0, 5)).values()].flatMap((same) => {
      if (shapesOf(same).size < 3 || same.length * 20 < items.length || same[0]?.shape.startsWith(ID)) return same;
      this.edges.generalise(same, commonPrefix(same.map((item) => item.shape)));
      return [];
    });
  }
}

export function groupLastSegments(branch: Branch<unknown>, place: Place): void {
  new LastSegments(branch, place).group();
}

/** What is safe before all keys have been seen: merging the many values of one shape. */
export function foldLastIds({ leaves }: Branch<unknown>): void {
  for (const [shape, items] of shapesOf(leaves.all().filter((item) => isLiteral(item) && hasId(item))))
    if (items.length > (isGlued(shape) ? MAX_FIELDS : 2)) leaves.fold(items);
}

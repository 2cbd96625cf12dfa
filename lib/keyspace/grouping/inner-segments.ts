import { keysOf, type Edge, type Edges } from "./edges";
import { endsWithEntity, hasId, isLiteral, type Place } from "./place";
import { commonPrefix, firstToken, ID, isGlued, type Template } from "./shape";
import type { Branch } from "./tree";
import { areKinds, codesAmong } from "./words";

type Item = Edge<Branch<unknown>>;
type Items = Edges<Branch<unknown>>;

const VERSION = `v${ID}`;
const MAX_VERSIONS = 200;
/** The most small numbers at one place that may be values of a setting. */
const MAX_SETTINGS = 4;
/** From this many values of one shape they are ids, whatever else the census finds. */
const MANY_OF_A_SHAPE = 16;

/** From this many words at one place they are ids, however many keys each has. */
export const mostNames = (place: Place): number => (place.first ? 2500 : 500);

/** Merges values that look like ids. Before all keys have been seen (`early`), only where there are many. */
export function foldInnerIds({ branches }: Branch<unknown>, place: Place, early: boolean): void {
  for (const [shape, items] of Map.groupBy(branches.all().filter(hasId), (item) => item.shape)) {
    const literals = items.filter(isLiteral);
    if (shape === VERSION) {
      if (literals.length > (place.path.includes(ID) ? MANY_OF_A_SHAPE : MAX_VERSIONS)) branches.fold(literals);
      continue;
    }
    // `kind7` may be a name, and is left to the count. `u7`, `user7` and `kind7001` are not.
    const surelyIds = literals.some(
      ({ label }) =>
        /\d{4}/.test(label) || (!place.first && /^[a-z]\d+$/i.test(label)) || endsWithEntity(label.replace(/\d+$/, "")),
    );
    if (isGlued(shape) && (items.length < 2 || !surelyIds)) continue;
    if (items.length >= MANY_OF_A_SHAPE) branches.fold(literals);
    else if (!early) branches.fold(literals.filter((item) => !isConstant(item, items, place)));
  }
}

/** Whether a number is a setting, as Django's VERSION is. That goes before whole namespaces; `post:1:likes` has none. */
function isSetting({ label, to }: Item, numbers: Item[], place: Place): boolean {
  if (place.path.includes(ID)) return false;
  if (numbers.some((item) => holdsVersionKeys(item.to))) return true;
  if (label.length > 2) return false;
  if (place.path === ":") return true;
  if (numbers.length > MAX_SETTINGS) return false;
  // An application may be called `accounts` or `my_project`.
  if (place.afterEntity) return label === "1" && numbers.length === 1 && to.keys >= 8 && holdsNamespaces(to);
  // It has two values during a deploy.
  const usual = numbers.some((item) => item.label === "1" || item.to.keys > 3);
  return usual && (numbers.every((item) => holdsNamespaces(item.to)) || to.keys >= 0.9 * keysOf(numbers));
}

/** Whether a value that looks like an id is a fixed part of the name. */
function isConstant(item: Item, sameShape: Item[], place: Place): boolean {
  const { label, shape, to } = item;
  if (/^\d+$/.test(label) && (!place.first || label.length <= 2)) return isSetting(item, sameShape, place);
  if (place.first && shape === ID) return sameShape.length <= 3 && to.keys >= 3;
  if (sameShape.length > 1 || shape === ID || shape.includes("}") || place.afterEntity) return false;
  // One digit in a prefix, as in `site-2`, is part of the name however few keys it has yet.
  const beforeDigit = place.first ? /^(\D*[a-z])[^a-z\d]+\d\D*$/i.exec(label)?.[1] : undefined;
  return to.keys >= 3 || (beforeDigit !== undefined && !endsWithEntity(beforeDigit));
}

/** Whether a name and then an id follow. */
function holdsNamespaces({ leaves, branches }: Branch<unknown>): boolean {
  return (
    branches.all().some((edge) => !edge.shape.startsWith(ID)) ||
    leaves.all().some((edge) => hasId(edge) && !edge.shape.startsWith(ID))
  );
}

function holdsVersionKeys({ branches }: Branch<unknown>): boolean {
  const edges = branches.all();
  return edges.some(({ label }) => label === "version") && edges.some(({ shape }) => shape === VERSION);
}

/** What comes after a segment, with the keys behind each step. */
function stepsAfter({ leaves, branches }: Branch<unknown>): Map<Template, number> {
  const steps = new Map<Template, number>();
  const add = (shape: Template, keys: number, colon: string): void => {
    const step = (shape.startsWith(ID) || shape === VERSION || shape === "version" ? ID : shape) + colon;
    steps.set(step, (steps.get(step) ?? 0) + keys);
  };
  for (const { shape, to } of leaves.all()) add(shape, to.keys, "");
  for (const { shape, to } of branches.all()) add(shape, to.keys, ":");
  return steps;
}

/** Decides which words at one place are ids, by how many there are and by what follows them. */
export function groupInnerWords({ branches }: Branch<unknown>, place: Place, early: boolean): void {
  // Versions keep their rows, but for the odd random id in a crowd that looks like one.
  const isFixture = ({ label, to }: Item): boolean =>
    /^(?:v?\d+|version)$/.test(label) && (to.keys > 1 || !/\d{4}/.test(label) || label.length > 12);
  const codes = place.first ? [] : codesAmong(branches.all());
  if (codes.length > 0) branches.generalise(codes, "");
  const items = branches.all().filter((item) => !isFixture(item));
  const labels = items.filter(isLiteral).map(({ label }) => label);
  if (items.length <= mostNames(place) && areKinds(labels, place.path)) return;
  const steps = new Map(items.map((item) => [item, stepsAfter(item.to)]));
  const holders = new Map<Template, number>();
  for (const following of steps.values())
    for (const step of following.keys()) holders.set(step, (holders.get(step) ?? 0) + 1);
  const isShared = (step: Template): boolean =>
    !step.startsWith(ID) && (holders.get(step) ?? 0) >= Math.max(2, items.length / 50);
  const stepsOf = (item: Item): [Template, number][] => [...(steps.get(item) ?? [])];

  const kinds = Map.groupBy(items, (item) => {
    const share = (test: (step: Template) => boolean): number =>
      stepsOf(item).reduce((sum, [step, keys]) => sum + (test(step) ? keys : 0), 0) / item.to.keys;
    if (share(isShared) >= 0.8) return "before-names";
    return item.to.keys >= 8 && share((step) => step.endsWith(":") && !step.startsWith(ID)) >= 0.5
      ? "distinct"
      : "before-ids";
  });
  const beforeNames = kinds.get("before-names") ?? [];
  const names = new Set(beforeNames.flatMap((item) => stepsOf(item).map(([step]) => step)).filter(isShared));
  const flat = beforeNames.every((item) => stepsOf(item).every(([step, keys]) => keys === 1 || !isShared(step)));
  const enough = early ? mostNames(place) / 4 : fewestBeforeNames(place, flat);
  // In `user:ann:cart` beside `user:bob:cart`, the position with more values holds the ids.
  if (beforeNames.length >= enough && beforeNames.length > Math.min(names.size, 48))
    merge(branches, beforeNames, place, early);
  merge(branches, crowdAmong(kinds.get("before-ids") ?? [], place, early), place, early);
  if (!early && !place.first) mergeStragglers(branches, place);
}

/** How many words before the same names make ids. They are `flat` if each leads to one key of a name. */
function fewestBeforeNames({ first, afterEntity, afterPrefix }: Place, flat: boolean): number {
  if (first) return flat ? 4 : 32;
  if (flat || afterEntity) return 2;
  return afterPrefix ? 48 : 16;
}

/** `cart:<user name>:*` and `shop:<kind>:*` differ only in numbers: ids are many, with few keys each. */
function crowdAmong(items: Item[], place: Place, early: boolean): Item[] {
  const sorted = items.toSorted((a, b) => b.to.keys - a.to.keys);
  const median = sorted[sorted.length >> 1]?.to.keys ?? 0;
  const fewest = place.first ? (median > 1 ? 256 : 64) : place.afterEntity ? 16 : 48;
  const least = early ? mostNames(place) / 2 : fewest;
  // Merged, first segments would leave nothing to tell by, so they must have next to no keys each.
  const fewKeysEach = place.first ? median <= 3 : items.length > median * 2;
  if (items.length <= mostNames(place) && (items.length < least || !fewKeysEach)) return [];
  // Without a prefix above them, the few that are far larger are namespaces.
  const mayStand = place.afterPrefix ? 64 : 0;
  return sorted.filter((item, rank) => rank >= mayStand || !isLiteral(item) || item.to.keys < median * 8);
}

function merge(edges: Items, items: Item[], place: Place, early: boolean): void {
  let rest = items;
  if (place.first || early) {
    // A shape leaves room for names that have not been seen yet, which a rule would take too.
    const shaped = [...Map.groupBy(items.filter(hasId), (item) => item.shape).values()].filter(
      (same) => same.length * 10 >= items.length && same.length > 1,
    );
    const folded = new Set(shaped.flat());
    edges.fold([...folded].filter(isLiteral));
    rest = items.filter((item) => !folded.has(item));
    if (rest.length * 5 < items.length) return;
  }
  const families = Map.groupBy(rest, (item) => firstToken(item.shape));
  const prefixed = families.size <= 8 && families.size * 4 <= rest.length;
  for (const family of prefixed ? families.values() : rest.length > 0 ? [rest] : []) {
    const shapes = family.map((item) => item.shape);
    const prefix = (place.afterPrefix ? /^[^]*[_./|=#{-]/ : /^[^]*[_./|=#]/).exec(commonPrefix(shapes))?.[0] ?? "";
    const closesTag = shapes.every((shape) => /^[^{]*\}$/.test(shape.slice(prefix.length)));
    edges.generalise(family, prefix, closesTag ? "}" : "");
  }
}

/** Slugs with a number in them, and the odd word among ids, belong with the ids. */
function mergeStragglers(edges: Items, place: Place): void {
  const shapes = edges.all().filter((item) => !isLiteral(item) && item.label !== ID);
  const pairs = shapes.filter(({ label }) => /^[a-z]{2,}-\u0100$/i.test(label));
  const slugs = place.afterPrefix
    ? []
    : shapes.filter(
        (item) =>
          !/[_./|=#]\u0100|\u0100[_./|=#}:]|\}$/.test(item.label) && !(pairs.length > 1 && pairs.includes(item)),
      );
  if (slugs.length > 0) edges.generalise([...slugs, ...edges.all().filter(({ label }) => label === ID)], "");

  const ids = edges.all().filter(({ label }) => label === ID);
  const known = new Set(ids.flatMap(({ to }) => [...stepsAfter(to).keys()]));
  const odd = edges.all().filter(({ label, to }) => {
    const following = [...stepsAfter(to).keys()];
    const fits = following.every((step) => known.has(step));
    return (
      fits &&
      !/^(?:v?\d+|version|\u0100)$/.test(label) &&
      to.keys <= Math.max(place.afterPrefix ? 1 : 4, following.length)
    );
  });
  if (odd.length > 0) edges.generalise([...odd, ...ids], "");
}

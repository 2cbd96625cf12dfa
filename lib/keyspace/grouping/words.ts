import type { Template } from "./shape";

// `api:books:list` and `team:acme:list` have one structure. Only their words tell a name from an id.

/** Things that applications commonly cache. Words that often name a whole application, such as `shop`, are not here. */
const KINDS = new Set(
  `account address answer article asset author badge banner basket book booking brand campaign cart category channel city
  client collection comment company config contact content country coupon course currency customer department detail
  device discount document employee event feature feed file flag friend genre group image inventory invoice item job
  language lesson list location media member menu message movie notification offer order organization page payment
  permission plan player playlist post preference price product profile project promotion query question ranking rating
  recommendation region report review role search session setting shipment stock subscription tag task team template
  tenant ticket token topic track transaction translation user vendor video wallet`.split(/\s+/),
);

/** The last word of `text`, also in camel case. */
const lastWord = (text: Template): string =>
  /([A-Z]?[a-z]+|[A-Z]+)[^a-zA-Z0-9\x80-\u0101]*$/.exec(text)?.[1]?.toLowerCase() ?? "";
const isKnown = (word: string): boolean => KINDS.has(word) || KINDS.has(word.replace(/ies$/, "y").replace(/s$/, ""));

/** Whether `words` read as kinds of things. After a kind, as in `category:shoes`, they are its ids. */
export function areKinds(words: Template[], before: Template): boolean {
  if (words.length < 2 || isKnown(lastWord(before))) return false;
  const last = words.map(lastWord);
  const known = last.filter(isKnown).length;
  const plural = last.filter((word) => /^[a-z]{2,}[^siu]s$/.test(word)).length;
  return known * 3 > words.length || (plural > 3 && plural * 2 > words.length);
}

const CODE_LISTS = [
  { type: "language", form: /^[a-z]{2}(?:-[A-Z]{2})?$/i },
  { type: "region", form: /^[A-Z]{2}$/i },
  { type: "currency", form: /^[A-Z]{3}$/ },
] as const;
const LEAST_CODES = 3;

/** Those of `items` that are codes of languages, countries or currencies, if nearly all that look so are. */
export function codesAmong<T extends { label: Template }>(items: T[]): T[] {
  for (const { type, form } of CODE_LISTS) {
    const alike = items.filter(({ label }) => form.test(label.replace("_", "-")));
    if (alike.length < Math.max(LEAST_CODES, items.length / 2)) continue;
    const names = new Intl.DisplayNames("en", { type, fallback: "none" });
    const codes = alike.filter(({ label }) => names.of(label.replace("_", "-").toUpperCase()));
    if (codes.length >= alike.length * 0.8) return alike;
  }
  return [];
}

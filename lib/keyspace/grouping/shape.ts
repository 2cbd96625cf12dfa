import type { ByteString } from "@/lib/redis/key-text";

/** Bytes in which `ID` stands for any run of bytes and `ANY_BYTE` for one. Neither can occur in a key. */
export type Template = string;
export const ID = "\u0100";
export const ANY_BYTE = "\u0101";

export const MAX_SEGMENTS = 24;
/** What lies beyond this many bytes of a segment counts as an id. */
export const MAX_SEGMENT_BYTES = 200;
const [QUOTE, AMPERSAND, HYPHEN, SLASH, COLON, QUESTION_MARK, BRACE] = [34, 38, 45, 47, 58, 63, 123] as const;
const [PARENTHESIS, TWO, LETTER_F] = [40, 50, 102] as const;
const SCHEME = /(?:https?|wss?|ftp)$/;
const OWN_PREFIX = "cachescope:";
const JAVA_STRING = "\xac\xed\x00\x05t";

/** A key without what would split its namespace, such as the length that Java's serialiser writes before a name. */
export function normalised(key: ByteString): Template {
  // Our clients' counters, locks and filters come and go, and are one row.
  if (key.length > OWN_PREFIX.length && key.charCodeAt(OWN_PREFIX.length - 1) === COLON && key.startsWith(OWN_PREFIX))
    return OWN_PREFIX + ID;
  return key.charCodeAt(0) === 0xac && key.length >= 7 && key.startsWith(JAVA_STRING)
    ? JAVA_STRING + ANY_BYTE + ANY_BYTE + key.slice(7)
    : key;
}

/** From its first colon on, an IPv6 address of the internet or of a private network, or a MAC address. */
const ADDRESS_REST = new RegExp(
  [
    /(?<=[2f]H{3})(?:(?::H{1,4}){7}|(?:(?::H{1,4}){1,6}|(?<=fe80|fd00))::(?:H{1,4}(?::H{1,4}){0,5})?)(?![a-z\d])/,
    /(?<=(?<![a-z\d])H{2})(?::H{2}){5}(?![a-z\d])/,
  ]
    .map(({ source }) => source.replaceAll("H", "[0-9a-f]"))
    .join("|"),
  "iy",
);

/** Where the address ends whose first colon is at `colon`, or -1 if there is none. */
function addressEnd(text: Template, colon: number): number {
  const lead = colon < 4 ? 0 : text.charCodeAt(colon - 4);
  if (lead !== TWO && lead !== LETTER_F && !(colon + 14 < text.length && text.charCodeAt(colon + 3) === COLON))
    return -1;
  ADDRESS_REST.lastIndex = colon;
  return ADDRESS_REST.test(text) ? ADDRESS_REST.lastIndex : -1;
}

/** The colon that ends the segment at `from`, or -1 for the last segment. `::` is one delimiter; URLs and JSON have none. */
export function segmentEnd(key: Template, from: number): number {
  // After a prefix, a hash tag is one segment, even when it holds a whole key.
  const tagged = from > 0 && from < key.length && key.charCodeAt(from) === BRACE;
  let end = key.indexOf(":", tagged ? Math.max(from, key.indexOf("}", from)) : from);
  const afterAddress = end < 0 ? -1 : addressEnd(key, end);
  if (afterAddress > 0) end = key.indexOf(":", afterAddress);
  if (end < 0 || (end > 0 && key.charCodeAt(end - 1) === QUOTE)) return -1;
  while (end + 1 < key.length && key.charCodeAt(end + 1) === COLON) end++;
  const slashFollows = end + 1 < key.length && key.charCodeAt(end + 1) === SLASH;
  return slashFollows && key.startsWith("//", end + 1) && SCHEME.test(key.slice(from, end)) ? -1 : end;
}

// What a token's bytes are made of, as bits. A delimiter has none.
const [DIGIT, HEX_LOWER, HEX_UPPER, UPPER, ID_MARK] = [1, 2, 4, 16, 64] as const;
const KINDS = Uint8Array.from({ length: 258 }, (_, code) => {
  const tests = [/\d/, /[a-f]/, /[A-F]/, /[g-z]/, /[G-Z]/, /[+%\x80-\xff\u0101]/, /\u0100/];
  const kind = tests.findIndex((test) => test.test(String.fromCharCode(code)));
  return kind < 0 ? 0 : 2 ** kind;
});

const UUID_REST = /(?<=[0-9a-f]{8})(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/iy;
const EMAIL = /[\w.+\x80-\xff-]+@[a-z0-9.-]+\.[a-z]+/gi;
/** With no colon before it, an address may follow a prefix such as `user_`. */
const PREFIXED_EMAIL = /[a-z0-9.+]+@[a-z0-9.-]+\.[a-z]+/gi;
const DJANGO_PAGE = "views.decorators.cache.";
/** Ten random characters, which are the same in every key of a pool. */
const SYMFONY_POOL = /^(?=.*[a-z])(?=.+[A-Z+])(?![A-Z]?[a-z]+(?:[A-Z][a-z]+)*-?\d+$)[a-zA-Z0-9+-]{10}$/;

/** Whether letters change case more often than those of any camel-case name. */
function isRandomCase(letters: string): boolean {
  const changes = letters.match(/[a-z][A-Z]/g)?.length ?? 0;
  return changes >= 3 && changes * 5 > letters.length;
}

/** For a token with both letters and digits. */
function mixedShape(token: string): Template {
  if (/^(?:v\d+|[a-z]\d{1,2}[a-z]|\d[a-z]{2})$/.test(token)) return token; // Such as v2, i18n and 2fa.
  const glued =
    token.length > 32
      ? /^([a-zA-Z]{3,}?)(?:[0-9a-f]{64}|[0-9a-f]{40}|[0-9a-f]{32})()$/.exec(token)
      : /^([a-zA-Z\x80-\u0101]+)\d+((?:[A-Z][a-z]{2,})*)$/.exec(token);
  return glued?.[1] === undefined || isRandomCase(glued[1]) ? ID : glued[1] + ID + glued[2];
}

/** Null for a token that stays as it is. */
function tokenShape(text: Template, from: number, to: number, kinds: number): Template | null {
  const length = to - from;
  if (kinds === DIGIT || kinds & ID_MARK) return ID;
  if ((kinds === (DIGIT | HEX_LOWER) && length >= 4) || (kinds === (DIGIT | HEX_UPPER) && length >= 6)) return ID;
  if (kinds & DIGIT) {
    const shape = mixedShape(text.slice(from, to));
    return shape.includes(ID) ? shape : null;
  }
  if (kinds === HEX_LOWER) return length >= 12 ? ID : null;
  return length >= 8 && kinds & (UPPER | HEX_UPPER) && isRandomCase(text.slice(from, to)) ? ID : null;
}

/** Whether the eight bytes before `at` start a UUID. */
function isUuidAt(text: Template, at: number): boolean {
  if (at + 28 > text.length || text.charCodeAt(at + 15) !== HYPHEN) return false;
  UUID_REST.lastIndex = at;
  return UUID_REST.test(text);
}

/** Whether a URL, a query string, JSON or a call's arguments start at this delimiter. All the rest is then one id. */
function startsFreeText(text: Template, at: number): boolean {
  const code = text.charCodeAt(at);
  if (code === PARENTHESIS) return at > 0 && text.charCodeAt(at - 1) > COLON;
  return code === SLASH ? text.startsWith("/", at + 1) : code === QUOTE || code === AMPERSAND || code === QUESTION_MARK;
}

/** Replaces tokens in one pass over the bytes, since a census does this for nearly every key. */
function replaceIds(text: Template): Template {
  const { length } = text;
  let shape = "";
  let copied = 0;
  /** Whether nothing but delimiters has come since an id, so that another would join it. */
  let afterId = false;
  for (let at = 0; at < length;) {
    const from = at;
    let kinds = 0;
    for (let kind; at < length && (kind = KINDS[text.charCodeAt(at)]); at++) kinds |= kind;
    if (kinds === 0) {
      if (!startsFreeText(text, at++)) continue;
      const before = text.slice(copied, text.startsWith("//", from) ? at + 1 : from);
      return afterId ? shape : shape + before.replace(/(?:https?|wss?|ftp):\/\/$|[[{]+$/, "") + ID;
    }
    let token: Template | null;
    const afterAddress = at < length && text.charCodeAt(at) === COLON ? addressEnd(text, at) : -1;
    if (afterAddress > 0) [token, at] = [ID, afterAddress];
    else if (isUuidAt(text, at)) {
      token = text.slice(from, at - 8) + ID;
      at += 28;
    } else token = tokenShape(text, from, at, kinds);
    if (token === null) afterId = false;
    else {
      if (!afterId || token !== ID) shape += text.slice(copied, from) + token;
      if (at - from === 32 && text.startsWith(DJANGO_PAGE)) return shape;
      afterId = token === ID || token.endsWith(ID);
      copied = at;
    }
  }
  // Base64 may end in what looks like delimiters.
  return copied === length || (afterId && /^[-_/=]+$/.test(text.slice(copied))) ? shape : shape + text.slice(copied);
}

/**
 * A segment with whatever looks like an id replaced by `ID`: `user_42_profile` gives `user_<ID>_profile`. Looks are
 * only evidence. How many values a segment has decides in the end.
 */
export function shapeOf(segment: Template, first: boolean): Template {
  if (first ? segment.length === 10 && SYMFONY_POOL.test(segment) : isPathOrPhrase(segment))
    return first ? segment : ID;
  let text = segment;
  if (text.length > MAX_SEGMENT_BYTES) text = `${text.slice(0, MAX_SEGMENT_BYTES)}${ID}`;
  if (text.includes("@")) text = text.replace(first ? PREFIXED_EMAIL : EMAIL, ID);
  const shape = replaceIds(text);
  if (shape === ID) return ID;
  if (!first && shape.startsWith("{") && shape.endsWith("}") && shape.includes(ID)) return ID;
  if (shape.length > 16) return shape;
  return /^v\d+$/.test(shape) ? `v${ID}` : /^(?:\{\u0100\}|[-_/.]+\u0100)$/.test(shape) ? ID : shape;
}

function isPathOrPhrase(segment: Template): boolean {
  return segment.startsWith("/") || (segment.includes(" ") && /^[^_./=|]* /.test(segment));
}

/** Whether an id follows letters with no delimiter, as in `user42`, but also `oauth2` and `s3`. */
export const isGlued = (shape: Template): boolean => /[a-zA-Z\x80-\xff]\u0100/.test(shape);

/** The first token of `text` with the delimiters after it. */
export const firstToken = (text: Template): Template =>
  /^[^a-zA-Z0-9\x80-\u0101]+|^[a-zA-Z0-9+%\x80-\u0101]*[^a-zA-Z0-9+%\x80-\u0101]*/.exec(text)?.[0] ?? text;

export function commonPrefix(texts: readonly string[]): string {
  let prefix = texts[0] ?? "";
  for (const text of texts)
    while (!text.startsWith(prefix)) prefix = prefix.slice(0, Math.min(prefix.length - 1, text.length));
  return prefix;
}

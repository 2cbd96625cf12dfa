import { readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit, type ErrorCode, type Node } from "yaml";
import { codeOf, messageOf, Problem } from "@/lib/errors/problem";
import type { Path } from "./paths";

const MAX_FILE_BYTES = 4 * 1024 * 1024;
/** The parser's own limit of 100 would refuse a fleet whose targets all merge one anchor. */
const MAX_ALIASES = 10_000;
const REFERENCE = /\$(\$?)\{([^}]*)\}/g;

/** The parser's own messages quote the file, which may hold passwords. */
const SYNTAX: Partial<Record<ErrorCode, string>> = {
  BAD_DQ_ESCAPE: "a backslash inside double quotes starts an escape; use single quotes",
  BAD_INDENT: "the indentation does not match the lines above, or a bracket is not closed",
  BLOCK_AS_IMPLICIT_KEY: 'the indentation is off, or a value that holds ": " needs quotes',
  MISSING_CHAR: "a closing quote, a comma, or a space after a colon is missing",
  MULTILINE_IMPLICIT_KEY: "a colon and a space must follow each field's name",
  MULTIPLE_DOCS: "a second document starts here; remove the ---",
};
/** What an editor or a web page leaves behind. Most of it cannot be seen, so it is named before any other cause. */
const PASTED: [RegExp, string][] = [
  [/\0/, "this is not UTF-8 text; save the file as UTF-8"],
  [/^ *\t/, "YAML is indented with spaces, not tabs"],
  [/^```/, "remove the ``` lines around the settings"],
  [/\u00a0/, "it holds a no-break space; type a plain one in its place"],
  [/[\u200b\ufeff]/, "it holds an invisible character; type the line again"],
];
/** Valid YAML, but far more likely a slip than a value. Taken as it stands, it would be a wrong or guessable secret. */
const SLIPS: [RegExp, string][] = [
  [/^[“‘„].*[”’“]$/, "these quotes are curly; type straight ones"],
  [/^\$([A-Z][A-Z\d_]*|\(\w+\))$/, "write a variable as ${NAME}, or put a value that starts with $ in quotes"],
];
const causeIn = (signs: [RegExp, string][], text: string): string | undefined =>
  signs.find(([sign]) => sign.test(text))?.[1];
const NEEDS_QUOTES = "this is not valid YAML; a value with any of ! & * @ % { } [ ] may need quotes";

export interface SettingsFile {
  /** Every scalar is text, so that the password 007 stays as it is. The settings' schema says which are not. */
  values: Record<string, unknown>;
  /** Names the file and the line of a field, or of its nearest parent that the file has. */
  locate(path: Path): string;
}

function readText(file: string, what: string): string {
  let bytes: Buffer;
  try {
    bytes = readFileSync(file);
  } catch (error) {
    const cause = { ENOENT: "does not exist", EISDIR: "is a directory" }[codeOf(error) ?? ""];
    throw new Problem("invalid", `${what} ${cause ?? `cannot be read (${codeOf(error)})`}.`);
  }
  if (bytes.length > MAX_FILE_BYTES) throw new Problem("invalid", `${what} is larger than 4 MB.`);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new Problem("invalid", `${what} is not UTF-8 text; save it as UTF-8.`);
  }
}

const readSecret = (file: string, what: string): string => readText(file, what).replace(/[\r\n]+$/, "");

/** A variable, or the file that `NAME_FILE` names, as Docker and Kubernetes mount secrets. Empty counts as not set. */
export function readVariable(env: NodeJS.Dict<string>, name: string): string | undefined {
  const file = env[`${name}_FILE`];
  if (file && env[name]) throw new Problem("invalid", `Both ${name} and ${name}_FILE are set; keep one.`);
  const value = file ? readSecret(file, `The file that ${name}_FILE names`) : env[name];
  return value?.trim() ? value : undefined;
}

function expand(text: string, env: NodeJS.Dict<string>, folder: string): string {
  return text.replace(REFERENCE, (whole, escaped: string, inside: string) => {
    if (escaped) return whole.slice(1);
    if (inside.startsWith("file:")) {
      const file = resolve(folder, inside.slice("file:".length).trim());
      return readSecret(file, `the file ${file}`);
    }
    const [, name, fallback] = /^\s*([a-z_]\w*)\s*(?::-(.*))?$/is.exec(inside) ?? [];
    if (!name)
      throw new Error("write a reference as ${NAME}, ${NAME:-default} or ${file:path}, and a plain ${ as $${.");
    const value = readVariable(env, name) ?? fallback;
    if (value === undefined) throw new Error(`the variable ${name} is not set.`);
    return value;
  });
}

/** Reads the YAML file. References are filled in after parsing, so no value can change the file's structure. */
export function readSettingsFile(file: string, env: NodeJS.Dict<string>): SettingsFile {
  const lineCounter = new LineCounter();
  const text = readText(file, `The settings file ${file}`).replace(/\r\n?/g, "\n");
  const document = parseDocument(text, {
    schema: "failsafe",
    merge: true,
    prettyErrors: false,
    // Checked below: the parser compares each field with every other.
    uniqueKeys: false,
    lineCounter,
  });
  const place = (offset = 0): string => `${file}, line ${lineCounter.linePos(offset).line}`;
  const mistake = (offset: number | undefined, cause: string): Problem =>
    new Problem("invalid", `${place(offset)}: ${cause.replace(/\.$/, "")}.`);

  const malformed = (offset: number | undefined, cause: string): Problem => {
    const line = text.split("\n")[lineCounter.linePos(offset ?? 0).line - 1] ?? "";
    return mistake(offset, causeIn(PASTED, line) ?? cause);
  };

  const [error] = [...document.errors, ...document.warnings];
  if (error) throw malformed(error.pos[0], SYNTAX[error.code] ?? NEEDS_QUOTES);

  const anchors = new Set<string | undefined>();
  visit(document, {
    Value: (_key, { anchor }) => void anchors.add(anchor),
    Alias(_key, { source, range }) {
      if (!anchors.has(source)) throw mistake(range?.[0], NEEDS_QUOTES);
    },
  });
  visit(document, {
    Map(_key, { items }) {
      const names = new Set<unknown>();
      for (const { key, value } of items) {
        const at = isNode(key) ? key.range?.[0] : 0;
        // Either may be the second half of a password, which must not be quoted as the name of a field.
        if (!isScalar(key) || value === null) throw mistake(at, NEEDS_QUOTES);
        if (causeIn(PASTED, String(key.value))) throw malformed(at, NEEDS_QUOTES);
        if (names.has(key.value)) throw mistake(at, "this field is given twice");
        names.add(key.value);
      }
    },
    Scalar(key, scalar, ancestors) {
      const at = scalar.range?.[0];
      if (key === "key") return;
      if (scalar.type === "PLAIN" && /^(|~|null)$/.test(String(scalar.value))) {
        if (scalar.anchor) throw mistake(at, NEEDS_QUOTES);
        scalar.value = undefined;
        return;
      }
      const slip = scalar.type === "PLAIN" && causeIn(SLIPS, String(scalar.value));
      if (slip) throw mistake(at, slip);
      try {
        scalar.value = expand(String(scalar.value), env, dirname(file)) || undefined;
      } catch (failure) {
        const field = ancestors.flatMap((it) => ("key" in it && isScalar(it.key) ? [String(it.key.value)] : [])).at(-1);
        throw mistake(at, `in \`${field}\`, ${messageOf(failure)}`);
      }
    },
  });

  let values: unknown;
  try {
    // The round trip drops empty fields, and unties what an alias shares.
    values = JSON.parse(JSON.stringify(document.toJS({ maxAliasCount: MAX_ALIASES }) ?? {}));
  } catch {
    throw mistake(0, "its aliases refer to themselves, nest too deeply or merge what has no fields");
  }
  if (typeof values !== "object" || Array.isArray(values))
    throw malformed(document.contents?.range[0], "expected fields such as `targets:` at the top");

  return {
    values: values as Record<string, unknown>,
    locate(path) {
      let node: unknown = document.contents;
      let found = node as Node | null;
      for (const step of path) {
        const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && key.value === step) : undefined;
        node = isSeq(node) ? node.items[Number(step)] : pair?.value;
        if (!isNode(node)) break;
        found = (pair?.key as Node | undefined) ?? node;
      }
      return place(found?.range?.[0]);
    },
  };
}

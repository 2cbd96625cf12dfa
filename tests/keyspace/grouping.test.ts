import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import type { DeclaredNamespace } from "@/lib/config/keyspace";
import { Classifier } from "@/lib/keyspace/classifier";
import { Grouper } from "@/lib/keyspace/grouper";
import { namespaceOfVersionKey, versionKeysFor } from "@/lib/keyspace/versions";
import { globMatcher } from "@/lib/redis/glob";
import { LAYOUTS, md5, range, shuffled, word } from "./layouts";

function group(
  keys: string[],
  { declared = [] as DeclaredNamespace[], maxEdges = undefined as number | undefined, used = [] as string[] } = {},
) {
  const grouper = new Grouper<string>(0, declared, (parts) => parts, maxEdges);
  for (const key of shuffled([...new Set(keys)])) {
    grouper.add(key).parts.push(key);
    grouper.tidy();
  }
  const { rows, tree } = grouper.group(used);
  return {
    rows,
    counts: Object.fromEntries(rows.map(({ identity, parts }) => [identity.pattern, parts.length])),
    names: Object.fromEntries(rows.map(({ identity }) => [identity.pattern, identity.name])),
    classifier: new Classifier(JSON.parse(JSON.stringify({ declared, trees: [{ db: 0, tree }] }))),
  };
}

describe("keys are grouped as their author would", () => {
  test.each([3, 7, 40, 1200])("with every layout in one database and %i keys in each", (count) => {
    const { counts } = group(LAYOUTS.flatMap(([, key]) => range(count).map(key)));
    expect(counts).toEqual(Object.fromEntries(LAYOUTS.map(([pattern]) => [pattern, count])));
  });

  test.each([5, 300])("with each layout alone and %i keys", (count) => {
    const found = LAYOUTS.map(([, key]) => Object.keys(group(range(count).map(key)).counts).join(" "));
    expect(found).toEqual(LAYOUTS.map(([pattern]) => pattern));
  });

  test("a few keys that stand alone keep their names", () => {
    const keys = ["celery", "unacked_index", "s3", "shop:ranking", "shop:detail:1", "shop:detail:2", "config:site", ""];
    expect(group(keys).counts).toEqual({
      celery: 1,
      unacked_index: 1,
      s3: 1,
      "shop:ranking": 1,
      "shop:detail:*": 2,
      "config:*": 1,
      "*": 1,
    });
  });

  test.each([1, 2, 3])("a prefix with a digit has the same pattern with %i keys", (count) => {
    const keys = ["t[1]", "site-2"].flatMap((prefix) => range(count).map((id) => `${prefix}:${id}`));
    expect(group([...keys, "t1:1", "user_1:cart"]).counts).toEqual({
      "t\\[1\\]:*": count,
      "site-2:*": count,
      "t1:*": 1,
      "user_*:cart": 1,
    });
  });

  test.each([1, 3, 200])("two values of Django's VERSION stay apart, with %i keys each", (count) => {
    const starts = ["vd:1:detail", "vd:2:detail", "vd:1:list", "blog:7:v2:page", "blog:8:v2:page"];
    const keys = [...starts.flatMap((start) => range(count).map((id) => `${start}:${id}`)), "blog:7:version:page"];
    expect(Object.keys(group(keys).counts).sort()).toEqual(
      [...starts.map((start) => `${start}:*`), "blog:7:version:*"].sort(),
    );
  });

  test("the first few ids are not taken for Django's VERSION", () => {
    const keys = range(3).flatMap((id) => [`post:${id}:likes`, `tenant:${id}:book:1`, `tile:${id}:5:7`]);
    expect(group(keys).counts).toEqual({ "post:*:likes": 3, "tenant:*:book:*": 3, "tile:*": 3 });
  });

  const KINDS =
    "book author review cart order price stock banner menu genre saga award event depot coupon gift rumour poll quote tag";
  test.each(["shop:#:*", "shop:#:id:*", "api:#s:list:*", "app-database-app-cache-#.*", "app_#_*"])(
    "twenty kinds named %s stay apart, however few keys they have",
    (layout) => {
      const patterns = KINDS.split(" ").map((kind) => layout.replace("#", kind));
      for (const count of [1, 30]) {
        const keys = patterns.flatMap((pattern) => range(count).map((id) => pattern.replace("*", String(id))));
        expect(Object.keys(group(keys).counts).sort()).toEqual(patterns.sort());
      }
    },
  );

  test.each(["wms_#_*", "app-database-app-cache-#-*", "flask_cache_#_*", "wms:#_*", "wms:1:#:detail:*"])(
    "so do thirty kinds named %s whose words are unknown",
    (layout) => {
      const patterns = range(30).map((kind) => layout.replace("#", word(kind)));
      const keys = patterns.flatMap((pattern) => range(20).map((id) => pattern.replace("*", String(id))));
      expect(Object.keys(group(keys).counts).sort()).toEqual(patterns.sort());
    },
  );

  test("a Django prefix may end in a word that ids usually follow", () => {
    expect(group(range(20).map((id) => `my_project:1:detail:${id}`)).counts).toEqual({ "my_project:1:detail:*": 20 });
  });

  test("after a kind, words are its ids", () => {
    expect(group(KINDS.split(" ").map((kind) => `tag:${kind}s:entries`)).counts).toEqual({ "tag:*:entries": 20 });
  });

  test("codes of languages, countries and currencies are ids, but other short words are names", () => {
    const each = (words: string, key: (word: string, id: number) => string) =>
      words.split(" ").flatMap((word) => range(5).map((id) => key(word, id)));
    const keys = [
      ...each("en de pt-BR", (code, id) => `page:${code}:${id}`),
      ...each("en fr zh_CN", (code, id) => `book:${id}:${code}`),
      ...each("us gb jp", (code, id) => `weather:${code}:${code}${word(id)}`),
      ...each("USD EUR GBP", (code, id) => `fx:${code}:${id}`),
      ...each("db ui qq", (name, id) => `app:${name}:${id}`),
    ];
    expect(Object.keys(group(keys).counts).sort()).toEqual([
      "app:db:*",
      "app:qq:*",
      "app:ui:*",
      "book:*",
      "fx:*",
      "page:*",
      "weather:*",
    ]);
  });

  test.each([200, 5000])("%i binary ids make one namespace, although some hold a colon", (count) => {
    const ids = range(count).map((index) => Buffer.from(md5(index), "hex").toString("latin1"));
    const keys = [...ids.map((id) => `bin:${id}`), ...range(9).map((id) => `bin:index:${id}`)];
    const { names, classifier } = group(keys);
    expect([...new Set(Object.values(names))].sort()).toEqual(["bin", "bin:index"]);
    expect(keys.filter(classifier.selection(0, "bin")!.includes)).toHaveLength(count);
  });

  test("hundreds of namespaces stay apart", () => {
    const keys = range(400).flatMap((kind) => range(250).map((id) => `app:${word(kind)}:${id}`));
    expect(Object.values(group(keys).counts)).toEqual(range(400).map(() => 250));
  });

  test("many tenants make one row, and a few environments a row each", () => {
    const tenants = range(60).flatMap((tenant) => range(20).map((id) => `t:${word(tenant)}:invoice:${id}`));
    const stages = ["dev", "staging", "prod"].flatMap((stage) => range(20).map((id) => `${stage}:invoice:${id}`));
    expect(group([...tenants, ...stages]).counts).toEqual({
      "t:*:invoice:*": 1200,
      "dev:invoice:*": 20,
      "staging:invoice:*": 20,
      "prod:invoice:*": 20,
    });
  });

  test.each([
    ["p*:item", (index: number) => `p${index}:item`],
    ["*:item", (index: number) => `${md5(index).slice(0, 12)}:item`],
    ["*", (index: number) => `${word(index)}:${index}`],
  ])("countless prefixes become %s and leave a namespace beside them alone", (pattern, key) => {
    const keys = [...range(20_000).map(key), ...range(500).map((id) => `shop:detail:${id}`)];
    expect(group(keys).counts).toEqual({ [pattern]: 20_000, "shop:detail:*": 500 });
  });

  test("keys that follow no pattern give a bounded number of rows", () => {
    const keys = range(20_000).map((index) =>
      range(6)
        .map((level) => word(parseInt(md5(index * 9 + level).slice(0, 4), 16) % 12))
        .join(":"),
    );
    expect(group(keys, { maxEdges: 2000 }).rows.length).toBeLessThanOrEqual(2000);
  });

  test("a lone session key does not give its id to a pattern", () => {
    const { counts } = group([
      "session:Zq8kPw:data",
      "sess_abcdefgh",
      "app:token:letters",
      "app:books:1",
      "app:books:2",
    ]);
    expect(Object.keys(counts).sort()).toEqual(["app:books:*", "app:token:*", "sess_*", "session:*:data"]);
  });
});

describe("names and versions", () => {
  test("beside a version key, all that follows its kind is the id", () => {
    const ids = range(30).flatMap((id) => [`${id}`, `fiction:${id}`, `poetry:page:${id}`, `${id}:cast`]);
    const keys = ["v2:list", "v3:list", "v3:book:list", "v3:book:detail"].flatMap((start) =>
      ids.map((id) => `shop:${start}:${id}`),
    );
    const versionKeys = ["list", "book", "book:list", "book:detail"].map((kind) => `shop:version:${kind}`);
    const { counts, classifier } = group([...keys, ...versionKeys]);
    expect(Object.fromEntries(Object.entries(counts).filter(([pattern]) => /:v\d/.test(pattern)))).toEqual({
      "shop:v2:list:*": 120,
      "shop:v3:list:*": 120,
      "shop:v3:book:list:*": 120,
      "shop:v3:book:detail:*": 120,
    });
    expect(classifier.rowOf(0, "shop:v4:list:drama:1")?.name).toBe("shop:list");
    expect(group(keys).counts["shop:v3:list:fiction:*"]).toBe(30);
  });

  test("with no version key, a kind ends where its neighbour's does or where its counters say", () => {
    const keys = ["fiction", "poetry"].flatMap((genre) => range(9).map((id) => `shop:v1:list:${genre}:${id}`));
    expect(group([...keys, "shop:version:detail"]).counts["shop:v1:list:*"]).toBe(18);
    expect(group(keys, { used: ["shop:list"] }).counts).toEqual({ "shop:v1:list:*": 18 });
    expect(group([...keys, "shop:version:detail"], { used: ["shop:list:poetry"] }).counts).toMatchObject({
      "shop:v1:list:poetry:*": 9,
    });
    expect(Object.keys(group(keys, { used: ["shop"] }).counts)).toHaveLength(2);
  });

  test("a name is the pattern less its version and its tail", () => {
    const keys = [
      "shop:v7:detail:1",
      "shop:v1798899000000:detail:1",
      "products::1",
      "user:1:profile",
      "user:2:profile",
      "api/v2/books/1",
    ];
    expect(group(keys).names).toEqual({
      "shop:v7:detail:*": "shop:detail",
      "shop:v1798899000000:detail:*": "shop:detail",
      "products::*": "products",
      "user:*:profile": "user:*:profile",
      "api/v2/books/*": "api/books",
    });
  });

  test("version keys follow from patterns, and names from version keys", () => {
    expect(versionKeysFor("viddown:1:v3:detail:*")).toEqual(["viddown:1:version:detail"]);
    expect(versionKeysFor("v2:book:detail:*")).toEqual(["version:book:detail", "version:book"]);
    expect(versionKeysFor("shop:detail:*")).toEqual(["shop:version:detail"]);
    expect(versionKeysFor("shop:1:list:fiction:*")).toEqual(["shop:1:list:version:fiction", "shop:1:version:list"]);
    expect(versionKeysFor("*")).toEqual([]);
    expect(namespaceOfVersionKey("viddown:1:version:detail")).toBe("viddown:1:detail");
    expect(namespaceOfVersionKey("doc:version:7")).toBeNull();
    expect(namespaceOfVersionKey("conversion:rate")).toBeNull();
  });

  test("declared namespaces come first and have a row for each version", () => {
    const declared = [{ pattern: "books/{version}/*" }, { pattern: "user:1*", name: "early users" }];
    const { names } = group(["books/1/a", "books/2/a", "user:10", "user:20"], { declared });
    expect(names).toEqual({ "books/1/*": "books", "books/2/*": "books", "user:1*": "early users", "user:*": "user" });
  });
});

describe("the classifier", () => {
  const { classifier } = group([
    ...range(9).flatMap((id) => [`user:${id}`, `user:${id}:profile`, `a*:${id}`, `ab:${id}`]),
    ...range(9).flatMap((id) => [`shop:v1:detail:${id}`, `shop:v10:detail:${id}`]),
  ]);

  test("gives a namespace its own keys only, also those made since", () => {
    const user = classifier.selection(0, "user")!;
    expect(["user:1", "user:ann", "user:1:profile", "user:1:new"].filter(user.includes)).toEqual([
      "user:1",
      "user:ann",
    ]);
    expect(classifier.rowOf(0, "user:ann:profile")?.pattern).toBe("user:*:profile");
    expect(classifier.selection(0, "a\\*")?.match).toBe("a\\*:*");
    expect(classifier.selection(1, "user")).toBeNull();
  });

  test("tells v1 from v10, and knows a version that is newer than the census", () => {
    const old = classifier.selection(0, "shop:detail", (version) => version === 1)!;
    expect(["shop:v1:detail:5", "shop:v10:detail:5"].filter(old.includes)).toEqual(["shop:v1:detail:5"]);
    expect(classifier.rowOf(0, "shop:v11:detail:5")).toMatchObject({ name: "shop:detail", version: 11 });
  });

  test("gives a pattern for a key that no row counts", () => {
    expect(classifier.rowOf(0, "sess:abcdef")).toBeNull();
    expect(classifier.patternOf(0, "sess:abcdef")).toBe("sess:*");
  });

  test("agrees with the census on every key, however the tree was merged", async () => {
    const token = fc.constantFrom(
      ..."a|user|sess|v1|v2|1|7|42|x9|deadbeef00|ann|bob|the|*|\\|\xff|{|}|[|//|a@b.cd|".split("|"),
    );
    const part = fc.tuple(token, fc.constantFrom(":", ":", ":", "_", "_", "-", ".", "/", " ", ""));
    const key = fc.array(part, { maxLength: 5 }).map((parts) => parts.flat().slice(0, -1).join(""));
    await fc.assert(
      fc.property(
        fc.array(key, { maxLength: 300, size: "max" }),
        fc.constantFrom(40, 120, 400, 16_000),
        (keys, maxEdges) => {
          const { rows, classifier } = group(keys, { maxEdges });
          const wrong = rows.flatMap(({ identity, parts }) => {
            const matchers = [identity.pattern, classifier.selection(0, identity.name)!.match].map(globMatcher);
            return parts.filter(
              (key) =>
                classifier.rowOf(0, key)?.pattern !== identity.pattern || !matchers.every((matches) => matches(key)),
            );
          });
          expect(wrong).toEqual([]);
        },
      ),
    );
  });
});

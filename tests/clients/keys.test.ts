import slotOf from "cluster-key-slot";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { copyKey, escapeGlob, idSegment, lockKey, reachOf } from "@/clients/node/src/keys";
import { globMatcher } from "@/lib/redis/glob";

const awkward = (...units: string[]) => fc.string({ unit: fc.constantFrom(...units), maxLength: 6 });
const id = awkward(..."{}#1a:热");
const copy = fc.nat(2);

test("an entry and its lock share a cluster slot", async () => {
  await fc.assert(
    fc.property(fc.constantFrom("shop:v1:a:", "{shop}:a:"), id, copy, (start, text, n) => {
      const key = copyKey(start + idSegment(text, true), n);
      expect(slotOf(Buffer.from(lockKey(key)))).toBe(slotOf(Buffer.from(key)));
    }),
  );
});

test("no two ids or copies share a key", async () => {
  const pairs = fc.uniqueArray(fc.tuple(awkward(..."#1}"), copy), { selector: String, minLength: 30 });
  await fc.assert(
    fc.property(pairs, (all) => {
      expect(new Set(all.map(([text, n]) => copyKey(idSegment(text, true), n))).size).toBe(all.length);
    }),
  );
});

test("an escaped key reaches that key alone", async () => {
  await fc.assert(
    fc.property(awkward(..."*?[]\\x41热😀\n"), (key) => {
      expect(reachOf(escapeGlob(key))).toEqual({ text: key, exact: true });
    }),
  );
});

test("a pattern's reach covers every key that the dashboard would match", async () => {
  const pattern = awkward("a", "*", "?", "[ab]", "\\*", "热", "\\xe7", "\\x61");
  await fc.assert(
    fc.property(pattern.filter(Boolean), fc.array(awkward(..."a*热"), { minLength: 50 }), (glob, keys) => {
      const { text, exact } = reachOf(glob);
      for (const key of keys.filter((key) => globMatcher(glob)(Buffer.from(key).toString("latin1"))))
        expect(exact ? key === text : key.startsWith(text)).toBe(true);
    }),
  );
});

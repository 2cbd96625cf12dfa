import * as fc from "fast-check";
import { expect, test } from "vitest";
import { maskKey } from "@/lib/keyspace/mask";

const PREFIXES = [
  "sess:",
  "sess_",
  "session:",
  "spring:session:sessions:expires:",
  "PHPREDIS_SESSION:",
  ":1:django.contrib.sessions.cache",
  "app:accessToken:",
  "api_key:",
];

test("no session or token key shows its id, and masking twice changes nothing", async () => {
  await fc.assert(
    fc.property(fc.constantFrom(...PREFIXES), fc.stringMatching(/^[a-zA-Z0-9_-]{14,40}$/), (prefix, id) => {
      const masked = maskKey(prefix + id);
      expect(masked).toContain("••••");
      expect(masked).not.toContain(id.replace(/^[_-]+/, "").slice(-8) || id);
      expect(maskKey(masked)).toBe(masked);
    }),
  );
});

test("the words around an id stay", () => {
  expect(maskKey("session:user:42:cart")).toBe("session:user:••••:cart");
  expect(maskKey("otp:123456")).toBe("otp:••••");
  expect(maskKey("sess:secret")).toBe("sess:••••");
});

test.each(["shop:detail:42", "author:7", "assess:7", "obsessions", "sess:*", "shop:version:session", "session:*:data"])(
  "%s is left alone",
  (key) => {
    expect(maskKey(key)).toBe(key);
  },
);

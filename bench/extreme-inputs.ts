import type { TestRedis } from "@/tests/support/redis";
import { loadKeyspace, reference, type Recipe } from "./keyspaces";

/** A server that is unusual in one way. Each holds `shop:detail:<n>` keys, for the actions to work on. */
export interface ExtremeInput {
  name: string;
  fill(redis: TestRedis): Promise<unknown>;
  roundTripMs?: number;
}

const SLOW_ENTRIES = 10_000;

const named =
  (name: (index: number) => string): Recipe =>
  (index) => [["SET", name(index), "x", "EX", 7200]];

/** A different word for each number. */
const word = (index: number): string =>
  [...(index * 7919 + 1e6).toString(26)].map((digit) => String.fromCharCode(97 + parseInt(digit, 26))).join("");

export const EXTREME_INPUTS: ExtremeInput[] = [
  { name: "1,000 keys", fill: ({ url }) => loadKeyspace(url, reference, 1000) },
  {
    name: "10 million keys",
    fill: ({ url }) =>
      loadKeyspace(
        url,
        named((index) => `shop:${["detail", "list", "search", "offer"][index % 4]}:${index}`),
        10_000_000,
      ),
  },
  {
    name: "A million prefixes",
    fill: ({ url }) =>
      loadKeyspace(
        url,
        named((index) => (index % 11 === 0 ? `shop:detail:${index}` : `${word(index)}:${word(index + 1)}`)),
        1_100_000,
      ),
  },
  {
    name: "1 KB names",
    fill: ({ url }) =>
      loadKeyspace(
        url,
        named((index) => `shop:${index % 2 ? "search" : "detail"}:${word(index).padEnd(1000, word(index + 1))}`),
        200_000,
      ),
  },
  {
    name: "16 databases",
    async fill({ url }) {
      for (let db = 0; db < 16; db++) await loadKeyspace(url, reference, 62_500, db);
    },
  },
  {
    name: "10,000 slow entries",
    async fill({ url, client }) {
      await client.config("SET", "slowlog-max-len", SLOW_ENTRIES);
      await client.config("SET", "slowlog-log-slower-than", 0);
      await loadKeyspace(url, reference, SLOW_ENTRIES);
      await client.config("SET", "slowlog-log-slower-than", 10_000);
    },
  },
  { name: "20 ms away", fill: ({ url }) => loadKeyspace(url, reference, 1_000_000), roundTripMs: 20 },
];

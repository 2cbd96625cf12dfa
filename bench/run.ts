import { cpus } from "node:os";
import type { Benchmark } from "./harness";

const USUAL = [
  "census",
  "invalidation",
  "traffic",
  "client",
  "slowlog",
  "findings",
  "fleet",
  "history",
  "pages",
  "extremes",
];
/** These take from half an hour up, so they run only when named. */
const LONG = ["soak"];

const asked = process.argv.slice(2);
const unknown = asked.find((name) => ![...USUAL, ...LONG].includes(name));
if (unknown) throw new Error(`There is no benchmark "${unknown}". Choose from: ${[...USUAL, ...LONG].join(", ")}.`);

console.log(`Node ${process.version}, ${cpus().length} cores of ${cpus()[0]?.model}`);
for (const name of asked.length > 0 ? asked : USUAL) {
  const { default: benchmark } = (await import(`./${name}.ts`)) as { default: Benchmark };
  console.log(`\n## ${name}\n\n| Measure | Figure | Target | Met |\n|---|---|---|---|`);
  for await (const { measure, figure, target = "", met } of benchmark())
    console.log(`| ${measure} | ${figure} | ${target} | ${met === undefined ? "" : met ? "yes" : "no"} |`);
}

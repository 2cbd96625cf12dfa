#!/usr/bin/env node
import { messageOf, Problem } from "@/lib/errors/problem";
import manifest from "@/package.json";
import { program } from "./program";

const LEAST_NODE = Number(manifest.engines.node.replace(">=", ""));

try {
  // npm only warns of an older Node, which would fail later, in the middle of some work.
  if (parseInt(process.versions.node) < LEAST_NODE)
    throw new Problem("refused", `Cachescope needs Node ${LEAST_NODE} or later, and this is ${process.versions.node}.`);
  await program.parseAsync();
} catch (error) {
  console.error(error instanceof Problem || !(error instanceof Error) ? messageOf(error) : error.stack);
  process.exit(1);
}

// What every script needs before any dependency is installed.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

export const ROOT = dirname(import.meta.dirname);

/**
 * Runs a program in the project's root, and ends this process if it fails.
 * @param {string} program
 * @param {string[]} args
 * @param {Record<string, string>} [env]
 */
export function run(program, args, env = {}) {
  const { status, error } = spawnSync(program, args, { cwd: ROOT, stdio: "inherit", env: { ...process.env, ...env } });
  if (error) console.error(`Could not run ${program}: ${error.message}`);
  if (status !== 0) process.exit(status ?? 1);
}

/**
 * @param {string} path
 * @returns {string[]}
 */
function filesIn(path) {
  if (!existsSync(path)) return [];
  return statSync(path).isDirectory()
    ? readdirSync(path)
        .sort()
        .flatMap((name) => filesIn(join(path, name)))
    : [path];
}

/**
 * Does `work` unless it was already done for these very `inputs`, which the file `stamp` remembers.
 * @param {string} stamp
 * @param {string[]} inputs
 * @param {() => unknown} work
 */
export async function unlessFresh(stamp, inputs, work) {
  const hash = createHash("sha256");
  for (const file of inputs.flatMap((input) => filesIn(join(ROOT, input))))
    hash.update(file.slice(ROOT.length)).update(readFileSync(file));
  const [file, digest] = [join(ROOT, stamp), hash.digest("hex")];
  if (existsSync(file) && readFileSync(file, "utf8") === digest) return;
  await work();
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, digest);
}

/** @param {string} path */
const modifiedAt = (path) => statSync(join(ROOT, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;

export function installDependencies() {
  // npm writes this copy of the lock file when an install is complete.
  const current = modifiedAt("node_modules/.package-lock.json") >= modifiedAt("package-lock.json");
  if (current && existsSync(join(ROOT, "node_modules/esbuild"))) return;
  console.log("Installing dependencies with npm ci...");
  run("npm", ["ci", "--ignore-scripts", "--include=dev", "--no-audit", "--no-fund"]);
}

export function build() {
  run(process.execPath, ["scripts/build.js"]);
}

// Builds the command, the Node client and the pages; each only if its sources have changed. `--bin` builds the first alone.
import { rmSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { build } from "esbuild";
import { ROOT, run, unlessFresh } from "./project.js";

const { resolve } = createRequire(import.meta.url);
const EVERYWHERE = ["package.json", "package-lock.json", "tsconfig.json", "scripts/build.js"];

await unlessFresh("dist/.stamp", ["lib", "clients/node/src", ...EVERYWHERE], async () => {
  rmSync(join(ROOT, "dist"), { recursive: true, force: true });
  await build({
    absWorkingDir: ROOT,
    entryPoints: ["lib/cli/bin.ts"],
    outdir: "dist",
    bundle: true,
    splitting: true,
    platform: "node",
    format: "esm",
    target: "node26",
    // These load native code or their own files from where they are installed.
    external: ["next", "libsql", "pg", "pino", "open"],
    minifyWhitespace: true,
    lineLimit: 200,
    banner: {
      js: 'import { createRequire as createRequire_ } from "node:module"; const require = createRequire_(import.meta.url);',
    },
    logLevel: "warning",
  });
});

if (!process.argv.includes("--bin")) {
  await unlessFresh("clients/node/dist/.stamp", ["clients/node/src", "clients/node/tsconfig.json", ...EVERYWHERE], () =>
    run("npx", ["tsc", "-p", "clients/node"]),
  );
  // Turbopack reaches external packages through symlinks, which `npm pack` drops.
  await unlessFresh(
    ".next/.stamp",
    ["app", "components", "public", "lib/format", "next.config.js", ...EVERYWHERE],
    () =>
      run(process.execPath, [resolve("next/dist/bin/next"), "build", "--webpack"], { NEXT_TELEMETRY_DISABLED: "1" }),
  );
}

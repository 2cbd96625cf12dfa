import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { pino } from "pino";
import { createSetupLink } from "@/lib/auth/first-admin";
import { loadSettings, type Flags } from "@/lib/config/load";
import { startRuntime, type RuntimeOptions } from "@/lib/runtime/runtime";

const FLEET_FROM_TARGETS = 50;

/** This file runs from lib/cli in development and from dist once built. */
function findRoot(dir = import.meta.dirname): string {
  return existsSync(join(dir, "package.json")) ? dir : findRoot(dirname(dir));
}

/**
 * With RAM to spare V8 lets garbage reach three times the live heap, which for a fleet is hundreds of megabytes. A small
 * heap gets more room, since collecting it as early would slow a delete and save next to nothing.
 */
function limitGarbage(targets: number): void {
  setFlagsFromString(`--heap-growing-percent=${targets >= FLEET_FROM_TARGETS ? 20 : 40}`);
}

export interface ServeOptions extends Pick<RuntimeOptions, "settings" | "demo"> {
  open: boolean;
  /** Runs last, when the process is asked to stop. */
  cleanUp?: () => Promise<void>;
}

/** Starts the server, says where it is, and stops it on a signal. */
export async function runServer({ settings, demo, open, cleanUp }: ServeOptions): Promise<void> {
  const log = pino({
    level: settings.logLevel,
    base: null,
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (level) => ({ level }) },
  });
  process.on("unhandledRejection", (error) =>
    log.error({ stack: error instanceof Error ? error.stack : undefined }, "A background task failed."),
  );
  const starting = startRuntime({
    settings,
    demo,
    log,
    rootDir: findRoot(),
    pages: process.env.CACHESCOPE_DEV ? "dev" : "built",
  });

  let stopping: Promise<void> | undefined;
  const stop = (): Promise<void> =>
    starting
      .then((runtime) => runtime.stop())
      .finally(cleanUp)
      .finally(() => process.exit());
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => void (stopping ??= stop()));

  const { url, services } = await starting;
  limitGarbage(services.targets.size);
  const setupLink = await createSetupLink(services);
  console.log(`Cachescope${demo ? "'s demo" : ""} is running at ${url}`);
  if (setupLink) console.log(`Create the admin account with this link, which works once: ${setupLink}`);
  // With no browser to open, what was printed is all that is needed.
  if (open) await (await import("open")).default(setupLink ?? services.publicUrl()).catch(() => undefined);
}

export async function serve(urls: string[], flags: Flags & { open: boolean }): Promise<void> {
  await runServer({ settings: loadSettings(urls, flags, process.env), open: flags.open });
}

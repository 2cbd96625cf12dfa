import { join } from "node:path";
import { defineConfig } from "vitest/config";

const fromRoot = (path: string): string => join(import.meta.dirname, path);

export default defineConfig({
  resolve: { alias: { "@": fromRoot("."), "cachescope-client": fromRoot("clients/node/src/index.ts") } },
  test: {
    include: ["tests/**/*.test.ts"],
    setupFiles: ["tests/support/setup.ts"],
    // Clearing before each test would wipe the mocks of the concurrent tests beside it.
    clearMocks: false,
    // Tests mostly wait on real servers, so more workers than cores still pays.
    maxWorkers: 3,
    // Generous on purpose: these only end a hung test. Speed is measured in bench/.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 45_000, interval: 100 } },
  },
});

import { rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pino } from "pino";
import { settingsSchema, type SettingsInput } from "@/lib/config/settings";
import { startRuntime, type RuntimeOptions } from "@/lib/runtime/runtime";
import { tempDir } from "./redis";

export const ROOT_DIR = join(import.meta.dirname, "../..");
export const ADMIN_TOKEN = "test-admin-token-0123456789abcdef";

/** A client for the API. In a path, `T` stands for the first target, as in `T/overview`. */
export function apiClient(url: string, token: string | null = ADMIN_TOKEN) {
  let firstTarget: string | undefined;

  async function request(method: string, path: string, body?: unknown, headers: Record<string, string> = {}) {
    if (path.startsWith("T/"))
      path = `/targets/${(firstTarget ??= (await get("/targets")).targets[0].id)}${path.slice(1)}`;
    const response = await fetch(`${url}/api/v1${path}`, {
      method,
      headers: { ...(token && { authorization: `Bearer ${token}` }), "content-type": "application/json", ...headers },
      body: body === undefined ? undefined : JSON.stringify(body),
    });
    const text = await response.text();
    const json = response.headers.get("content-type")?.includes("json") ? JSON.parse(text) : undefined;
    return { status: response.status, headers: response.headers, text, body: json };
  }

  /** The body of a request that must succeed. */
  async function succeed(...parts: Parameters<typeof request>): Promise<ReturnType<typeof JSON.parse>> {
    const { status, text, body } = await request(...parts);
    if (status >= 300) throw new Error(`${parts[0]} ${parts[1]} answered ${status}: ${text}`);
    return body ?? text;
  }
  const get = (path: string) => succeed("GET", path);
  const post = (path: string, body: unknown = {}, headers?: Record<string, string>) =>
    succeed("POST", path, body, headers);

  /** Waits for a job to be done, failed or cancelled. */
  async function ended(id: string) {
    for (;;) {
      const job = await get(`/jobs/${id}`);
      if (job.endedAt) return job;
      await sleep(25);
    }
  }

  return {
    request,
    get,
    post,
    ended,
    /** Starts a job and gives it once it has ended, however it ended. */
    run: async (path: string, body: unknown = {}) => ended((await post(path, body)).id),
    /** Waits until the first target has a rate, so that whatever happens next is counted. */
    async watching() {
      while ((await get("T/overview")).opsPerSec === null) await sleep(100);
    },
    /** Waits for two more polls of the first target, after which everything done so far has been counted. */
    async nextPolls() {
      const now = Date.now();
      while ((await get("T/overview")).at <= now + 1000) await sleep(100);
    },
  };
}

export type TestCachescope = Awaited<ReturnType<typeof startCachescope>>;

/** Runs Cachescope in this process on a free port: the API alone, unless `pages` says otherwise. */
export async function startCachescope(given: string | SettingsInput, options: Partial<RuntimeOptions> = {}) {
  const input = typeof given === "string" ? { targets: [{ url: given }] } : given;
  const settings = settingsSchema.parse({
    port: 0,
    adminToken: ADMIN_TOKEN,
    dataDir: input.dataDir ?? tempDir(),
    ...input,
  });
  const logs: string[] = [];
  const log = pino(
    { level: "debug" },
    { write: (line) => void (logs.push(line), line.includes('"level":50') && console.error(line)) },
  );
  const runtime = await startRuntime({ settings, log, rootDir: ROOT_DIR, pages: "none", ...options });
  return {
    ...runtime,
    ...apiClient(runtime.url),
    dataDir: settings.dataDir,
    logs,
    /** A data directory that the test named is kept, so that it can start again on it. */
    async stop() {
      await runtime.stop();
      if (!input.dataDir) rmSync(settings.dataDir, { recursive: true, force: true });
    },
  };
}

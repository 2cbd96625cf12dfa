import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, writeFileSync } from "node:fs";
import { createServer, type AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Problem } from "@/lib/errors/problem";

const MAXMEMORY_BYTES = 64 * 1024 * 1024;

const CONFIG = `
bind 127.0.0.1
save ""
maxmemory ${MAXMEMORY_BYTES}
maxmemory-policy volatile-lfu
slowlog-log-slower-than 1000
user default on nopass ~* &* +@all -replicaof -slaveof -module -debug -config +config|get
`;

// The shell waits on a pipe from us. However we end, even by SIGKILL, the pipe closes and the shell cleans up.
const SUPERVISOR = `"$0" "$1/redis.conf" </dev/null 2>&1 & exec >&-; read -r _; kill -9 $!; wait; rm -rf "$1"`;

export interface DemoServer {
  port: number;
  url: string;
  /** A private folder that goes when the server does. */
  dir: string;
  stop(): Promise<void>;
}

function findProgram(): string {
  const found = ["redis-server", "valkey-server"].find((name) => spawnSync(name, ["--version"]).status === 0);
  if (found) return found;
  throw new Problem("unavailable", "The demo needs redis-server or valkey-server on PATH; `npm start` fetches one.");
}

async function freePort(): Promise<number> {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  return port;
}

export async function startDemoServer(program = findProgram()): Promise<DemoServer> {
  const port = await freePort();
  const dir = mkdtempSync(join(tmpdir(), "cachescope-demo-"));
  writeFileSync(join(dir, "redis.conf"), `port ${port}${CONFIG}`);
  // Detached, so that Ctrl-C reaches us alone and the dashboard stops before its server does.
  const shell = spawn("sh", ["-c", SUPERVISOR, program, dir], {
    cwd: dir,
    detached: true,
    stdio: ["pipe", "pipe", "ignore"],
  });
  const exited = once(shell, "exit");
  const stop = async (): Promise<void> => {
    shell.stdin.end();
    await exited;
  };

  let log = "";
  const ready = await new Promise<boolean>((resolve) => {
    shell.stdout.once("end", () => resolve(false));
    shell.stdout.on("data", (chunk: Buffer) => {
      log = (log + chunk.toString()).slice(-2000);
      if (/ready to accept/i.test(log)) resolve(true);
    });
  });
  if (ready) return { port, url: `redis://127.0.0.1:${port}`, dir, stop };
  await stop();
  throw new Problem("unavailable", `The demo's ${program} did not start: ${log.trim().split("\n").at(-1)}`);
}

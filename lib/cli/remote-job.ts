import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { BumpRequest, InvalidationRequest, InvalidationResult } from "@/lib/api/invalidation";
import type { Job } from "@/lib/api/jobs";
import type { TargetSummary } from "@/lib/api/metrics";
import { messageOf, Problem } from "@/lib/errors/problem";
import { plural } from "@/lib/format/numbers";
import { describeResult } from "@/lib/format/outcome";
import { literalKey } from "@/lib/redis/glob";
import type { ServerOptions } from "./remote";
import { RemoteServer } from "./remote-server";

const POLL_MS = { first: 10, most: 250 };
/** The API's messages name the fields of a request. */
const FLAGS: [RegExp, string][] = [
  [/\bmaxKeys\b/, "--max-keys"],
  [/\bincludeNoTtl\b/, "--include-no-ttl"],
  [/\bfadeSeconds\b/, "--fade"],
  [/\bsecondPassSeconds\b/, "--second-pass"],
  [/\bIdempotency-Key\b/, "--idempotency-key"],
  [/(?<=\b(?:use|as|[Gg]ive) )(?:force|confirm|db)\b/, "--$&"],
  [/ in the body\b/, ""],
];

type Action = Job<Partial<InvalidationResult>, Partial<InvalidationRequest>>;

async function findTarget(server: RemoteServer, wanted: string): Promise<string> {
  const { targets } = await server.call<{ targets: TargetSummary[] }>("/targets");
  const byId = targets.filter(({ id }) => id === wanted);
  const [target, another] = byId.length > 0 ? byId : targets.filter(({ name }) => name === wanted);
  if (target && !another) return target.id;
  const cause = another ? "Several targets have that name" : "No target that this token may see has that id or name";
  const known = targets.map(({ id, name }) => (id === name ? id : `${id} (${name})`)).join(", ");
  throw new Problem("not-found", known ? `${cause}. Give one of: ${known}.` : `${cause}, and it sees no other.`);
}

async function follow(server: RemoteServer, started: Action, page: string): Promise<Action> {
  for (const signal of ["SIGINT", "SIGTERM"] as const)
    process.once(signal, () => {
      console.error(`The job goes on. To stop it, cancel it at ${page}`);
      process.kill(process.pid, signal);
    });
  let job = started;
  let noted: string | null = null;
  for (let pauseMs = POLL_MS.first; job.state === "queued" || job.state === "running"; pauseMs *= 1.5) {
    if (job.note && job.note !== noted) console.error((noted = job.note));
    await sleep(Math.min(pauseMs, POLL_MS.most));
    job = await server.call<Action>(`/jobs/${job.id}`).catch((error: unknown) => {
      throw new Problem(
        "unavailable",
        `${messageOf(error)} The job was started, and ${page} will show how far it got.`,
      );
    });
  }
  return job;
}

function print({ state, summary, params, result }: Action): void {
  if (state !== "done" && !result?.affected) return;
  console.log(`${summary}: ${describeResult(params, result)}`);
  for (const { label, keys } of result?.protections ?? []) console.log(`  kept ${plural(keys, "key")}: ${label}`);
  if (result?.publishError) console.error(`Applications were not told to drop local copies: ${result.publishError}`);
  if (result?.affected === 0 && params.pattern !== undefined && literalKey(params.pattern) !== null)
    console.error("A pattern with no wildcard names one key. If you meant a namespace, add --namespace.");
}

/** Starts a job and waits for it. It throws unless the job is done. */
export async function runJob(
  { server: address, idempotencyKey, json }: ServerOptions,
  target: string,
  route: "bumps" | "invalidations",
  body: BumpRequest | InvalidationRequest,
): Promise<void> {
  const refuse = (message: string): never => {
    throw new Problem(
      "refused",
      FLAGS.reduce((text, [field, flag]) => text.replace(field, flag), message),
    );
  };
  const server = new RemoteServer(address);
  const id = encodeURIComponent(await findTarget(server, target));
  const page = `${server.origin}/t/${id}/activity`;
  // A header holds only ASCII. A script's unset variable gives an empty key, and retries still need one.
  const key = idempotencyKey?.replace(/[^ -~]+/g, encodeURIComponent) || randomUUID();
  const started = await server
    .call<Action>(`/targets/${id}/${route}`, { body, idempotencyKey: key })
    .catch((error: unknown) => refuse(messageOf(error)));
  if (started.endedAt !== null)
    console.error("This is the outcome of an earlier run. To act again, give another --idempotency-key.");
  const job = await follow(server, started, page);

  if (json) console.log(JSON.stringify(job));
  else print(job);
  if (job.state === "paused") refuse(`${job.note ?? "The job was paused."} Resume or cancel it at ${page}`);
  if (job.state !== "done") refuse(job.error ?? `The job was cancelled; ${page} shows by whom.`);
}

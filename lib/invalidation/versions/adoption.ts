import type { Adoption, BumpResult, Version } from "@/lib/api/invalidation";
import type { Census } from "@/lib/api/keyspace";
import type { Watch } from "@/lib/feature/services";
import { changeJob, readJob } from "@/lib/jobs/records";
import { DUTY } from "@/lib/keyspace/census/census";
import { censusState } from "@/lib/keyspace/collector";
import { sweep } from "../sweep";
import { openBook } from "./book";
import { entriesOf, versionsInRows } from "./entries";

/** An application has this long to write an entry under the new version. */
const GRACE_MS = 30_000;
const LOOK_EVERY_MS = 1000;

/** Puts an answer in the version's record and in the result of its bump, unless a later bump has come. */
async function settle(watch: Watch, version: Version, adoption: Adoption): Promise<void> {
  const book = await openBook(watch);
  const job = await readJob(watch.services.db, version.bumpJob ?? "");
  // The bump's own last write would undo ours.
  if (job?.state === "running") return;
  const result = JSON.stringify({ ...(job?.result as BumpResult), adoption });
  if (job) await watch.write((db) => changeJob(db, job.id, ["done"], { result }));
  const latest = book.get(version);
  if (latest?.bumpJob === version.bumpJob) book.set({ ...latest, adoption });
  await book.save();
}

/** One scan for the new entries of all the bumps in a database, since a deploy may bump hundreds of namespaces. */
async function look(watch: Watch, db: number, versions: Version[]): Promise<void> {
  const book = await openBook(watch);
  const startedAt = Date.now();
  const sought = new Set(
    versions.flatMap((version) => {
      const entries = entriesOf(watch, version);
      return entries ? [{ version, entries }] : [];
    }),
  );
  const [first, second] = sought;
  if (!first) return;
  const match = second ? "*" : first.entries.match(first.version.highest ?? undefined);
  const enough = new Error("enough");
  const run = { watch, signal: watch.lifetime.signal, report: () => undefined };
  const keys = { db, match, only: null };
  try {
    await sweep(run, keys, {
      purpose: "look",
      duty: DUTY.gentle,
      async onKeys(names) {
        for (const bump of sought) {
          if (!names.some((name) => bump.entries.versionOf(name) === bump.version.highest)) continue;
          sought.delete(bump);
          await settle(watch, bump.version, "confirmed");
        }
        return false;
      },
      onProgress() {
        // A newer bump must not wait for the end of a long scan.
        if (sought.size === 0 || book.lastBumpAt > startedAt) throw enough;
      },
    });
  } catch (error) {
    if (error === enough) return;
    throw error;
  }
  for (const { version } of sought)
    if (startedAt - (version.bumpedAt ?? 0) >= GRACE_MS) await settle(watch, version, "unseen");
}

/** After a bump, checks that the application writes under the new version, and puts the answer in the job's result. */
export function confirmBumps(watch: Watch): void {
  let checked: Census | undefined;
  watch.lifetime.every("adoption", LOOK_EVERY_MS, async () => {
    const book = await openBook(watch);
    const { latest } = censusState(watch);
    if (latest && latest !== checked)
      for (const version of book.all.filter(({ adoption }) => adoption === "waiting" || adoption === "unseen"))
        if (versionsInRows(latest.namespaces, version).some((seen) => seen >= (version.highest ?? Infinity)))
          await settle(watch, version, "confirmed");
    checked = latest;
    const waiting = book.all.filter(({ adoption }) => adoption === "waiting");
    for (const [db, versions] of Map.groupBy(waiting, (version) => version.db)) await look(watch, db, versions);
  });
}

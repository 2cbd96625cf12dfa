import type { Census, CensusStatus } from "@/lib/api/keyspace";
import type { DeclaredNamespace } from "@/lib/config/keyspace";
import { forTarget, type TargetSettings } from "@/lib/config/target";
import { stateOf, type Services } from "@/lib/feature/services";
import { defineDocument } from "@/lib/store/document";
import { DAY_MS } from "@/lib/store/table";
import type { CensusRecord } from "./census/report";
import { Classifier } from "./classifier";

/** A watch and a route's call both have this shape. */
export interface Subject {
  services: Services;
  target: TargetSettings;
}

const NAMES_LAST_MS = 8 * DAY_MS;

export const censusDocument = defineDocument<CensusRecord>("census");
export const statusDocument = defineDocument<Omit<CensusStatus, "background"> & { at: number }>("census-status");
/** The start of the census that someone has asked to stop, for whichever process runs it. */
export const stopDocument = defineDocument<number>("census-stop");

/** The last finished census, else the first one's running estimate. It is the same object until there is a newer one. */
export async function readCensus({ services, target }: Subject): Promise<Census | null> {
  return (await censusDocument.read(services.db, target.id))?.census ?? null;
}

export function declaredFor({ services, target }: Subject): DeclaredNamespace[] {
  return forTarget(target, services.settings().namespaces);
}

/** The names that counters have lately been reported under, and those that have ever had a version key. */
export async function readUsedNames({ services: { db }, target }: Subject): Promise<string[]> {
  const rows = await db
    .selectFrom("trafficDays")
    .select("name")
    .where("target", "=", target.id)
    .where("step", "=", DAY_MS / 1000)
    .where("t", ">", Date.now() - NAMES_LAST_MS)
    .where("sampled", "=", 0)
    .union(db.selectFrom("versions").select("namespace as name").where("target", "=", target.id))
    .execute();
  return rows.map(({ name }) => name);
}

export const classifierOf = stateOf(({ grouping }: CensusRecord) => new Classifier(grouping));

/** Sorts keys as the census that `readCensus` gives did. Before the first, it knows the declared namespaces only. */
export async function readClassifier(subject: Subject): Promise<Classifier> {
  const record = await censusDocument.read(subject.services.db, subject.target.id);
  return record ? classifierOf(record) : new Classifier({ declared: declaredFor(subject), trees: [] });
}

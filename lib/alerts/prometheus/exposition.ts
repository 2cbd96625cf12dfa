import { Counter, Gauge, Registry } from "prom-client";
import { resolveRange } from "@/lib/api/common";
import { severitySchema, type Finding } from "@/lib/api/findings";
import type { Figures } from "@/lib/api/metrics";
import { messageOf } from "@/lib/errors/problem";
import type { Services, Target } from "@/lib/feature/services";
import { readOpenFindings } from "@/lib/findings/records";
import { readCensus } from "@/lib/keyspace/stored";
import { figuresOf } from "@/lib/metrics/figures";
import { readFigures, readStatus } from "@/lib/metrics/history";
import { historyWriter } from "@/lib/metrics/history-writer";
import { liveMetrics } from "@/lib/metrics/live";
import { sumSamples } from "@/lib/metrics/sample";
import { readNamespaces } from "@/lib/traffic/namespaces";
import { clip } from "../alert";
import { FIGURES, SERIES, type SeriesName } from "./series";

const WINDOW_SECONDS = 60;
/** For each target and series. Prometheus pays for every label value that it has ever seen. */
const MAX_NAMESPACES = 100;
const MAX_LABEL = 255;

type Labels = Record<string, string | number>;

/** The series of one scrape. Values with the same labels add up, and an unknown value makes no series. */
class Scrape {
  readonly registry = new Registry();
  private readonly metrics = new Map<string, Pick<Counter, "inc">>();

  add(name: SeriesName, labels: Labels, value: number | boolean | null | undefined): void {
    if (value == null) return;
    const [help, labelNames]: [string, string[]] = SERIES[name];
    const options = { name: `cachescope_${name}`, help, labelNames, registers: [this.registry] };
    const metric = this.metrics.getOrInsertComputed(name, () =>
      name.endsWith("_total") ? new Counter(options) : new Gauge(options),
    );
    metric.inc(labels, Number(value));
  }
}

async function lastMinute(services: Services, target: Target): Promise<Figures> {
  const range = resolveRange({ window: WINDOW_SECONDS });
  if (!target.watch) return readFigures({ services, target }, range);
  return figuresOf(sumSamples(liveMetrics(target.watch).total.seconds.filter(({ t }) => t >= range.from)));
}

async function addTarget(scrape: Scrape, services: Services, target: Target): Promise<void> {
  const labels = { target: target.id };
  const { status, nodes } = await readStatus({ services, target });
  scrape.add("target_info", { ...labels, name: target.name, environment: target.environment ?? "" }, 1);
  if (status !== "connecting") scrape.add("target_up", labels, status !== "down");
  for (const { address, role, up } of nodes) scrape.add("node_up", { ...labels, node: address, role }, up);
  const figures = await lastMinute(services, target);
  for (const [figure, name, scale = 1] of status === "down" ? [] : FIGURES)
    scrape.add(name, labels, figures[figure] === null ? null : figures[figure] * scale);
  const polls = target.watch && liveMetrics(target.watch).polls;
  scrape.add("polls_total", labels, polls?.made);
  scrape.add("missed_polls_total", labels, polls?.missed);
}

async function addNamespaces(scrape: Scrape, services: Services, target: Target): Promise<void> {
  const census = await readCensus({ services, target });
  const labelsOf = (db: number | null, name: string): Labels => ({
    target: target.id,
    db: db ?? "",
    namespace: clip(name, MAX_LABEL),
  });
  if (census?.finishedAt) {
    scrape.add("census_finished_timestamp_seconds", { target: target.id }, census.finishedAt / 1000);
    const largest = new Set<string>();
    for (const { db, name, keys, bytes } of census.namespaces) {
      if (largest.size < MAX_NAMESPACES) largest.add(`${db} ${name}`);
      const labels = labelsOf(db, largest.has(`${db} ${name}`) ? name : "(others)");
      scrape.add("namespace_keys", labels, keys);
      scrape.add("namespace_memory_bytes", labels, bytes);
    }
  }
  const { namespaces } = await readNamespaces({ services, target }, resolveRange({}));
  // Clipped names could coincide, and ratios must not add up.
  for (const { db, name, source, hitRate, readsPerSec } of namespaces.slice(0, MAX_NAMESPACES)) {
    if (source === null || name.length > MAX_LABEL) continue;
    scrape.add("namespace_hit_ratio", { ...labelsOf(db, name), source }, hitRate);
    scrape.add("namespace_reads_per_second", { ...labelsOf(db, name), source }, readsPerSec);
  }
}

function addFindings(scrape: Scrape, target: string, open: readonly Finding[]): void {
  for (const severity of severitySchema.options) scrape.add("open_findings", { target, severity }, 0);
  for (const { kind, severity, publicSubject, silenced } of open.filter((finding) => finding.target === target)) {
    scrape.add("open_findings", { target, severity }, silenced === null);
    const subject = clip(publicSubject, MAX_LABEL);
    scrape.add("finding_open", { target, kind, severity, subject, silenced: String(silenced !== null) }, 1);
  }
}

async function addStored(scrape: Scrape, services: Services, targets: readonly Target[]): Promise<void> {
  const open = await readOpenFindings(services.db);
  for (const target of targets) {
    addFindings(scrape, target.id, open);
    await addNamespaces(scrape, services, target);
  }
  for (const state of ["pending", "failed"]) {
    const query = services.db.selectFrom("deliveries").where("state", "=", state);
    const row = await query.select(({ fn }) => fn.countAll<number>().as("count")).executeTakeFirst();
    scrape.add("deliveries", { state }, row?.count);
  }
}

/** Answers a scrape from memory and the store, and sends Redis nothing. With a failing store it gives what is in memory. */
export async function exposition(services: Services, targets: readonly Target[]): Promise<Response> {
  const scrape = new Scrape();
  const parts = await Promise.allSettled([
    ...targets.map((target) => addTarget(scrape, services, target)),
    addStored(scrape, services, targets),
  ]);
  const failure = parts.find((part) => part.status === "rejected");
  if (failure) services.log.warn(`Some metrics were left out: ${messageOf(failure.reason)}`);
  scrape.add("store_up", {}, !failure && targets.every(({ watch }) => !watch || historyWriter(watch).problem === null));
  const { user, system } = process.cpuUsage();
  scrape.add("process_cpu_seconds_total", {}, (user + system) / 1e6);
  scrape.add("process_resident_memory_bytes", {}, process.memoryUsage.rss());
  scrape.add("process_start_time_seconds", {}, Math.round(performance.timeOrigin / 1000));
  const headers = { "content-type": scrape.registry.contentType, "cache-control": "no-store" };
  return new Response(await scrape.registry.metrics(), { headers });
}

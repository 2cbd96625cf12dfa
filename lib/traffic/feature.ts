import { resolveRange } from "@/lib/api/common";
import type { trafficApi } from "@/lib/api/traffic";
import { Problem } from "@/lib/errors/problem";
import type { Feature, Handlers } from "@/lib/feature/feature";
import { startJob } from "@/lib/jobs/queue";
import { collectCounters } from "./counters/collector";
import { deliverPostedCounters, postCounters } from "./counters/posted";
import { reachesNow } from "./counts";
import { boardDocument, boardState, mergeBoard, readHotKeyHistory } from "./hot-keys/board";
import { collectClientReports } from "./hot-keys/client-reports";
import { collectTrackedKeys, methodDocument, pauseDocument, searchJob } from "./hot-keys/search";
import { readNamespace, readNamespaces, readOrigin } from "./namespaces";
import { sampleJob } from "./sample/job";
import { readRecurring, recurringSamples, switchRecurring } from "./sample/recurring";
import { sampleDocument } from "./sample/stored";
import { readTrafficSeries } from "./series";

const handlers: Handlers<typeof trafficApi> = {
  async "GET /targets/:target/namespaces"(call) {
    const { mostMisses } = call.query;
    const { namespaces, notes } = await readNamespaces(call, resolveRange(call.query));
    if (mostMisses === undefined) return { namespaces, notes };
    const measured = namespaces.filter(({ source }) => source !== null);
    return {
      namespaces: measured.sort((a, b) => (b.missesPerSec ?? 0) - (a.missesPerSec ?? 0)).slice(0, mostMisses),
      notes,
    };
  },

  "GET /targets/:target/namespace-traffic": (call) => readNamespace(call, resolveRange(call.query), call.query),
  "GET /targets/:target/traffic-series": (call) => readTrafficSeries(call, resolveRange(call.query), call.query),
  "GET /targets/:target/origin": (call) => readOrigin(call, resolveRange(call.query)),

  async "POST /targets/:target/counters"(call) {
    await postCounters(call, call.body.counters);
  },

  async "GET /targets/:target/hot-keys"(call) {
    const { db } = call.services;
    const range = resolveRange(call.query);
    const present = reachesNow(range);
    const history = await readHotKeyHistory(call, range);
    const board = (await boardDocument.read(db, call.target.id)) ?? {};
    return {
      keys: present ? mergeBoard(board, Date.now(), range.from) : history,
      history,
      search: (await methodDocument.read(db, call.target.id)) ?? null,
      paused: (await pauseDocument.read(db, call.target.id)) ?? null,
    };
  },

  "POST /targets/:target/hot-key-searches": (call) => startJob(call, searchJob, {}),
  "POST /targets/:target/traffic-samples": (call) => startJob(call, sampleJob, call.body),

  "GET /targets/:target/traffic-samples": async (call) => ({
    latest: (await sampleDocument.read(call.services.db, call.target.id)) ?? null,
    recurring: await readRecurring(call),
  }),

  async "PUT /targets/:target/recurring-sample"(call) {
    if (!call.body.enabled && (await readRecurring(call)).fixed)
      throw new Problem("refused", "The settings turn this sample on; remove the target from recurringSamples there.");
    await switchRecurring(call, call.body.enabled);
  },
};

export const trafficFeature: Feature = {
  handlers,
  jobs: [sampleJob, searchJob],
  start: deliverPostedCounters,
  watch(watch) {
    watch.lifetime.spawn("last hot keys", async () => {
      const stored = await boardDocument.read(watch.services.db, watch.target.id);
      boardState(watch).board = { ...stored, ...boardState(watch).board };
    });
    collectCounters(watch);
    collectClientReports(watch);
    collectTrackedKeys(watch);
    recurringSamples(watch);
  },
};

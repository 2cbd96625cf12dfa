import type { invalidationApi } from "@/lib/api/invalidation";
import type { Feature, Handlers } from "@/lib/feature/feature";
import { startJob } from "@/lib/jobs/queue";
import { deliverWebhooks } from "./announce";
import { readCacheMarks, setCacheMark } from "./cache-marks";
import { rulesFor } from "./guard";
import { deleteKeyJob, invalidationJob } from "./invalidate";
import { readPastActions } from "./past";
import { previewJob } from "./preview";
import { protectedNamespaces } from "./protected-namespaces";
import { checkAuthority, checkRequest } from "./request";
import { confirmBumps } from "./versions/adoption";
import { bumpJob } from "./versions/bump";
import { readVersions } from "./versions/records";
import { watchVersions } from "./versions/watcher";

const handlers: Handlers<Omit<typeof invalidationApi, "GET /deliveries">> = {
  "POST /targets/:target/previews"(call) {
    checkRequest(call, call.body);
    return startJob(call, previewJob, call.body);
  },

  "POST /targets/:target/invalidations"(call) {
    const { body } = call;
    checkRequest(call, body);
    checkAuthority(call, body);
    return startJob(call, body.key === undefined ? invalidationJob : deleteKeyJob, body, body.reason);
  },

  "POST /targets/:target/bumps": (call) => startJob(call, bumpJob, call.body, call.body.reason),

  "GET /targets/:target/invalidations": async (call) => ({ invalidations: await readPastActions(call, call.query) }),

  "GET /targets/:target/versions": async ({ services, target }) => ({
    versions: await readVersions(services.db, target.id),
  }),

  "GET /targets/:target/protection": async (call) => ({
    rules: rulesFor(call),
    protectedNamespaces: await protectedNamespaces(call),
    cacheMarks: await readCacheMarks(call.services.db, call.target.id),
  }),

  async "POST /targets/:target/cache-marks"(call) {
    await setCacheMark(call, call.body);
  },
};

export const invalidationFeature: Feature = {
  handlers,
  jobs: [previewJob, invalidationJob, deleteKeyJob, bumpJob],
  start: deliverWebhooks,
  watch(watch) {
    watchVersions(watch);
    confirmBumps(watch);
  },
};

import { resolveRange } from "@/lib/api/common";
import type { slowlogApi } from "@/lib/api/slowlog";
import type { Feature, Handlers } from "@/lib/feature/feature";
import { collectClients, readClients } from "./clients";
import { collectSlowlog } from "./collector";
import { collectCommands, readCommands } from "./commands";
import { readSlowEntries } from "./entries";
import { readSlowSummary } from "./summary";
import { rollUpDays } from "./tallies";

const handlers: Handlers<typeof slowlogApi> = {
  async "GET /targets/:target/slowlog"({ services, target, query }) {
    const range = (query.window ?? query.from ?? query.to) === undefined ? undefined : resolveRange(query);
    return { entries: await readSlowEntries(services.db, target.id, { ...query, range }) };
  },
  "GET /targets/:target/slowlog/summary": ({ services, target, query }) =>
    readSlowSummary(services.db, target.id, { ...query, range: resolveRange(query) }),
  "GET /targets/:target/commands": async (call) => ({ commands: await readCommands(call, resolveRange(call.query)) }),
  "GET /targets/:target/clients": (call) => readClients(call, resolveRange(call.query)),
};

export const slowlogFeature: Feature = {
  handlers,
  watch(watch) {
    collectSlowlog(watch);
    collectCommands(watch);
    collectClients(watch);
    rollUpDays(watch);
  },
};

import type { Kysely } from "kysely";
import type { RowOf } from "./table";
import { alertsTables } from "./tables/alerts";
import { authTables } from "./tables/auth";
import { coreTables } from "./tables/core";
import { findingsTables } from "./tables/findings";
import { invalidationTables } from "./tables/invalidation";
import { keyspaceTables } from "./tables/keyspace";
import { metricsTables } from "./tables/metrics";
import { settingsTables } from "./tables/settings";
import { slowlogTables } from "./tables/slowlog";
import { trafficTables } from "./tables/traffic";
import { webhooksTables } from "./tables/webhooks";

/** Every table as it is in the current format. Changing one takes a step in `migrations.ts`. */
export const TABLES = {
  ...coreTables,
  ...metricsTables,
  ...keyspaceTables,
  ...slowlogTables,
  ...trafficTables,
  ...webhooksTables,
  ...invalidationTables,
  ...findingsTables,
  ...alertsTables,
  ...authTables,
  ...settingsTables,
};

export type Tables = { [Name in keyof typeof TABLES]: RowOf<(typeof TABLES)[Name]> };

/** The store, or a transaction on it. Inside a transaction use only the transaction: the embedded store has one connection. */
export type Db = Kysely<Tables>;

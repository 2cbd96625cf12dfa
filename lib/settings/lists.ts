import type { z } from "zod";
import type { Fields, ListName } from "@/lib/api/settings";
import { settingsSchema, type Settings } from "@/lib/config/settings";
import { resolveTarget } from "@/lib/config/target";
import { parseTargetUrl } from "@/lib/config/target-url";
import { pinId, plainUrl, recipients, separateCredentials } from "./target-fields";

/** What is particular to one list. Storing, encrypting, showing and applying are the same for all. */
export interface ListRules<Item = Fields> {
  noun: string;
  /** What the audit log calls an item. */
  label(item: Item): string;
  /** What no two items may share. */
  uniqueName?(item: Item): string;
  /** Fields that are encrypted in the store and never sent back. */
  secrets?: readonly string[];
  /** The server that an item makes us call. The demo refuses every list that has one. */
  address?(item: Item): string;
  /** While this stays the same, an edit may keep the secrets that it leaves out. By default, the address. */
  recipients?(item: Item): unknown;
  /** Runs before the fields are checked or shown. */
  tidy?(fields: Fields): Fields;
  /** Runs before a valid item is stored or shown. */
  complete?(item: Item, before: Fields | undefined): Item;
}

/** A URL's path or user part is often the credential itself, as Slack's is. */
const CALLS_URL = {
  label: ({ name }: { name: string }) => name,
  uniqueName: ({ name }: { name: string }) => name,
  address: ({ url }: { url: string }) => new URL(url).origin,
};

const LISTS: { [Name in ListName]: ListRules<Settings[Name][number]> } = {
  targets: {
    noun: "target",
    label: (target) => resolveTarget(target).name,
    uniqueName: (target) => resolveTarget(target).id,
    secrets: ["password", "sentinel.password", "tls.key"],
    address: ({ url }) => plainUrl(parseTargetUrl(url)),
    recipients,
    tidy: separateCredentials,
    complete: pinId,
  },
  namespaces: { noun: "namespace", label: ({ name, pattern }) => name ?? pattern },
  protectionRules: { noun: "protection rule", label: ({ name, pattern }) => name ?? pattern },
  webhooks: { ...CALLS_URL, noun: "webhook", secrets: ["url", "secret"] },
  prometheusEndpoints: { ...CALLS_URL, noun: "metrics endpoint", secrets: ["url", "token", "password"] },
  alertChannels: { ...CALLS_URL, noun: "alert channel", secrets: ["url", "secret", "routingKey"] },
};

export const rulesOf = (list: ListName): ListRules => LISTS[list] as unknown as ListRules;

export const itemSchemaOf = (list: ListName): z.ZodType<Fields> => settingsSchema.shape[list].unwrap().element;

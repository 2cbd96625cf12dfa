import type { ListName } from "@/lib/api/settings";
import type { FieldSpec } from "./fields";

export interface ListSpec {
  title: string;
  noun: string;
  purpose: string;
  /** What removing an item does. */
  removal: string;
  /** It makes Cachescope call a server, which the demo never does. */
  callsOut?: true;
  fields: FieldSpec[];
  /** The names of the fields that the table shows, with `address` for the server. */
  columns: string[];
}

const name: FieldSpec = { name: "name", label: "Name", half: true };
const target: FieldSpec = { name: "target", label: "Target", kind: "target", half: true };
const username: FieldSpec = { name: "username", label: "User name", half: true };
const password: FieldSpec = { name: "password", label: "Password", kind: "password", half: true };
const inSection = (section: string, ...fields: FieldSpec[]): FieldSpec[] =>
  fields.map((field) => ({ ...field, section }));
const same = (...values: string[]): Record<string, string> => Object.fromEntries(values.map((value) => [value, value]));

const targets: ListSpec = {
  title: "Targets",
  noun: "target",
  purpose: "The Redis and Valkey servers that Cachescope watches.",
  removal: "Cachescope stops watching it. Nothing in Redis changes, and its history stays until it ages out.",
  callsOut: true,
  columns: ["name", "address", "environment", "readOnly"],
  fields: [
    {
      name: "url",
      label: "URL",
      required: true,
      placeholder: "redis://host:6379",
      hint: "For a cluster, any one node. Use rediss:// for TLS, and redis+sentinel://host:26379/name for Sentinel.",
    },
    username,
    password,
    name,
    { name: "environment", label: "Environment", placeholder: "production", half: true },
    { name: "readOnly", label: "Read-only", kind: "flag", hint: "Refuse every action that would change Redis." },
    ...inSection(
      "TLS certificates",
      { name: "tls.ca", label: "CA certificate", kind: "lines", placeholder: "-----BEGIN CERTIFICATE-----" },
      { name: "tls.cert", label: "Client certificate", kind: "lines" },
      { name: "tls.key", label: "Client key", kind: "lines" },
      { name: "tls.servername", label: "Server name", hint: "If the certificate is for another name than the URL's." },
    ),
    ...inSection(
      "Sentinel and cluster",
      { ...username, name: "sentinel.username", label: "Sentinel user name" },
      { ...password, name: "sentinel.password", label: "Sentinel password" },
      {
        name: "addressMap",
        label: "Address map",
        kind: "map",
        placeholder: "10.0.0.5:6379 = localhost:7001",
        hint: "A line for each node that announces an address Cachescope cannot reach.",
      },
    ),
    ...inSection(
      "Census",
      { name: "backgroundScans", label: "Background census", yesOrNo: ["On", "Only when asked"] },
      { name: "scanReplicas", label: "Take the census on replicas", kind: "flag" },
    ),
  ],
};

const namespaces: ListSpec = {
  title: "Namespaces",
  noun: "namespace",
  purpose: "Keys are grouped by themselves. Declare a namespace to override that, or to name its version key.",
  removal: "Its keys are grouped automatically again from the next census.",
  columns: ["pattern", "name", "versionKey", "target"],
  fields: [
    {
      name: "pattern",
      label: "Pattern",
      required: true,
      placeholder: "shop:v{version}:detail:*",
      hint: "A Redis glob. Put {version} where the application puts the version's number.",
    },
    name,
    { name: "versionKey", label: "Version key", placeholder: "shop:version", half: true },
    target,
    { name: "db", label: "Database", kind: "number", placeholder: "Any", half: true },
    {
      name: "maxStalenessSeconds",
      label: "Staleness limit, in seconds",
      kind: "number",
      hint: "A longer TTL is a finding.",
    },
  ],
};

const protectionRules: ListSpec = {
  title: "Protection rules",
  noun: "rule",
  purpose: "Keys that no invalidation may touch, besides the built-in rules for queues, sessions and locks.",
  removal: "An invalidation can then delete the keys that it protects.",
  columns: ["pattern", "name", "type", "target"],
  fields: [
    { name: "pattern", label: "Pattern", required: true, placeholder: "cart:*", hint: "A Redis glob." },
    { ...name, half: undefined, hint: "What a preview calls these keys." },
    {
      name: "type",
      label: "Type",
      half: true,
      options: { "": "Any", ...same("string", "hash", "list", "set", "zset", "stream") },
    },
    target,
  ],
};

const alertChannels: ListSpec = {
  title: "Alert channels",
  noun: "channel",
  purpose: "Where to say that a finding has opened, and that it has cleared.",
  removal: "It is sent no more alerts, nor told when open ones clear.",
  callsOut: true,
  columns: ["name", "type", "address", "severity", "targets"],
  fields: [
    { ...name, required: true },
    {
      name: "type",
      label: "Type",
      required: true,
      half: true,
      options: { slack: "Slack", pagerduty: "PagerDuty", alertmanager: "Alertmanager", webhook: "Webhook" },
    },
    { name: "url", label: "URL", required: true, placeholder: "https://", types: ["slack", "alertmanager", "webhook"] },
    { name: "routingKey", label: "Integration key", kind: "password", required: true, types: ["pagerduty"] },
    { name: "url", label: "Events URL", hint: "Only for an account in the EU region.", types: ["pagerduty"] },
    {
      name: "secret",
      label: "Signing secret",
      kind: "password",
      required: true,
      hint: "At least 16 characters.",
      types: ["webhook"],
    },
    {
      name: "severity",
      label: "Sends",
      hint: "By default PagerDuty gets critical findings, and the others get warnings too.",
      options: {
        "": "Default",
        critical: "Critical only",
        warning: "Warnings and critical",
        info: "Everything",
      },
    },
    { name: "targets", label: "Targets", kind: "targets" },
  ],
};

const webhooks: ListSpec = {
  title: "Invalidation webhooks",
  noun: "webhook",
  purpose: "Called after each delete, fade and bump, as for purging a CDN.",
  removal: "It is called no more.",
  callsOut: true,
  columns: ["name", "address", "target"],
  fields: [
    { ...name, required: true },
    target,
    { name: "url", label: "URL", required: true, placeholder: "https://" },
    { name: "secret", label: "Signing secret", kind: "password" },
  ],
};

const prometheusEndpoints: ListSpec = {
  title: "Metrics endpoints",
  noun: "endpoint",
  purpose: "Applications' Prometheus endpoints, read for the hit rate of each namespace.",
  removal: "It is read no more. The figures so far stay.",
  callsOut: true,
  columns: ["name", "address", "target", "prefix"],
  fields: [
    { ...name, required: true },
    { ...target, required: true },
    { name: "url", label: "URL", required: true, placeholder: "http://app:8080/actuator/prometheus" },
    { name: "prefix", label: "Prefix", hint: "Put before each cache's name." },
    ...inSection("Credentials", { name: "token", label: "Bearer token", kind: "password" }, username, password),
    ...inSection(
      "Other metric names",
      { name: "hitMetric", label: "Hits", placeholder: 'cache_reads_total{result="hit"}' },
      { name: "missMetric", label: "Misses", placeholder: 'cache_reads_total{result="miss"}' },
      { name: "namespaceLabel", label: "Label that names the namespace", half: true },
      { name: "namespace", label: "Namespace, if no label does", half: true },
    ),
  ],
};

export const LISTS: Record<ListName, ListSpec> = {
  targets,
  namespaces,
  protectionRules,
  alertChannels,
  webhooks,
  prometheusEndpoints,
};

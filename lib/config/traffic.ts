import { z } from "zod";

const target = z.string().min(1).max(200).describe("A target's id or name");
const text = z.string().trim().min(1).max(200);
const selector = text.regex(
  /^[a-zA-Z_:][\w:]*(\{\s*(\w+\s*=\s*"[^"\\]*"\s*(,\s*|(?=\})))*\})?$/,
  'Give a metric\'s name, with labels if need be, as in cache_reads_total{result="hit"}',
);

const prometheusEndpointSchema = z
  .strictObject({
    name: text,
    target,
    url: z
      .url({ protocol: /^https?$/, error: "Give an http:// or https:// address" })
      .max(2000)
      .describe("Where the application serves its metrics"),
    token: z.string().min(1).max(4096).optional().describe("Sent as a bearer token"),
    username: text.optional(),
    password: z.string().max(4096).optional(),
    prefix: text.optional().describe("Put before each name, to make it the namespace's"),
    namespace: text.optional().describe("The namespace of metrics that have no label for one"),
    hitMetric: selector.optional().describe('For other frameworks, such as cache_reads_total{result="hit"}'),
    missMetric: selector.optional(),
    namespaceLabel: text.optional().describe("The label of those metrics that names the namespace"),
  })
  .refine(({ hitMetric, missMetric }) => !hitMetric === !missMetric, {
    path: ["missMetric"],
    message: "Give both hitMetric and missMetric, or neither",
  });
export type PrometheusEndpoint = z.infer<typeof prometheusEndpointSchema>;

export const trafficSettingsSchema = z.strictObject({
  prometheusEndpoints: z.array(prometheusEndpointSchema).max(1000).default([]),
  /** Targets whose recurring traffic sample is on, whatever their switch says. */
  recurringSamples: z.array(z.strictObject({ target })).max(1000).default([]),
  /** For each target. Names past it are folded into one row. */
  maxReportedNamespaces: z.int().min(1).max(10_000).default(2500),
});

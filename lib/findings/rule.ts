import type { Evidence, FindingChart, FindingLink, RemedyAction, Severity, Snippet } from "@/lib/api/findings";
import { isLacking, type Inventory, type Lacking, type LiveNode, type Observed } from "./observed";

export type Item = Evidence["lists"][number]["items"][number];

/** One thing that is wrong. Only `subject`, `lists`, `links`, `snippets` and `actions` may hold a key's name. */
export interface Failure {
  severity: Severity;
  subject: string;
  /** The key's pattern, if the subject is a key. */
  publicSubject?: string;
  db?: number | null;
  /** What tells it from the rule's other failures, if not its database and subject. */
  identity?: string;
  title: string;
  /** Unknown figures and empty lists are left out. */
  facts: Record<string, string | null | undefined>;
  moment?: Evidence["moment"];
  lists?: Record<string, Item[]>;
  chart?: FindingChart;
  links?: FindingLink[];
  advice: string;
  snippets?: Snippet[];
  actions?: RemedyAction[];
  /** Where it lies, if not in the whole target. A cause hides only the symptoms that it overlaps. */
  scope?: { node?: string; namespaces?: string[] };
  /** The kinds that are symptoms of it. */
  hides?: string[];
  /** The normal level that it was judged against. The rule gets it back while the finding is open. */
  level?: number;
  /** How bad it is, in any unit. A finding closes with the evidence of its peak, and not that of its last seconds. */
  size?: number;
  /** A newer census would show more, so one is asked for in the finding's first minute. */
  wantsCensus?: boolean;
  /** The evidence as first stored is better than this, and stays. */
  settled?: boolean;
  /** It takes the place of what was stored at once, even of something more severe. */
  supersedes?: boolean;
}

/** Tells whether a finding of the rule is open, by its subject or identity. */
export type Open = (identity: string) => { openedAt: number; level?: number | undefined } | undefined;

/** No failures means that the check passes. */
export type Verdict = Failure[] | Lacking;

export interface Rule {
  kind: string;
  name: string;
  /** How long a failure lasts before it opens a finding. By default it does so at once. */
  openAfterMs?: number;
  /** How long it stays away before the finding closes; 10 s by default. */
  closeAfterMs?: number;
  /** For a costly rule, the input whose change calls for a new verdict. Without a change it runs every few seconds. */
  input?(seen: Observed): unknown;
  check(seen: Observed, open: Open): Verdict;
}

/** An open finding holds on down to this share of its threshold, so that a figure near the line does not flap. */
export function easing(open: unknown, share = 0.8): number {
  return open ? share : 1;
}

export const NEEDS_A_NODE = { lacks: "a node that answers" };

/** Servers write `-1` or `N/A` for what they do not measure, and 0 for a machine's RAM that they cannot see. */
function reports({ info }: LiveNode, field: string): boolean {
  const value = info.text(field) ?? "N/A";
  return value !== "N/A" && value !== "-1" && !(value === "0" && field === "total_system_memory");
}

/** What is lacking if one of these INFO fields comes from no node. */
export function lackOf(nodes: readonly LiveNode[], ...fields: string[]): Lacking | undefined {
  if (nodes.length === 0) return NEEDS_A_NODE;
  const missing = fields.filter((field) => !nodes.some((node) => reports(node, field)));
  if (missing.length === 0) return undefined;
  return { lacks: `${missing.join(" and ")} in INFO, which this server leaves out`, closes: true };
}

/** Why a node refuses us a command, if one does. */
export function refusalOf(nodes: readonly LiveNode[], command: string): string | undefined {
  return nodes.flatMap((node) => node.refusal(command) ?? [])[0];
}

/** With only part of its input a check can still fail, but it cannot pass. */
export function orLacking(verdict: Verdict, lack: Lacking | undefined): Verdict {
  return lack && !isLacking(verdict) && verdict.length === 0 ? lack : verdict;
}

/** A verdict on each node that reports the INFO field `needs`. It passes only with the fields `alsoNeeds` too. */
export function eachNode(
  nodes: readonly LiveNode[],
  [needs, ...alsoNeeds]: [string, ...string[]],
  check: (node: LiveNode) => Failure | undefined,
): Verdict {
  const failures = nodes.flatMap((node) => (reports(node, needs) ? (check(node) ?? []) : []));
  return orLacking(failures, lackOf(nodes, needs, ...alsoNeeds));
}

const NEEDS_WHOLE_CENSUS = { lacks: "a finished census" };

/** A rule that rests on the census. A census does not waver, so its findings close as soon as a newer one says so. */
export function censusRule(
  rule: Pick<Rule, "kind" | "name"> & { check(census: Inventory, seen: Observed): Verdict },
): Rule {
  return {
    ...rule,
    closeAfterMs: 0,
    input: ({ census }) => census,
    check(seen) {
      const { census } = seen;
      if (isLacking(census)) return census;
      return orLacking(rule.check(census, seen), census.complete ? undefined : NEEDS_WHOLE_CENSUS);
    },
  };
}

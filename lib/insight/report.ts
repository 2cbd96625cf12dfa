import type { Finding } from "@/lib/api/findings";
import { worstFirst } from "@/lib/findings/severity";
import { formatCount } from "@/lib/format/numbers";
import { formatDateTime, formatDuration, formatIso, formatMicros } from "@/lib/format/time";
import type { Incident } from "./incident";
import { findingUrl, targetUrl } from "./links";
import { code, link, table, text } from "./markdown";

const MAX_FINDINGS_IN_FULL = 20;
const MAX_SLOW_GROUPS = 10;

const moment = (at: number): string => formatDateTime(at, "utc");
const cellTime = (at: number): string => formatIso(at, "utc").replace("T", " ");

function tableOr(none: string, ...[headings, rows]: Parameters<typeof table>): string {
  return rows.length > 0 ? table(headings, rows) : none;
}

function timeline({ range, findings, events }: Incident): string {
  const about = ({ name, publicSubject }: Finding): string =>
    text(name) + (publicSubject && `, ${code(publicSubject)}`);
  const moments = [
    ...events
      .toReversed()
      .map(({ at, kind, label }) => ({ at, what: `${kind === "deploy" ? "Deploy: " : ""}${text(label)}` })),
    ...findings.flatMap((it) => [
      { at: it.openedAt, what: `Opened: ${about(it)}` },
      { at: it.acknowledged?.at ?? -1, what: `Acknowledged by ${text(it.acknowledged?.by ?? "")}: ${about(it)}` },
      { at: it.closedAt ?? -1, what: `Closed: ${about(it)}` },
    ]),
  ];
  const rows = moments
    .filter(({ at }) => at >= range.from && at <= range.to)
    .sort((a, b) => a.at - b.at)
    .map(({ at, what }) => [cellTime(at), what]);
  return tableOr("Nothing opened, closed or was marked in this range.", ["Time (UTC)", "What happened"], rows);
}

function findingInFull(finding: Finding, baseUrl: string): string[] {
  const { name, severity, title, openedAt, closedAt, evidence, remedy } = finding;
  const end = closedAt === null ? "and still open" : `for ${formatDuration(closedAt - openedAt)}`;
  return [
    `### ${text(name)} (${severity})`,
    `From ${moment(openedAt)} ${end}: ${text(title)}`,
    evidence.facts.map(({ label, value }) => `- ${text(label)}: ${text(value)}`).join("\n"),
    `Remedy: ${text(remedy.advice)} ${link("Evidence", findingUrl(baseUrl, finding))}`,
  ];
}

function findingSections({ findings, baseUrl }: Incident): string[] {
  if (findings.length === 0) return ["No finding was open in this range."];
  const sorted = findings.toSorted((a, b) => worstFirst(a, b) || a.openedAt - b.openedAt);
  // Others of a kind would repeat its remedy.
  const inFull = sorted
    .filter((finding) => finding === sorted.find(({ kind }) => kind === finding.kind))
    .slice(0, MAX_FINDINGS_IN_FULL);
  const rest = sorted.filter((finding) => !inFull.includes(finding));
  return [
    ...inFull.flatMap((finding) => findingInFull(finding, baseUrl)),
    rest.length > 0 ? "### Others" : "",
    rest.map((it) => `- ${link(it.name, findingUrl(baseUrl, it))} (${it.severity}): ${text(it.title)}`).join("\n"),
  ];
}

function whatChanged({ changes }: Incident): string {
  if (!changes.comparable) return "This range or the period before it was not watched.";
  const lists = { Namespace: changes.namespaces, Command: changes.commands, Client: changes.clients };
  const rows = Object.entries(lists).flatMap(([kind, list]) =>
    list.map(({ name, differences }) => [kind, code(name), differences.map((it) => it.text).join("; ")]),
  );
  return tableOr("Nothing differs much from the period before.", ["Kind", "Name", "Against the period before"], rows);
}

function slowCommands({ slowGroups }: Incident): string {
  const rows = slowGroups
    .slice(0, MAX_SLOW_GROUPS)
    .map(({ command, subcommand, pattern, count, total, p99 }) => [
      code(subcommand ? `${command} ${subcommand}` : command),
      code(pattern ?? ""),
      formatCount(count),
      formatMicros(total),
      formatMicros(p99),
    ]);
  return tableOr("The slow log has no entry in this range.", ["Command", "Keys", ">Count", ">Total", ">p99"], rows);
}

function actionsTaken({ actions }: Incident): string {
  const rows = actions.toReversed().map(({ at, actor, summary, reason, outcome, detail }) => {
    const ending = typeof detail.error === "string" ? `${outcome}: ${detail.error}` : outcome;
    return [cellTime(at), ...[actor, summary, reason ?? "", ending].map(text)];
  });
  return tableOr("No action was taken through Cachescope.", ["Time (UTC)", "Who", "Action", "Reason", "Outcome"], rows);
}

/** Markdown for a post-mortem. Findings and slow commands appear by pattern, with no key's name. */
export function reportOn(incident: Incident): string {
  const { target, range, baseUrl, figures } = incident;
  const blocks = [
    `# Incident report: ${text(target.name)}${target.environment ? ` (${text(target.environment)})` : ""}`,
    `${moment(range.from)} to ${moment(range.to)} (${formatDuration(range.to - range.from)}). ${link("Open in Cachescope", targetUrl(baseUrl, target.id, range))}`,
    "## Timeline",
    timeline(incident),
    "## Findings",
    ...findingSections(incident),
    "## Figures",
    table(
      ["Figure", ">Period before", ">This range", ">At its worst"],
      figures.map(({ label, before, during, worst }) => [label, before, during, worst].map(text)),
    ),
    "Rates are means, less Cachescope's own commands. Memory and clients are as each period ended.",
    "## What changed",
    whatChanged(incident),
    "## Slow commands",
    slowCommands(incident),
    "## Actions taken",
    actionsTaken(incident),
  ];
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}

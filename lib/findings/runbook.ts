import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { RULES } from "./rules";

export interface RunbookEntry {
  id: string;
  title: string;
  html: string;
}

/** Each `## ` section of docs/runbook.md. Its id is its heading as GitHub would anchor it, and is the kind of a finding. */
export async function readRunbook(rootDir: string): Promise<RunbookEntry[]> {
  const [{ marked }, text] = await Promise.all([import("marked"), readFile(join(rootDir, "docs/runbook.md"), "utf8")]);
  return text
    .split(/^## /m)
    .slice(1)
    .map((section) => {
      const [heading = "", ...lines] = section.split("\n");
      const id = heading.trim().toLowerCase().replaceAll(" ", "-");
      const title = RULES.find(({ kind }) => kind === id)?.name ?? heading;
      return { id, title, html: marked.parse(lines.join("\n"), { async: false }) };
    });
}

import { keyText } from "@/lib/redis/key-text";
import { keysOf } from "./edges";
import { ID } from "./shape";
import type { Branch } from "./tree";

const WORD = /(?:^|:)[a-z]{3,}(?::|$)/;

/** One raw UUID or digest in 17 holds a colon by chance. Those keys belong with the others, which end here. */
export function mergeBinaryIds({ leaves, branches }: Branch<unknown>): void {
  const split = branches.all().filter(({ label }) => !WORD.test(label));
  if (split.length === 0 || keysOf(split) * 4 > keysOf(leaves.all())) return;
  let [binary, named] = [false, false];
  for (const { label, to } of split)
    to.eachLeaf(({ keys }, template) => {
      binary ||= keyText(template.replaceAll(ID, "")).includes("\\x");
      named ||= keys > 2 && WORD.test(template);
    }, `${label}:`);
  if (!binary || named) return;
  branches.generalise(split, "");
  branches.find(ID)?.to.mergeAll();
}

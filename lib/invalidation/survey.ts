import { Classifier } from "@/lib/keyspace/classifier";
import { Grouper } from "@/lib/keyspace/grouper";
import type { ByteString } from "@/lib/redis/key-text";
import type { Scope, Survey } from "./keys";
import { sureKeys, type Known, type Wanted } from "./sure-keys";

interface Tally {
  sure: number;
  unsure: number;
}

const total = (tallies: Tally[]): Tally =>
  tallies.reduce((a, b) => ({ sure: a.sure + b.sure, unsure: a.unsure + b.unsure }), { sure: 0, unsure: 0 });

/**
 * A namespace that no finished census has. Its first sweep reads every name and groups them as a census would. Keys
 * that are `sure` to belong are visited on the way, and a second scan is made only if the grouping adds others.
 */
export class UncountedScope implements Scope {
  readonly db: number;
  readonly name: string;
  readonly match = "*";
  readonly only = null;
  empty = false;
  private readonly sure: (key: ByteString) => boolean;
  private grouped: ((key: ByteString) => boolean) | undefined;

  constructor(
    private readonly wanted: Wanted,
    private readonly known: Known,
    /** A guess, until the keys have been grouped. */
    public pattern: string,
  ) {
    this.db = wanted.db;
    this.name = wanted.name;
    this.sure = sureKeys(wanted, known);
  }

  readonly namespaceOf = (): string => this.name;
  readonly includes = (key: ByteString): boolean => this.sure(key) || (this.grouped?.(key) ?? false);

  survey(): Survey | undefined {
    if (this.grouped) return undefined;
    const grouper = new Grouper<Tally>(this.db, this.known.declared, (tallies) => [total(tallies)]);
    let taken = 0;
    return {
      take: (keys) => {
        const meant = keys.filter((key) => {
          const sure = this.sure(key);
          (grouper.add(key).parts[0] ??= total([]))[sure ? "sure" : "unsure"]++;
          return sure;
        });
        grouper.tidy();
        taken += meant.length;
        return meant;
      },
      finish: () => this.finish(grouper, taken),
    };
  }

  private finish(grouper: Grouper<Tally>, taken: number): ReturnType<Survey["finish"]> {
    const { db, name, inVersion } = this.wanted;
    const { declared, usedNames } = this.known;
    const { rows, tree } = grouper.group(usedNames);
    const selection = new Classifier({ declared, trees: [{ db, tree }] }).selection(db, name, inVersion);
    this.grouped = (key) => selection?.includes(key) ?? false;
    this.empty = !selection && taken === 0;
    if (!selection) return null;
    this.pattern = selection.match;
    const ours = rows.filter(({ identity }) => identity.name === name && inVersion(identity.version));
    const { unsure } = total(ours.flatMap(({ parts }) => parts));
    if (unsure === 0) return null;
    const includes = (key: ByteString): boolean => !this.sure(key) && selection.includes(key);
    return { rest: { db, match: selection.match, includes, only: null }, share: unsure / (unsure + taken) };
  }
}

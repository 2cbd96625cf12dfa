import { isDeepStrictEqual } from "node:util";
import pLimit from "p-limit";
import { listNameSchema, type Fields, type ListName } from "@/lib/api/settings";
import type { Settings } from "@/lib/config/settings";
import type { Lifetime } from "@/lib/feature/lifetime";
import type { Store } from "@/lib/store/store";
import { entryOf, fromRow, type Entry } from "./entry";
import { rulesOf } from "./lists";

/** For a notice from another process that was lost. */
const POLL_MS = 5000;

const sources = new WeakMap<Store, SettingsSource>();

/** Marks each entry whose name an earlier one has, as when a target added here is later put in the file. */
function markRepeats(list: ListName, entries: Entry[]): Entry[] {
  const { noun, uniqueName } = rulesOf(list);
  const seen = new Set<string | undefined>();
  for (const { whole, shown } of entries) {
    const name = whole && uniqueName?.(whole);
    if (name !== undefined && seen.has(name) && !shown.fixed)
      shown.problem = `The settings file or the command line also gives the ${noun} ${name}, and that one is used.`;
    seen.add(name);
  }
  return entries;
}

/** The fixed settings, with each list followed by the items that admins have stored. */
class SettingsSource {
  readonly entries = new Map<ListName, Entry[]>();
  private settings: Settings;
  private revisions: string | undefined;
  private readonly inTurn = pLimit(1);
  private readonly listeners: (() => void)[] = [];

  constructor(
    private readonly fixed: Settings,
    private readonly store: Store,
    private readonly lifetime: Lifetime,
  ) {
    this.settings = fixed;
  }

  /** It is the same object until something changes, and so is each list in it. */
  current(): Settings {
    return this.settings;
  }

  onChange(listener: () => void): void {
    this.listeners.push(listener);
  }

  /** Settles once all that was stored before the call is in effect. Loads take turns, so an old one never wins. */
  reload(): Promise<void> {
    return this.inTurn(() => this.load());
  }

  private async load(): Promise<void> {
    const query = this.store.db.selectFrom("settingItems").orderBy("position");
    const summary = (rows: { revision: string }[]): string => rows.map(({ revision }) => revision).join();
    if (summary(await query.select("revision").execute()) === this.revisions) return;
    const rows = await query.selectAll().execute();

    const next = { ...this.settings };
    for (const list of listNameSchema.options) {
      const entries = markRepeats(list, [
        ...this.fixed[list].map((item: Fields, index) => entryOf(list, `fixed-${index}`, item, true)),
        ...rows.filter((row) => row.list === list).map((row) => fromRow(list, row, this.fixed)),
      ]);
      for (const { shown } of entries)
        if (shown.problem) this.lifetime.log.warn(`A stored ${rulesOf(list).noun} is not in use. ${shown.problem}`);
      this.entries.set(list, entries);
      const items = entries.flatMap(({ whole, shown }) => (whole && !shown.problem ? [whole] : []));
      if (!isDeepStrictEqual(items, next[list])) Object.assign(next, { [list]: items });
    }
    this.settings = next;
    this.revisions = summary(rows);
    for (const listener of this.listeners) listener();
  }
}

export async function openSettings(fixed: Settings, store: Store, lifetime: Lifetime): Promise<SettingsSource> {
  const source = new SettingsSource(fixed, store, lifetime);
  sources.set(store, source);
  await source.reload();
  store.listen(
    "settings",
    lifetime.every("settings", POLL_MS, () => source.reload()),
  );
  return source;
}

/** The source that `openSettings` made for this store, brought up to date. */
export async function freshSettings(store: Store): Promise<SettingsSource> {
  const source = sources.get(store) as SettingsSource;
  await source.reload();
  return source;
}

import type { Counter, Via } from "@/lib/api/traffic";
import { maskKey } from "@/lib/keyspace/mask";
import { defineDocument } from "@/lib/store/document";
import { DAY_MS, HOUR_MS } from "@/lib/store/table";
import { FOLDED, idOf, NO_DB } from "../tally";

/** A namespace that an application reports on. */
export interface Reporter {
  name: string;
  db: number;
  via: Via;
  /** The counters that it has ever reported. The others are unknown, not zero. */
  reports: Counter[];
  /** When it last counted anything, to the hour. */
  seenAt: number;
}

export interface Reporting {
  reporters: Reporter[];
  notes: string[];
}

export const reportingDocument = defineDocument<Reporting>("reporting");

const FORGET_AFTER_MS = 30 * DAY_MS;
/** At the cap, a name this idle gives up its place. */
const YIELD_AFTER_MS = 3 * HOUR_MS;

/** Hides an id that an application put in a session namespace's name, and leaves its words alone. */
function shownName(name: string): string {
  return maskKey(`${name}:*`).slice(0, -2);
}

/** The reported namespaces of one target, up to a cap. */
export class Reporters {
  readonly byId = new Map<string, Reporter>();
  /** Whether the stored list is out of date. */
  changed = false;

  constructor(private readonly cap: () => number) {}

  /** The reporter that takes the counts of this name: its own, or the folded row's. */
  admit(db: number, name: string, via: Via, counter: Counter, active: boolean): Reporter {
    const reporter = this.byId.get(idOf({ db, name })) ?? this.open(db, shownName(name), via);
    const now = Date.now();
    if (!reporter.reports.includes(counter)) this.changed = reporter.reports.push(counter) > 0;
    if (active && now - reporter.seenAt > HOUR_MS) {
      Object.assign(reporter, { seenAt: now, via });
      this.changed = true;
    }
    return reporter;
  }

  get folding(): boolean {
    return this.byId.has(idOf({ db: NO_DB, name: FOLDED }));
  }

  forgetIdle(now = Date.now()): void {
    const idleMs = this.folding ? YIELD_AFTER_MS : FORGET_AFTER_MS;
    for (const [id, { seenAt }] of this.byId) if (now - seenAt > idleMs) this.changed = this.byId.delete(id);
  }

  private open(db: number, name: string, via: Via): Reporter {
    const fits = this.byId.has(idOf({ db, name })) || this.byId.size - Number(this.folding) < this.cap();
    const place = fits ? { db, name } : { db: NO_DB, name: FOLDED };
    const reporter = this.byId.getOrInsertComputed(idOf(place), () => ({
      ...place,
      via,
      reports: [],
      seenAt: Date.now(),
    }));
    return reporter;
  }
}

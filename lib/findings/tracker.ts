import { randomBytes } from "node:crypto";
import type { Check, Diagnosis } from "@/lib/api/findings";
import { diagnosisOf, distinct, explains, identityOf, MAX_OF_A_KIND, type Cause } from "./diagnosis";
import { isLacking, type Observed } from "./observed";
import type { Failure, Rule, Verdict } from "./rule";
import { worstFirst } from "./severity";

const CLOSE_AFTER_MS = 10_000;
/** A rule with an `input` that has not changed runs this often. */
const RECHECK_MS = 4500;
/** How often changing figures are stored, and how long evidence outlasts a milder reading. */
const REVISE_MS = { alike: 5000, milder: 60_000 };
/** A new finding's evidence is still coming in, and is stored as it does. */
const YOUNG_MS = 10_000;
const WANTS_CENSUS_MS = 60_000;
/** Later evidence knows more, so it stands for the peak if it is this close to it. */
const NEAR_PEAK = 0.9;
/** A finding waits this long for an input that has gone missing, and for the collectors after a restart. */
const PATIENCE_MS = { lacking: 120_000, restart: 15_000 };

/** What a finding's rule needs to carry on with it in another process. */
export type Memo = Omit<Cause, "severity"> & Pick<Failure, "level"> & { identity: string };

export interface Episode {
  id: string;
  diagnosis: Diagnosis;
  memo: Memo;
  openedAt: number;
  updatedAt: number;
  closedAt: number | null;
}

/** A failure that is being followed: one that has yet to last long enough, is hidden, or has a finding open. */
interface Trouble {
  /** Undefined once it has stopped failing. */
  failure: Failure | undefined;
  since: number;
  failedAt: number;
  /** When it was last as severe as its finding says. */
  severeAt: number;
  episode: Episode | undefined;
  /** The evidence that it will close with. */
  peak?: { diagnosis: Diagnosis; size: number };
  explained: Set<string>;
}

interface RuleState {
  rule: Rule;
  troubles: Map<string, Trouble>;
  last?: { at: number; input: unknown; verdict: Verdict };
  hiddenBy?: string | undefined;
}

const causeOf = ({ failure, episode }: Trouble): Cause | undefined =>
  failure ?? (episode && { ...episode.memo, severity: episode.diagnosis.severity });

/** Milder troubles do not keep a worse one out. */
function hasRoom(troubles: RuleState["troubles"], failure: Failure): boolean {
  const rivals = [...troubles.values()].filter((trouble) => worstFirst(causeOf(trouble) ?? failure, failure) <= 0);
  return rivals.length < MAX_OF_A_KIND;
}

function peakAfter({ peak }: Trouble, diagnosis: Diagnosis, { size = 0, supersedes }: Failure): Trouble["peak"] {
  const change = peak && !supersedes ? worstFirst(peak.diagnosis, diagnosis) : 1;
  if (!peak || change > 0) return { diagnosis, size };
  return change === 0 && size >= peak.size * NEAR_PEAK ? { diagnosis, size: Math.max(size, peak.size) } : peak;
}

/** Turns the rules' verdicts, which may waver from second to second, into findings that open and close. */
export class Tracker {
  private readonly states: RuleState[];
  private readonly changed = new Set<Episode>();

  constructor(
    rules: readonly Rule[],
    open: readonly Episode[],
    now: number,
    private readonly askForCensus?: () => void,
  ) {
    this.states = rules.map((rule) => ({ rule, troubles: new Map() }));
    for (const episode of open) {
      const state = this.states.find(({ rule }) => rule.kind === episode.diagnosis.kind);
      const explained = new Set(episode.diagnosis.explains);
      const times = { since: episode.openedAt, failedAt: now + PATIENCE_MS.restart, severeAt: now };
      if (state) state.troubles.set(episode.memo.identity, { failure: undefined, ...times, episode, explained });
      else this.close(episode, now);
    }
  }

  /** Whether a finding is about to open or close, so that the next second matters. */
  get isUnsettled(): boolean {
    return this.states.some(({ troubles }) => [...troubles.values()].some((each) => !each.failure || !each.episode));
  }

  get checks(): Check[] {
    return this.states.map(({ rule: { kind, name }, troubles, last, hiddenBy }): Check => {
      const verdict = last?.verdict ?? [];
      if ([...troubles.values()].some(({ episode }) => episode)) return { kind, name, state: "failing", reason: null };
      if (hiddenBy) return { kind, name, state: "failing", reason: `Explained by: ${hiddenBy}.` };
      return isLacking(verdict)
        ? { kind, name, state: "not-checkable", reason: `Needs ${verdict.lacks.replace(/\.$/, "")}.` }
        : { kind, name, state: "passing", reason: null };
    });
  }

  /** Judges a moment, and gives the findings that opened, changed or closed. */
  advance(seen: Observed): Episode[] {
    for (const state of this.states) this.judge(state, seen);
    const causes = this.states.flatMap(({ rule, troubles }) =>
      [...troubles.values()].flatMap((trouble) => {
        const cause = causeOf(trouble);
        return cause?.hides?.length ? { rule, trouble, cause } : [];
      }),
    );
    for (const state of this.states) {
      state.hiddenBy = undefined;
      for (const [identity, trouble] of state.troubles) {
        const symptom = causeOf(trouble);
        const hider = symptom && causes.find(({ cause }) => explains(cause, state.rule.kind, symptom));
        if (hider) {
          state.hiddenBy = hider.rule.name;
          hider.trouble.explained.add(state.rule.name);
        }
        if (hider || (!trouble.failure && this.isOver(state, trouble, seen))) {
          if (trouble.episode) this.close(trouble.episode, seen.now, trouble.peak?.diagnosis);
          state.troubles.delete(identity);
        } else this.record(state.rule, identity, trouble, seen.now);
      }
    }
    const changed = [...this.changed];
    this.changed.clear();
    return changed;
  }

  private judge(state: RuleState, seen: Observed): void {
    const { rule, troubles } = state;
    const { now } = seen;
    const input = rule.input?.(seen);
    if (!state.last || !rule.input || input !== state.last.input || Math.abs(now - state.last.at) >= RECHECK_MS) {
      const verdict = rule.check(seen, (identity) => {
        const episode = troubles.get(identity)?.episode;
        return episode && { openedAt: episode.openedAt, level: episode.memo.level };
      });
      state.last = { at: now, input, verdict: isLacking(verdict) || verdict.length < 2 ? verdict : distinct(verdict) };
    }
    for (const trouble of troubles.values()) trouble.failure = undefined;
    for (const failure of isLacking(state.last.verdict) ? [] : state.last.verdict) {
      const identity = identityOf(failure);
      const known = troubles.get(identity);
      if (known) Object.assign(known, { failure, failedAt: now });
      else if (hasRoom(troubles, failure))
        troubles.set(identity, {
          failure,
          since: now,
          failedAt: now,
          severeAt: now,
          episode: undefined,
          explained: new Set(),
        });
    }
  }

  private isOver({ rule, last }: RuleState, { episode, failedAt }: Trouble, { now, outages }: Observed): boolean {
    if (!episode) return true;
    // A node that does not answer has not been mended: we only cannot see it.
    if (outages.some(({ address, endedAt }) => endedAt === null && address === episode.diagnosis.subject)) return false;
    const waits = last && isLacking(last.verdict) && !last.verdict.closes;
    return now - failedAt > (waits ? PATIENCE_MS.lacking : (rule.closeAfterMs ?? CLOSE_AFTER_MS));
  }

  private record(rule: Rule, identity: string, trouble: Trouble, now: number): void {
    const { failure, episode } = trouble;
    if (!failure || (!episode && now - trouble.since < (rule.openAfterMs ?? 0) - 100)) return;
    if (failure.wantsCensus && now - (episode?.openedAt ?? now) < WANTS_CENSUS_MS) this.askForCensus?.();
    const change = episode ? worstFirst(episode.diagnosis, failure) : 1;
    if (change >= 0) trouble.severeAt = now;
    if (episode && change <= 0 && !failure.supersedes) {
      const isStale = now - episode.updatedAt >= REVISE_MS.alike || now - episode.openedAt < YOUNG_MS;
      const isDue = change < 0 ? now - trouble.severeAt >= REVISE_MS.milder : isStale;
      if (!isDue || failure.settled) return;
    }
    const diagnosis = diagnosisOf(rule, failure, [...trouble.explained]);
    if (JSON.stringify(diagnosis) === JSON.stringify(episode?.diagnosis)) return;
    trouble.peak = peakAfter(trouble, diagnosis, failure);
    const memo = { identity, level: failure.level, scope: failure.scope, hides: failure.hides };
    // Findings that open together sort by id, in the order of the rules and of their failures.
    const id = episode?.id ?? `${String(this.changed.size).padStart(3, "0")}${randomBytes(10).toString("hex")}`;
    trouble.episode = { id, openedAt: now, ...episode, diagnosis, memo, updatedAt: now, closedAt: null };
    this.changed.add(trouble.episode);
  }

  private close(episode: Episode, now: number, diagnosis = episode.diagnosis): void {
    this.changed.add({ ...episode, diagnosis, closedAt: now });
  }
}

/** From the tallies of a search to a choice, by the rule that every run uses. */

import {
  type Candidate,
  type Decision,
  decide,
  type Rule,
  type Standing,
} from '../../harness/statistics/decide.ts';
import { type PairedCost, savingOf } from '../../harness/statistics/ratio.ts';
import { type Setting, shapeOf, type Tally } from './trials.ts';

export type Counts = Pick<Tally, 'probes' | 'lost' | 'gained' | 'missed' | 'copied' | 'copiedMissed'> &
  PairedCost & { readonly tokens: number };

/** A setting that worked on every scenario. */
export interface Contender {
  readonly setting: Setting;
  readonly family: string;
  /** One for each group of scenarios, in the same order for all contenders. */
  readonly groups: readonly Counts[];
}

export interface Chosen extends Decision {
  /** A cheaper bet beside a proven choice, or a proven setting beside a bet. */
  readonly alternative?: Standing;
}

/** What became of the choice on groups that it was not made on. */
export interface HeldOut {
  readonly folds: number;
  /** The folds in which the other groups led to the very same choice. */
  readonly same: number;
  readonly saving: number;
  readonly probes: number;
  readonly lost: number;
}

/** Steps that copy text are few and hard, so their retention may be this far below the floor. */
export const COPIED_TEXT_SLACK = 0.05;
/** The part of the best bet's saving that a proven setting must reach to be the choice. */
const PROVEN_SHARE = 0.75;
const MOST_FOLDS = 25;
const ROUNDING = 1e-9;

export const NO_COUNTS: Counts = {
  ...{ probes: 0, lost: 0, gained: 0, missed: 0, copied: 0, copiedMissed: 0 },
  ...{ cost: 0, controlCost: 0, tokens: 0 },
};

export function totalOf(parts: readonly Counts[]): Counts {
  const total = { ...NO_COUNTS };
  for (const key of Object.keys(total) as (keyof Counts)[]) {
    for (const part of parts) total[key] += part[key];
  }
  return total;
}

/**
 * Which floor the counts are below, if the loss allowed is taken `times` over. The floors do not go by the control,
 * which sets a low bar where it overflows the window.
 */
export function floorMissed(
  counts: Counts,
  margin: number,
  times = 1,
): 'retention' | 'copied-text' | undefined {
  const { probes, missed, copied, copiedMissed } = counts;
  if (missed > times * margin * probes + ROUNDING) return 'retention';
  return copiedMissed > times * (margin + COPIED_TEXT_SLACK) * copied + ROUNDING ? 'copied-text' : undefined;
}

export const candidateOf = ({ setting, family, groups }: Contender): Candidate => ({
  name: setting.name,
  family,
  tokens: totalOf(groups).tokens,
  groups,
});

/**
 * The floors are the search's gates: a contender below one is no candidate. A wide search can nearly always prove
 * some timid setting, so one that gives up much of the best bet's saving is only the alternative.
 */
export function choose(contenders: readonly Contender[], rule: Rule): Chosen {
  const passing = contenders.filter(({ groups }) => !floorMissed(totalOf(groups), rule.margin));
  // The rule grows stricter with the number of candidates. That must not hang on how many cache policies were priced.
  const cheapest = [...Map.groupBy(passing, ({ setting }) => shapeOf(setting)).values()].map((policies) =>
    policies.reduce((best, each) => (totalOf(each.groups).cost < totalOf(best.groups).cost ? each : best)),
  );
  const decision = decide(cheapest.map(candidateOf), rule);
  const { choice } = decision;
  const bet = decision.standings.find(({ status }) => status === 'ship' || status === 'best-bet');
  if (!choice || !bet || bet === choice) return decision;
  return choice.saving >= PROVEN_SHARE * bet.saving
    ? { ...decision, alternative: bet }
    : { ...decision, verdict: 'best-bet', choice: bet, alternative: choice };
}

/** Sets each part of the groups aside in turn, chooses on the rest, and scores that choice on the part. */
export function holdOut(contenders: readonly Contender[], rule: Rule, chosen: string): HeldOut | undefined {
  const control = (contenders[0]?.groups ?? []).map((group) => ({
    ...group,
    ...{ lost: 0, gained: 0, cost: group.controlCost },
  }));
  if (control.filter(({ probes }) => probes > 0).length < 2) return undefined;
  const folds = Math.min(control.length, MOST_FOLDS);
  const scored: Counts[] = [];
  let same = 0;
  for (let fold = 0; fold < folds; fold++) {
    const rest = contenders.map((each) => ({
      ...each,
      groups: each.groups.filter((_, at) => at % folds !== fold),
    }));
    const name = choose(rest, rule).choice?.name;
    if (name === chosen) same++;
    const groups = contenders.find(({ setting }) => setting.name === name)?.groups ?? control;
    scored.push(totalOf(groups.filter((_, at) => at % folds === fold)));
  }
  const { probes, lost } = totalOf(scored);
  return { folds, same, probes, lost, saving: savingOf(scored) ?? 0 };
}

/**
 * The choice, its alternative, and then the best of each other family, the user's own first. One joins only if a run of the finalists
 * alone would still choose as the search did, so that its reports say the same.
 */
export function finalistsOf(contenders: readonly Contender[], rule: Rule, most: number): Contender[] {
  const { choice, alternative, verdict } = choose(contenders, rule);
  const leaders = [choice, alternative].flatMap((leader) =>
    contenders.filter((each) => each.setting.name === leader?.name),
  );
  const passes = ({ groups }: Contender): number => Number(!floorMissed(totalOf(groups), rule.margin));
  const saving = ({ groups }: Contender): number => savingOf(groups) ?? 0;
  const isOwn = ({ setting }: Contender): number => Number(!setting.entry);
  const others = contenders
    .filter((each) => saving(each) > 0 || isOwn(each))
    .sort((a, b) => isOwn(b) - isOwn(a) || passes(b) - passes(a) || saving(b) - saving(a));

  const finalists: Contender[] = [];
  for (const next of [...leaders, ...others]) {
    const isNew = leaders.includes(next) || finalists.every(({ family }) => family !== next.family);
    if (finalists.length === most || finalists.includes(next) || !isNew) continue;
    const field = [...finalists, next].map(candidateOf);
    const alone = decide(
      field.map((each) => ({ ...each, unproven: verdict !== 'ship' || each.name !== choice?.name })),
      rule,
    );
    if (alone.choice?.name === choice?.name && alone.verdict === verdict) finalists.push(next);
  }
  return finalists;
}

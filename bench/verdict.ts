// Usage: node scripts/bench.mjs verdict [RESULTS_FOLDER...]
// The figures of docs/statistics.md. Each folder holds a dry run of a sweep on real data, which is resampled.
import { join } from 'node:path';
import { seededRandom } from '../harness/random/seeded.ts';
import type { Conversation, Results } from '../harness/results/results.ts';
import { readResults } from '../harness/results/results-file.ts';
import { intervalOf, type Sample, sampleOf } from '../harness/statistics/clustered.ts';
import { type Candidate, decide, familyOf, LOOKS } from '../harness/statistics/decide.ts';
import type { PairedCounts } from '../harness/statistics/paired.ts';
import { scoreOf } from '../reports/analysis/scores.ts';
import { usageOf } from '../reports/analysis/totals.ts';
import { percent } from '../reports/text/figures.ts';
import { candidateOf, drawCandidate, falseShips, type Shape, shareOf } from './verdict-worlds.ts';

const RUNS = Number(process.env.RUNS ?? 2000);
const MARGIN = 0.05;
/** The share of changed requests on which the modelled answerer gains, and loses, by luck. */
const LUCK = 0.02;
const random = seededRandom(1);

function simulated(): void {
  const sizes = [
    [20, 5],
    [24, 55],
    [20, 150],
    [50, 1],
    [200, 5],
  ] as const;
  for (const correlation of process.env.CORRELATION ? [Number(process.env.CORRELATION)] : [0, 0.1, 0.3, 1]) {
    for (const [groups, probes] of sizes) {
      const shape: Shape = { groups, probes, correlation, loss: MARGIN };
      const rates = [
        falseShips(random, RUNS, shape),
        falseShips(random, RUNS, { ...shape, luck: LUCK }),
        falseShips(random, RUNS / 2, shape, 20),
        falseShips(random, RUNS / 2, shape, 20, 20),
      ];
      const [alone, lucky, swept, unrelated] = rates.map(percent);
      console.log(
        `correlation ${correlation}, ${groups} x ${probes}: false ship ${alone}, with luck ${lucky}, ` +
          `sweep of 20 ${swept}, 20 unrelated ${unrelated}`,
      );
    }
    for (const probes of [5, 20, 55]) {
      const losses = [0.01, 0.1, 0.2];
      const good = shareOf(RUNS, () => {
        const field = losses.map((loss) =>
          drawCandidate(random, { groups: 20, probes, correlation, loss }, `${loss}`),
        );
        // The lossier a strategy is, the more it saves.
        const priced = field.map((each, at) => ({
          ...each,
          groups: each.groups.map((group) => ({ ...group, cost: 1 / (at + 1) })),
        }));
        return decide(priced, { margin: MARGIN }).choice?.name === '0.01';
      });
      console.log(
        `correlation ${correlation}, 20 x ${probes}: the one good strategy of three is named ${percent(good)}`,
      );
    }
  }
}

interface RealGroup extends PairedCounts {
  readonly cost: number;
  readonly controlCost: number;
  /** Probes whose request is not the control's. */
  readonly changed: number;
}

interface RealStrategy extends Candidate {
  readonly groups: readonly RealGroup[];
  readonly loss: number;
  readonly saving: number;
}

const total = <Item>(items: readonly Item[], of: (item: Item) => number): number =>
  items.reduce((sum, item) => sum + of(item), 0);

function groupOf(own: readonly Conversation[], control: readonly Conversation[]): RealGroup {
  const probesOf = (played: readonly Conversation[]) =>
    played.flatMap(({ probes, calls }) =>
      probes.map((probe) => ({
        kept: scoreOf(probe, 'retention'),
        size: calls[probe.call ?? -1]?.countedTokens,
      })),
    );
  const theirs = probesOf(control);
  const pairs = probesOf(own)
    .map((mine, at) => ({ mine, other: theirs[at] }))
    .filter(({ mine, other }) => mine.kept !== undefined && other?.kept);
  return {
    probes: pairs.length,
    lost: pairs.filter(({ mine }) => !mine.kept).length,
    gained: 0,
    changed: pairs.filter(({ mine, other }) => !mine.kept || mine.size !== other?.size).length,
    cost: usageOf(own).net,
    controlCost: usageOf(control).net,
  };
}

/** The run taken as the whole population, with tokens for cost. */
function strategiesOf({ conversations, scenarios, strategies }: Results): RealStrategy[] {
  const names = new Map(scenarios.map(({ name, group }) => [name, group ?? name]));
  const groups = [...Map.groupBy(conversations, ({ scenario }) => names.get(scenario)).values()];
  const playedBy = (played: Conversation[], name?: string) =>
    played.filter(({ strategy }) => strategy === name);
  return strategies.slice(1).map((entry) => {
    const own = groups
      .map((played) => groupOf(playedBy(played, entry.name), playedBy(played, strategies[0]?.name)))
      .filter(({ probes }) => probes > 0);
    const tokens = total(own, ({ cost }) => cost);
    const loss = total(own, ({ lost }) => lost) / total(own, ({ probes }) => probes);
    const saving = 1 - tokens / total(own, ({ controlCost }) => controlCost);
    return { name: entry.name, family: familyOf(entry), tokens, groups: own, loss, saving };
  });
}

/** The same groups, drawn with replacement, for every strategy. */
function resample(field: readonly RealStrategy[], size: number): RealStrategy[] {
  const picks = Array.from({ length: size }, random);
  return field.map((each) => ({
    ...each,
    groups: picks.map((pick) => each.groups[Math.floor(pick * each.groups.length)] as RealGroup),
  }));
}

function withLuck(group: RealGroup): RealGroup {
  let { lost, gained } = group;
  for (let at = group.lost; at < group.changed; at++) {
    const chance = random();
    if (chance < LUCK) lost++;
    else if (chance < 2 * LUCK) gained++;
  }
  return { ...group, lost, gained };
}

/** Whether a recording of these groups ends in `ship`, and the answers that it paid for. */
type Method = (groups: readonly RealGroup[]) => { ships: boolean; calls: number };

const answers = (groups: readonly RealGroup[], key: 'probes' | 'changed'): number =>
  2 * total(groups, (group) => group[key]);
const judge = (groups: readonly RealGroup[]) => decide([candidateOf('only', groups)], { margin: MARGIN });

function inLooks(groups: readonly RealGroup[], margin = MARGIN): ReturnType<Method> {
  for (let look = 1; ; look++) {
    const seen = groups.slice(0, Math.ceil((groups.length * look) / LOOKS));
    const { verdict, settled } = decide([candidateOf('only', seen)], { margin, look });
    if (settled || look === LOOKS) return { ships: verdict === 'ship', calls: answers(seen, 'changed') };
  }
}

const SAMPLED = 10;

/** Some of the group's probes, drawn without replacement. */
function sampled(group: RealGroup): RealGroup {
  const drawn = new Set<number>();
  while (drawn.size < Math.min(SAMPLED, group.probes)) drawn.add(Math.floor(random() * group.probes));
  // The probes stand in the order: lost, gained, other changed ones, unchanged.
  const among = (first: number): number => [...drawn].filter((place) => place < first).length;
  const lost = among(group.lost);
  return {
    ...group,
    probes: drawn.size,
    lost,
    gained: among(group.lost + group.gained) - lost,
    changed: among(group.changed),
  };
}

const METHODS: Record<string, Method> = {
  'the interval of commit 1ad976f': (groups) => {
    const sample = sampleOf(
      groups.map(({ probes, lost, gained }) => ({ sum: gained - lost, count: probes })),
    );
    return {
      ships: intervalOf(sample as Sample, { min: -1, max: 1 }).low >= -MARGIN,
      calls: answers(groups, 'probes'),
    };
  },
  'this rule': (groups) => ({ ships: judge(groups).verdict === 'ship', calls: answers(groups, 'probes') }),
  'only changed requests': (groups) => ({
    ships: judge(groups).verdict === 'ship',
    calls: answers(groups, 'changed'),
  }),
  'and four looks': (groups) => inLooks(groups),
  [`and at most ${SAMPLED} probes a group`]: (groups) => inLooks(groups.map(sampled)),
};

/** The mean calls at the smallest suite that ships four times in five. */
function callsToShip(strategy: RealStrategy, method: Method): string {
  for (let size = 20; size < 3000; size = Math.ceil(size * 1.1)) {
    const runs = Array.from({ length: RUNS / 10 }, () =>
      method((resample([strategy], size)[0] as RealStrategy).groups.map(withLuck)),
    );
    if (runs.filter(({ ships }) => ships).length < 0.8 * runs.length) continue;
    return `${Math.round(total(runs, ({ calls }) => calls) / runs.length)} calls in ${size} groups`;
  }
  return 'never';
}

function real(folder: string): void {
  const all = strategiesOf(readResults(join(folder, 'results.json')));
  console.log(
    `\n${folder}: ${all.map(({ name, loss, saving }) => `${name} loses ${percent(loss)}, saves ${percent(saving)}`).join('\n  ')}`,
  );
  const lossOf = new Map(all.map(({ name, loss }) => [name, loss]));
  for (const size of [20, 50, 200]) {
    const margins = all.filter(({ loss }) => loss >= 0.02 && loss <= 0.25);
    const wrong = (fieldOf: (each: RealStrategy) => RealStrategy[]): string => {
      const rates = margins.map((each) =>
        shareOf(RUNS / 2, () => {
          const { verdict, choice } = decide(resample(fieldOf(each), size), {
            margin: each.loss,
            leastSaving: 0,
          });
          return verdict === 'ship' && (lossOf.get(choice?.name ?? '') as number) >= each.loss;
        }),
      );
      return `mean ${percent(total(rates, (rate) => rate) / rates.length)}, worst ${percent(Math.max(...rates))}`;
    };
    const looks = margins.map((each) =>
      shareOf(RUNS / 2, () => inLooks((resample([each], size)[0] as RealStrategy).groups, each.loss).ships),
    );
    console.log(
      `${size} groups, false ship alone: ${wrong((each) => [each])}; in the sweep: ${wrong(() => all)}; ` +
        `with four looks: worst ${percent(Math.max(...looks))}`,
    );
  }
  const chosen = Array.from({ length: RUNS }, () =>
    lossOf.get(decide(resample(all, 20), { margin: MARGIN, leastSaving: 0 }).choice?.name ?? ''),
  );
  const share = (limit: number): string =>
    percent(chosen.filter((loss) => loss !== undefined && loss <= limit).length / RUNS);
  console.log(
    `20 groups: names a strategy ${share(1)}, one within the margin ${share(MARGIN)}, within twice ${share(2 * MARGIN)}`,
  );

  const [good] = all.filter(({ loss }) => loss <= MARGIN / 2).sort((a, b) => b.saving - a.saving);
  if (!good) return;
  for (const [name, method] of Object.entries(METHODS))
    console.log(`to ship ${good.name}, ${name}: ${callsToShip(good, method)}`);
}

const folders = process.argv.slice(2);
if (folders.length === 0) simulated();
for (const folder of folders) real(folder);

/** The answer of `tune`, on one screen. */

import type { Json } from '../../harness/messages/message.ts';
import { LOGGED_MODEL } from '../../harness/providers/model.ts';
import { DEFAULT_MAX_COST_USD } from '../../harness/recording/budget.ts';
import { LEAST_GROUPS, LEAST_SAVING } from '../../harness/statistics/decide.ts';
import { CONTROL } from '../../harness/strategy/strategy.ts';
import type { Recommendation, Row } from '../../reports/analysis/analysis.ts';
import {
  GROUPS_FOR_A_PERCENTAGE,
  GROUPS_WITHOUT_ASSUMPTION,
  isUntested,
} from '../../reports/analysis/explain.ts';
import { counted, dollars, percent, points, whole } from '../../reports/text/figures.ts';
import { listed, oneLine } from '../../reports/text/plain.ts';
import { wrap } from '../../reports/text/width.ts';
import { commandLine, suiteArgument } from '../terminal/shell.ts';
import type { Choice, Rival, Tuned, Tuning } from './tune.ts';

/** One model's part of the answer. */
interface View {
  readonly tuned: Tuned;
  readonly tuning: Tuning;
  readonly recommendation: Recommendation;
  readonly control: Row;
  readonly margin: number;
}

/** A label, its sentences, and lines to show as they are. */
type Item = readonly [label: string, sentences: readonly (string | false | undefined)[], ...code: string[]];

const LABEL_WIDTH = 10;
const OWN_SHOWN = 2;

/** As JavaScript source. */
function source(value: Json | undefined): string {
  if (Array.isArray(value)) return `[${value.map(source).join(', ')}]`;
  if (typeof value === 'string') return /^[\w ./@:+-]*$/.test(value) ? `'${value}'` : JSON.stringify(value);
  if (typeof value !== 'object' || value === null) return String(value);
  const key = (name: string): string => (/^[a-z_]\w*$/i.test(name) ? name : source(name));
  return `{ ${Object.entries(value)
    .map(([name, inner]) => `${key(name)}: ${source(inner)}`)
    .join(', ')} }`;
}

const saves = (saving: number): string =>
  saving < 0 ? `costs ${percent(-saving)} more` : `saves ${percent(saving)}`;

function trade({ name, saving, lost, probes, below, copiedTextRetention = 1 }: Rival): string {
  const loss =
    below === 'copied-text'
      ? `keeps only ${percent(copiedTextRetention)} of the copied text`
      : `loses ${whole(lost)} of ${counted(probes, 'probe')}`;
  return `${name} ${saves(saving)} ${below && saving > 0 ? 'but' : 'and'} ${loss}`;
}

function savings({ control, recommendation }: View, row: Row, { breakEvenTokens, lacksTools }: Choice): Item {
  const length =
    breakEvenTokens !== undefined &&
    `${CONTROL} is as good for conversations under about ${whole(breakEvenTokens)} tokens.`;
  if (recommendation.expense === 'tokens') {
    const tokens = (1000 * (row.tokensSaved ?? 0)) / row.conversations;
    return ['Saves', [`${whole(Number(tokens.toPrecision(3)))} tokens for 1,000 conversations.`, length]];
  }
  const [before, after] = [control, row].map(
    ({ costUsd = 0, refetchCostUsd = 0, conversations }) =>
      (1000 * (costUsd + refetchCostUsd)) / conversations,
  ) as [number, number];
  if (after >= before)
    return ['Costs', [`${dollars(after)} for 1,000 conversations, against ${dollars(before)}.`]];
  const range = row.costSavedInterval;
  return [
    'Saves',
    [
      `${dollars(before - after)} of ${dollars(before)} for 1,000 conversations${row.refetchCostUsd ? ', after fetching lost results again' : ''}.`,
      range &&
        `The bill falls by ${percent(range.low / 100)} to ${percent(range.high / 100)} (95% interval).`,
      lacksTools && 'The logs lack your tool definitions, so the real bill is larger and the share smaller.',
      length,
    ],
  ];
}

function losses(
  { probesLost = 0, probesGained, retention, copiedTextRetention, userMessagesKept }: Row,
  probes: number,
): Item {
  const kept = [
    retention && `${percent(retention.value)} of probes`,
    copiedTextRetention !== undefined && `${percent(copiedTextRetention)} of those that copy text`,
    userMessagesKept !== undefined && `${percent(userMessagesKept)} of user messages`,
  ].filter((part) => typeof part === 'string');
  const gained = probesGained ? `, and gains ${whole(probesGained)}` : '';
  return [
    'Loses',
    [
      `${whole(probesLost)} of ${counted(probes, 'probe')} (moments that need something said earlier)${gained}.`,
      `It keeps ${listed(kept)}.`,
    ],
  ];
}

function sureness({ recommendation: { verdict, groups }, tuned, margin }: View, row: Row): Item {
  const isGrouped = tuned.results.scenarios.some(({ group }) => group !== undefined);
  const size = counted(groups, isGrouped ? 'independent group' : 'conversation');
  const { confidence = 0 } = row;
  if (margin === 0)
    return ['How sure', [`It lost nothing in ${size}, but no data can prove that it never will.`]];
  if (isUntested({ confidence }))
    return [
      'How sure',
      [`Not yet: ${counted(row.probes, 'probe')} in ${size} are too few to show what it loses elsewhere.`],
    ];
  const sure = `${Math.min(99, Math.floor(100 * confidence))}% sure to lose at most ${points(margin)}`;
  const assumption = 'no conversation is much worse than these';
  if (verdict === 'ship')
    return [
      'How sure',
      [`${sure}.`, groups < GROUPS_WITHOUT_ASSUMPTION && `With ${size}, that assumes ${assumption}.`],
    ];
  if (groups >= LEAST_GROUPS)
    return [
      'How sure',
      [
        `Taken alone, ${sure}. But one of many settings can pass by luck, and ${size} are too few to rule that out.`,
      ],
    ];
  return [
    'How sure',
    [
      groups >= GROUPS_FOR_A_PERCENTAGE && `${sure}.`,
      `With only ${size}, this holds only if ${assumption}. Proof takes ${LEAST_GROUPS}.`,
    ],
  ];
}

function heldOutItem({ heldOut }: Choice): Item {
  if (!heldOut)
    return ['Held out', ['Not checked: there is no independent conversation to try the choice on.']];
  const { saving, lost, probes, same, folds } = heldOut;
  return [
    'Held out',
    [
      `On conversations that it was not chosen on, the winner ${saves(saving)} and loses ${whole(lost)} of ${counted(probes, 'probe')}.`,
      `This setting won ${same} of those ${folds} trials.`,
    ],
  ];
}

function code({ tuned }: View, { entry, settings, addedTokens, hasBudget, lacksTools }: Choice): Item {
  if (entry.use === 'agent') return ['To ship', ['It is your own program, so run it as it is.']];
  const { readyMade } = tuned;
  return [
    'To ship',
    [
      readyMade.length > 0 &&
        `It needs an agent loop of your own: ${listed(readyMade)} cannot be given a strategy.`,
      addedTokens > 0 &&
        `The budget includes ${whole(addedTokens)} tokens for the prompt and tools that the logs lack.`,
      hasBudget && lacksTools && 'Add the tokens of your tool definitions to the budget.',
      'Make one context for each conversation, and send `body` in place of your request `params`:',
    ],
    "import { createContext } from 'ctxbench/strategies';",
    `const entry = ${source(entry)};`,
    `const context = createContext(entry${Object.keys(settings).length > 0 ? `, ${source(settings)}` : ''});`,
    'const { body } = await context.prepareRequest(params);',
  ];
}

function nextStep({ analysis, results, tunings, recording }: Tuned): Item {
  const alone = 'No model answered, so this rests on retention alone.';
  if (analysis.rows.some(({ strategy, costUsd }) => strategy === CONTROL && costUsd === undefined)) {
    const advice =
      'With a prompt cache, fewer tokens can cost more, so run this again with the model that you use, such as --model claude-sonnet-5-5.';
    return ['Next', [alone, advice]];
  }
  if (tunings.every(({ choice }) => !choice)) {
    const closest = tunings[0]?.nextCheaper;
    const otherwise = !closest
      ? 'tune again when conversations grow longer'
      : closest.below
        ? 'lower --min-retention if that loss is acceptable'
        : 'tune on more conversations to settle it';
    return ['Next', [alone, `Change nothing, or ${otherwise}.`]];
  }
  if (!recording) return ['Next', [alone, 'To confirm recall, record the suite with a model.']];
  const { file, maxProbes, costUsd, wholeCostUsd } = recording;
  const probes = maxProbes === undefined ? 'the probes' : counted(maxProbes, 'probe');
  // Even with no loss, it takes about this many probes to show that the loss is within the margin.
  const isThin = maxProbes !== undefined && maxProbes * results.criteria.margin < 3;
  const fits = costUsd <= DEFAULT_MAX_COST_USD;
  return [
    'Next',
    [
      alone,
      `To confirm recall, ask a model ${probes}, for up to about ${dollars(costUsd)}.`,
      !fits &&
        `The recording stops at the cap of $${DEFAULT_MAX_COST_USD}, and goes on each time that you run it.`,
      fits &&
        isThin &&
        `So few show only a large loss: raise --max-probes and --max-cost for more (${dollars(wholeCostUsd)} for all).`,
    ],
    commandLine(['run', ...suiteArgument(file), '--record']),
  ];
}

function aboutOwn({ own, unjudged, choice }: Tuning): Item {
  const others = own.filter(({ name }) => name !== choice?.name);
  const more = others.length - OWN_SHOWN;
  const byReason = [...Map.groupBy(unjudged, ([, why]) => why)];
  return [
    'Yours',
    [
      ...others.slice(0, OWN_SHOWN).map((rival) => `${trade(rival)}.`),
      more > 0 && `${more} more saved less.`,
      ...byReason.map(
        ([why, [first, ...rest]]) =>
          `${first?.[0]} ${why}${rest.length > 0 ? `, like ${listed(rest.map(([name]) => name))}` : ''}.`,
      ),
    ],
  ];
}

function otherWay({ tuning: { alternative, nextCheaper }, recommendation }: View): Item {
  if (!alternative)
    return [
      'Cheaper',
      [nextCheaper && `${trade(nextCheaper)}${nextCheaper.below ? '' : ', which may be too many'}.`],
    ];
  const entry = source(alternative.entry);
  return recommendation.verdict === 'ship'
    ? ['Cheaper', [`${trade(alternative)}, a good bet but not proven:`], entry]
    : ['Safer', [`${trade(alternative)}, and is proven:`], entry];
}

function chosenItems(view: View, row: Row, choice: Choice): Item[] {
  const { probes } = view.tuning;
  return [
    savings(view, row, choice),
    losses(row, probes),
    sureness(view, row),
    heldOutItem(choice),
    otherWay(view),
    aboutOwn(view.tuning),
    code(view, choice),
  ];
}

function keepItems(view: View): Item[] {
  const { control, tuning, recommendation } = view;
  const { bestOther, nextCheaper } = tuning;
  const { costPer1000Usd, cachedPct = 0, untrimmablePct = 0 } = control;
  const best = bestOther && bestOther.saving > 0 && bestOther !== nextCheaper ? bestOther : undefined;
  const room = [
    recommendation.expense === 'cost' &&
      cachedPct >= 50 &&
      `The prompt cache already serves ${percent(cachedPct / 100)} of the input, and a cut breaks it.`,
    untrimmablePct >= 25 &&
      `${percent(untrimmablePct / 100)} of the input is the prompt, the tools and the question, which must stay.`,
  ];
  return [
    [
      'Today',
      [
        costPer1000Usd ? `${CONTROL} costs ${dollars(costPer1000Usd)} for 1,000 conversations.` : undefined,
        ...room,
      ],
    ],
    ['Closest', [best && `${trade(best)}.`, nextCheaper && `${trade(nextCheaper)}.`]],
    aboutOwn(tuning),
  ];
}

function keepHeadline({ recommendation, margin, tuning }: View): string {
  if (recommendation.verdict !== 'keep') return recommendation.headline;
  const saving = `${percent(LEAST_SAVING)} of the ${recommendation.expense}`;
  const { nextCheaper } = tuning;
  if (nextCheaper && !nextCheaper.below)
    return `Keep ${CONTROL}: each setting that saves ${saving} may lose more than ${points(margin)} of retention.`;
  return `Keep ${CONTROL}: no setting saves ${saving} with a retention of ${percent(1 - margin)} or more.`;
}

function layOut([label, sentences, ...code]: Item, width: number): string[] {
  const text = sentences.filter((sentence) => typeof sentence === 'string').join(' ');
  if (text === '') return [];
  const lines = [...wrap(oneLine(text), width - LABEL_WIDTH), ...code.map((line) => `  ${line}`)];
  return lines.map((line, at) => (at === 0 ? label : '').padEnd(LABEL_WIDTH) + line);
}

function scopeOf({
  tuned,
  tuning: { settings, played, model, unpriced },
  recommendation,
  control,
}: View): string {
  const size = `Weighed ${counted(settings, 'setting')} (${whole(played)} played) on ${counted(tuned.results.scenarios.length, 'conversation')}`;
  const overflow = control.invalidRequests > 0 ? ` ${CONTROL} itself makes requests that would fail.` : '';
  if (recommendation.expense === 'cost')
    return `${size}, at ${model === LOGGED_MODEL.name ? "each log's own prices" : `the prices of ${model}`}.${overflow}`;
  const why =
    control.costUsd === 0
      ? 'the price is zero'
      : unpriced.length > 0
        ? `no price is known for ${listed(unpriced)}`
        : 'some or all of them name no model';
  return `${size}. Tokens stand in for cost, since ${why}.${overflow}`;
}

export function renderTuned(tuned: Tuned, width: number): string {
  const { analysis, results, tunings } = tuned;
  const parts = tunings.map((tuning, at) => {
    const recommendation = analysis.recommendations[at] as Recommendation;
    const rowOf = (name: string): Row =>
      analysis.rows.find(({ model, strategy }) => model === tuning.model && strategy === name) as Row;
    const view = { tuned, tuning, recommendation, control: rowOf(CONTROL), margin: results.criteria.margin };
    const { choice } = tuning;
    const items = choice ? chosenItems(view, rowOf(choice.name), choice) : keepItems(view);
    return [
      ...wrap(oneLine(choice ? recommendation.headline : keepHeadline(view)), width),
      ...wrap(oneLine(scopeOf(view)), width),
      '',
      ...items.flatMap((item) => layOut(item, width)),
    ].join('\n');
  });
  return [parts.join('\n\n'), ...layOut(nextStep(tuned), width)].join('\n');
}

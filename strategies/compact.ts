import * as z from 'zod';
import type { Message } from '../harness/messages/message.ts';
import type { StrategyEnv } from '../harness/strategy/strategy.ts';
import { defineBuiltIn } from './built-in.ts';
import { type CompactPrompt, compactPromptSchema, loadCompactPrompt } from './compact-prompt.ts';
import { askSummariser, summariserOption, summaryMessage, transcriptOf } from './summariser.ts';
import { freshRoundAt, isSummary, isSystem, questionAt } from './turns.ts';

const LABEL = '[Notes on the conversation so far]';
const MAX_ATTEMPTS = 3;
const DEFAULT_SUMMARY_SHARE = 0.25;
const DEFAULT_SUMMARY_CAP = 2000;

const options = z.strictObject({
  threshold: z
    .number()
    .gt(0)
    .max(1)
    .default(0.8)
    .describe("Compact once the last request's input tokens reach this share of the window."),
  contextWindow: z.int().min(1).optional().describe("Overrides the model's window."),
  model: summariserOption,
  maxSummaryTokens: z
    .int()
    .min(1)
    .optional()
    .describe('The cap on the summary. Default: a quarter of the size at which it fires, at most 2,000.'),
  prompt: compactPromptSchema.optional().describe("The summariser's instruction: text, or KeGAL's template."),
  promptFile: z.string().min(1).optional().describe('A text file, or a YAML or JSON file with the template.'),
});

type Options = z.output<typeof options>;

/** What was known at a request on which the threshold had been reached. */
interface Attempt {
  /** How many attempts in a row before it left the request above the threshold. */
  readonly futile: number;
  /** The size at which the last of those left it, the question apart. */
  readonly floor: number;
  readonly freshTokens: number;
  readonly questionTokens: number;
}

/** The last message of the request before this one. */
const previousRequestEnd = (history: readonly Message[]): Message | undefined =>
  history.findLast(({ role }, at) => role !== 'assistant' && history[at + 1]?.role === 'assistant');

/**
 * Judges the attempt before this one by the size of the request that it produced. Fresh tool results are left
 * out, since the next attempt can remove them. Attempts are filed under the request's last message, so that
 * an aside's leave no trace on the conversation.
 */
function noteAttempt(
  sizes: Pick<Attempt, 'freshTokens' | 'questionTokens'>,
  isFull: (tokens: number) => boolean,
  { cache, history, lastInputTokens = 0 }: StrategyEnv,
): Attempt {
  const before = cache.get(previousRequestEnd(history)) as Attempt | undefined;
  let attempt: Attempt = { ...sizes, futile: 0, floor: 0 };
  if (before && before.futile >= MAX_ATTEMPTS) {
    // A long question may have been the obstacle.
    if (isFull(before.floor + sizes.questionTokens)) attempt = before;
  } else if (before && isFull(lastInputTokens - before.freshTokens)) {
    const floor = lastInputTokens - before.freshTokens - before.questionTokens;
    attempt = { ...sizes, futile: before.futile + 1, floor };
  }
  cache.set(history.at(-1), attempt);
  return attempt;
}

async function compactIfFull(
  messages: readonly Message[],
  settings: Options,
  { instruction, closing }: CompactPrompt,
  env: StrategyEnv,
): Promise<readonly Message[]> {
  const window = settings.contextWindow ?? env.contextWindow;
  if (window === undefined) throw new Error('compact needs a context window. Set contextWindow.');
  // Dividing is exact at the boundary, where multiplying is not: 100 x 0.55 is above 55.
  const isFull = (tokens: number): boolean => tokens / window >= settings.threshold;
  if (env.lastInputTokens === undefined || !isFull(env.lastInputTokens)) return messages;

  const question = messages[questionAt(messages)];
  const freshAt = freshRoundAt(messages);
  const fresh = messages.slice(freshAt).filter((message) => !isSystem(message));
  const old = messages.slice(0, freshAt).filter((message) => !isSystem(message) && message !== question);
  const last = old.at(-1);
  if (!last || old.every(isSummary)) return messages;

  const limit = Math.round(window * settings.threshold);
  const sizes = { freshTokens: env.countTokens(fresh), questionTokens: env.countTokens(question ?? []) };
  if (noteAttempt(sizes, isFull, env).futile >= MAX_ATTEMPTS) {
    env.report(
      'no-progress',
      `${MAX_ATTEMPTS} compactions in a row left the request above ${limit} tokens, so compact stopped trying. ` +
        'Raise threshold, lower maxSummaryTokens or shorten the system prompt and tools.',
    );
    return messages;
  }

  const task = question ? `<current_task>\n${question.content}\n</current_task>\n\n` : '';
  const text = await askSummariser(env, {
    instruction,
    request: `${task}<conversation>\n${transcriptOf(old)}\n</conversation>\n\n${closing}`.trimEnd(),
    model: settings.model,
    maxOutputTokens:
      settings.maxSummaryTokens ??
      Math.min(DEFAULT_SUMMARY_CAP, Math.ceil(limit * DEFAULT_SUMMARY_SHARE) || 1),
  });
  if (text === undefined) return messages;
  const notes = summaryMessage('user', `${LABEL}\n${text}`, last);
  return [...messages.filter(isSystem), notes, ...(question ? [question] : []), ...fresh];
}

export const compact = defineBuiltIn({
  use: 'compact',
  description: "Replaces the history with one summary as the window fills, like KeGAL's ReAct compaction.",
  options,
  create(settings, site) {
    const prompt = loadCompactPrompt(settings, site);
    return {
      needsWindow: settings.contextWindow === undefined,
      run: (messages, env) => compactIfFull(messages, settings, prompt, env),
    };
  },
});

import type { JsonObject, ProviderName } from '../messages/message.ts';
import { shaped } from './convert/json.ts';
import type { Model } from './model.ts';
import type { Wire } from './provider.ts';

const TAG = '(?:\\w+:)?think|thinking|thoughts?|reasoning|scratchpad';
const CODE = '```[^]*?```|`[^`\\n]*`';
/** The marks of Mistral, Kimi, gpt-oss, Gemma, Command and OpenThinker, which a server that does not parse them leaves in the text. */
const MARKS = [
  [String.raw`\[THINK\]`, String.raw`\[/THINK\]`],
  ['◁think▷', '◁/think▷'],
  [String.raw`<\|channel\|>analysis`, String.raw`<\|channel\|>final<\|message\|>`],
  [String.raw`<\|channel>thought`, String.raw`<channel\|>`],
  [String.raw`<\|START_THINKING\|>`, String.raw`<\|END_THINKING\|>`],
  [String.raw`<\|begin_of_thought\|>`, String.raw`<\|end_of_thought\|>`],
] as const;
const MARKED = MARKS.map(([open, close]) => `${open}[^]*?${close}`).join('|');
const OPEN = `<(${TAG})(?: [^<>]*)?>`;
const BLOCK = new RegExp(`(${CODE})|(?:${OPEN}[^]*?</\\2>|${MARKED})\\s*`, 'gi');
/** The cap ended the reply before the model had finished reasoning. Within a sentence, a tag is only named. */
const NEVER_CLOSED = new RegExp(
  `(${CODE})|(?<=(?:^|[\\n.!?]) {0,8})(?:${OPEN}|${MARKS.map(([open]) => open).join('|')})[^]*`,
  'gi',
);
/** Some chat templates write the opening tag themselves, so the reply holds only the closing one. */
const NEVER_OPENED = new RegExp(`${CODE}|(</(?:${TAG})>|${MARKS[0][1]}|${MARKS[1][1]})`, 'gi');

/** A model's text without the reasoning that it wrote inline, as in `<think>Leeds?</think>York`. Quoted code stays. */
export function withoutReasoning(text: string): string {
  // Each tag and mark opens with one of these, and most replies have none.
  if (!/[<[◁]/.test(text)) return text;
  const keepCode = (_: string, code: string | undefined): string => code ?? '';
  const rest = text.replace(BLOCK, keepCode).replace(NEVER_CLOSED, keepCode);
  const close = [...rest.matchAll(NEVER_OPENED)].findLast(([, tag]) => tag);
  const answer = close ? rest.slice(close.index + close[0].length) : rest;
  return answer === text ? text : answer.trim();
}

const ROOM_TOKENS = 8192;
const REASONS_BY_DEFAULT =
  /(^|[/:])(gpt-([5-9]|oss)(?!.*chat)|o\d)|gemini-(2\.5|[3-9]|\w+-latest)|claude-(fable|mythos|[a-z]+-[5-9](?!\d))|grok-(3-mini|[4-9])|deepseek-(r\d|v[4-9])|qwen-?3|qwq|magistral|glm-(4\.[5-9]|[5-9])|minimax-m|thinking|reason/i;
const NEVER_REASONS = /instruct|coder|non-reasoning/i;

interface ReasoningParams {
  readonly thinking?: { readonly type?: string; readonly budget_tokens?: number };
  readonly thinkingConfig?: { readonly thinkingBudget?: number };
  readonly reasoning?: { readonly effort?: string; readonly max_tokens?: number };
  readonly reasoning_effort?: string;
}

/** How many output tokens the model may spend on reasoning before it writes any text. */
export function reasoningRoom({ id, params = {}, contextWindow = Infinity }: Model): number {
  const flat = {
    ...params,
    ...shaped<JsonObject>(params.config),
    ...shaped<JsonObject>(params.generationConfig),
  };
  const { thinking, thinkingConfig, reasoning, reasoning_effort } = shaped<ReasoningParams>(flat);
  const budget = thinking?.budget_tokens ?? thinkingConfig?.thinkingBudget ?? reasoning?.max_tokens;
  // Gemini writes "as much as it needs" as -1.
  if (budget !== undefined && budget >= 0) return budget;
  const effort = reasoning?.effort ?? reasoning_effort;
  if (effort === 'none' || thinking?.type === 'disabled') return 0;
  const reasons =
    (effort ?? thinking ?? thinkingConfig) || (REASONS_BY_DEFAULT.test(id) && !NEVER_REASONS.test(id));
  // Some servers refuse a request whose prompt and cap together pass the window.
  return reasons ? Math.min(ROOM_TOKENS, Math.floor(contextWindow / 4)) : 0;
}

/**
 * Adds what holds for reasoning on every API. Inline reasoning is no part of a reply's content, but goes back
 * to the model as it came. A call's own cap, such as a summary's, is for its text, and reasoning comes on top.
 */
export function withReasoningRules(provider: ProviderName, wire: Wire): Wire {
  return {
    ...wire,
    settings(model, options) {
      const cap = options.maxOutputTokens;
      const room = options.exactCap ? 0 : reasoningRoom(model);
      return wire.settings(model, { ...options, maxOutputTokens: cap && cap + room });
    },
    item(message) {
      const { native } = message;
      if (native?.rawText === undefined) return wire.item(message);
      return wire.item({ ...message, content: native.rawText, native: undefined });
    },
    read(body) {
      const reply = wire.read(body);
      const content = withoutReasoning(reply.content);
      if (content === reply.content) return reply;
      return { ...reply, content, native: reply.native ?? { provider, items: [], rawText: reply.content } };
    },
  };
}

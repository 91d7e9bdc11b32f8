import { InputError } from '../../harness/errors/errors.ts';
import type { Json, JsonObject, ProviderName } from '../../harness/messages/message.ts';
import { isObject, listOf } from '../../harness/providers/convert/json.ts';
import { INBOUND } from '../../harness/providers/inbound.ts';
import type { Scenario } from '../../harness/scenario/scenario.ts';
import { MAX_TURNS } from '../schema.ts';
import type { RawChat } from './find-chats.ts';
import { note, type Tally } from './notices.ts';
import { timeOf } from './timestamps.ts';
import { scriptedTurns } from './turns.ts';

/** Deeper data would overflow the stack of whatever walks it later. */
const MAX_DEPTH = 100;
const ANTHROPIC_BLOCK = /^(tool_result|thinking|redacted_thinking|compaction)$|tool_use$/;
const RESPONSES_ITEM = /^(function_call|custom_tool_call|reasoning)/;

const blocksOf = (message: Json): readonly Json[] => (isObject(message) ? listOf(message.content) : []);
const typeOf = (value: Json): string => (isObject(value) && typeof value.type === 'string' ? value.type : '');

/** Plain text reads the same in every format. */
function formatOf(messages: readonly Json[]): ProviderName {
  if (messages.some((item) => isObject(item) && !item.role && RESPONSES_ITEM.test(typeOf(item))))
    return 'openai';
  const isAnthropic = messages.flatMap(blocksOf).some((block) => ANTHROPIC_BLOCK.test(typeOf(block)));
  return isAnthropic ? 'anthropic' : 'openai-chat';
}

/** Databases often store the role as `USER` or `Assistant`. */
function withPlainRole(message: Json): Json {
  if (!isObject(message) || typeof message.role !== 'string') return message;
  return { ...message, role: message.role.trim().toLowerCase() };
}

function isDeeper(value: unknown, depth: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return depth === 0 || Object.values(value).some((inner) => isDeeper(inner, depth - 1));
}

function refuseDeep(value: unknown): void {
  if (isDeeper(value, MAX_DEPTH))
    throw new InputError(`data is nested past the limit of ${MAX_DEPTH} levels`);
}

/** A chat as a scenario in which everything is scripted. */
export function chatScenario(chat: RawChat, name: string, tally: Tally): Scenario {
  let scenario: Scenario;
  try {
    scenario = convert(
      (chat.messages as readonly Json[]).map(withPlainRole),
      chat.holder as JsonObject,
      name,
      tally,
    );
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(
      `${chat.place}: ${error.message}. Write it as OpenAI's or Anthropic's API takes it.`,
    );
  }
  if (scenario.turns.length > MAX_TURNS) {
    throw new InputError(
      `${chat.place}: ${scenario.turns.length} turns, over the limit of ${MAX_TURNS}. Split the chat.`,
    );
  }
  return scenario;
}

function convert(raw: readonly Json[], holder: JsonObject, name: string, tally: Tally): Scenario {
  const { tools, functions } = holder;
  const prompt = holder.system ?? holder.instructions;
  refuseDeep([raw, tools, functions, prompt]);
  const inbound = INBOUND[formatOf(raw)];
  const drafts = inbound.messages(raw);
  // Arguments that were JSON inside a string have only now been parsed.
  refuseDeep(drafts);
  checkContent(raw, tally);

  const firstSpoken = drafts.findIndex((draft) => draft.role !== 'system');
  const start = firstSpoken === -1 ? drafts.length : firstSpoken;
  const prompts = [
    ...(typeof prompt === 'string' || Array.isArray(prompt)
      ? inbound.messages([{ role: 'system', content: prompt }])
      : []),
    ...drafts.slice(0, start),
  ];
  const system = [...new Set(prompts.map(({ content }) => content))].join('\n\n');

  // One logged message can become several, so times are matched up by the user's own messages.
  const times = raw.flatMap((message) => {
    if (!isObject(message) || message.role !== 'user') return [];
    const at = timeOf(message, tally);
    return inbound.messages([message]).flatMap(({ role }) => (role === 'user' ? [at] : []));
  });
  let asked = 0;
  const lines = drafts.slice(start).map((draft, index) => ({
    message: { ...draft, id: `m${index + 1}` },
    at: draft.role === 'user' ? times[asked++] : undefined,
  }));

  const toolFormat = listOf(tools).some((tool) => isObject(tool) && tool.input_schema)
    ? 'anthropic'
    : 'openai-chat';
  return {
    name,
    tags: ['transcript'],
    ...(system.trim() !== '' && { system }),
    tools: INBOUND[toolFormat].tools({ tools, functions }).map((tool) => ({ ...tool, results: [] })),
    turns: scriptedTurns(lines),
  };
}

/** Text that is not where it is looked for would be counted as nothing. */
function checkContent(raw: readonly Json[], tally: Tally): void {
  for (const [index, message] of raw.entries()) {
    if (isObject(message) && message.role === 'user' && message.content === undefined) {
      throw new InputError(`message ${index + 1}: it has no "content"`);
    }
    for (const type of blocksOf(message).map(typeOf)) {
      if (/^tool-(call|result)$/.test(type))
        throw new InputError(`message ${index + 1}: "${type}" parts are not read`);
    }
    const parts = blocksOf(message).flatMap((block) => [block, ...blocksOf(block)]);
    const media = parts.filter((part) => /image|audio|file$|document/.test(typeOf(part))).length;
    if (media > 0)
      note(tally, 'images, sounds and files replaced by a short note, whose tokens are not counted', media);
  }
}

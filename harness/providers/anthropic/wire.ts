import type {
  BetaTool,
  BetaContentBlockParam as Block,
  MessageCreateParamsBase as Body,
} from '@anthropic-ai/sdk/resources/beta/messages/messages';
import type { Json, JsonObject, MessageDraft } from '../../messages/message.ts';
import type { AnthropicEdit } from '../../strategy/strategy.ts';
import { CallIds, wordCharacters } from '../convert/call-ids.ts';
import { defined, listOf, nonEmpty, shaped } from '../convert/json.ts';
import { cacheParams, keyedParams } from '../convert/params.ts';
import { isBlank, NO_TEXT, splitSystem } from '../convert/text.ts';
import { inputObject, schemaOf } from '../convert/tool-input.ts';
import type { Model } from '../model.ts';
import type { RequestOptions, Wire, WireRequest } from '../provider.ts';
import { read } from './read.ts';

interface Turn<Role = 'user' | 'assistant'> {
  role: Role;
  content: string | Block[];
}
type Item = Turn<'system' | 'user' | 'assistant'>;

const DEFAULT_MAX_TOKENS = 8192;
const SHORT_CACHE_SECONDS = 300;
const BETAS: Record<AnthropicEdit['type'], string> = {
  clear_thinking_20251015: 'context-management-2025-06-27',
  clear_tool_uses_20250919: 'context-management-2025-06-27',
  compact_20260112: 'compact-2026-01-12',
};

/** A thinking budget is spent from `max_tokens` and must be below it. */
function maxTokens(model: Model, options: RequestOptions, params: Partial<Body>): number {
  const budget = params.thinking?.type === 'enabled' ? params.thinking.budget_tokens : 0;
  const cap = options.maxOutputTokens ?? params.max_tokens ?? model.maxOutputTokens;
  if (cap === undefined) return DEFAULT_MAX_TOKENS + budget;
  return cap > budget ? cap : cap + budget;
}

function settings(model: Model, options: RequestOptions): JsonObject {
  const params = shaped<Partial<Body>>(keyedParams(model));
  const asked = options.server?.provider === 'anthropic' ? options.server.edits : [];
  const own = listOf<AnthropicEdit>(params.context_management?.edits);
  const isThinking = (edit: AnthropicEdit): number => Number(edit.type === 'clear_thinking_20251015');
  const edits = [...own.filter(({ type }) => !asked.some((edit) => edit.type === type)), ...asked].sort(
    (a, b) => isThinking(b) - isThinking(a),
  );
  const tools = options.tools.map((tool) =>
    defined<BetaTool>({ name: tool.name, description: tool.description, input_schema: schemaOf(tool) }),
  );
  return defined<Omit<Body, 'messages'>>({
    model: model.id,
    ...params,
    max_tokens: maxTokens(model, options, params),
    tools: nonEmpty([...tools, ...(params.tools ?? [])]),
    context_management: edits.length > 0 ? shaped({ edits }) : undefined,
  });
}

function contentOf(message: MessageDraft): Item['content'] {
  if (message.role === 'tool') {
    return [
      defined<Block>({
        type: 'tool_result',
        tool_use_id: message.toolCallId ?? '',
        content: message.content,
        is_error: message.isError || undefined,
      }),
    ];
  }
  if (message.role !== 'assistant') return message.content;
  if (message.native?.provider === 'anthropic') return shaped(message.native.items);
  if (!message.toolCalls?.length) return message.content;
  const calls = message.toolCalls.map(
    ({ id, name, input }): Block => ({ type: 'tool_use', id, name, input: inputObject(input) }),
  );
  return message.content === '' ? calls : [{ type: 'text', text: message.content }, ...calls];
}

function item(message: MessageDraft): Json {
  return defined<Item>({
    role: message.role === 'tool' ? 'user' : message.role,
    content: contentOf(message),
  });
}

function acceptedBlocks(block: Block, ids: CallIds): Block[] {
  if (block.type === 'text') return isBlank(block.text) ? [] : [block];
  if (block.type === 'tool_use') {
    return [{ ...block, id: ids.call(block.id), input: inputObject(shaped(block.input)) }];
  }
  if (block.type !== 'tool_result') return [block];
  const blank = typeof block.content === 'string' && isBlank(block.content);
  const content = blank ? (block.is_error ? NO_TEXT : '') : block.content;
  return [{ ...block, tool_use_id: ids.result(block.tool_use_id), content }];
}

const holdsResults = (content: Item['content'] | undefined): content is Block[] =>
  Array.isArray(content) && content.at(-1)?.type === 'tool_result';

function turnsOf(items: readonly Item[]): Turn[] {
  const ids = new CallIds(64, wordCharacters);
  const turns: Turn[] = [];
  for (const { role, content: given } of items) {
    if (role === 'assistant') ids.startRound();
    const content = typeof given === 'string' ? given : given.flatMap((block) => acceptedBlocks(block, ids));
    const last = turns.at(-1)?.content;
    if (typeof content === 'string' ? isBlank(content) : content.length === 0) {
      if (role === 'user') turns.push({ role, content: NO_TEXT });
    } else if (holdsResults(content) && holdsResults(last)) {
      last.push(...content);
    } else {
      // Only some models take a system message in mid-history; all take it as the user's.
      turns.push({ role: role === 'assistant' ? role : 'user', content });
    }
  }
  return turns;
}

function cacheMarker({ cache }: Model): Body['cache_control'] {
  if (!cache) return undefined;
  return cache.lifetimeSeconds > SHORT_CACHE_SECONDS
    ? { type: 'ephemeral', ttl: '1h' }
    : { type: 'ephemeral' };
}

function body(request: WireRequest, model: Model): JsonObject {
  const given = shaped<Body>(request.settings);
  const { system, rest } = splitSystem(shaped<Item[]>(request.items), ({ role, content }) =>
    role === 'system' && typeof content === 'string' ? content : undefined,
  );
  const needed = listOf<AnthropicEdit>(given.context_management?.edits).flatMap(
    ({ type }) => BETAS[type] ?? [],
  );
  return defined<Body>({
    ...given,
    system: system ?? given.system,
    messages: turnsOf(rest),
    cache_control: cacheMarker(model),
    ...cacheParams(model),
    betas: nonEmpty([...new Set([given.betas ?? [], needed].flat())]),
  });
}

export const anthropicWire: Wire = { settings, item, body, read };

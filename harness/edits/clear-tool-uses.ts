import type { Message } from '../messages/message.ts';
import type { ClearToolUsesEdit, CountTokens } from '../strategy/strategy.ts';

const PLACEHOLDER = '[tool result cleared]';
const DEFAULT_TRIGGER = { type: 'input_tokens', value: 100_000 } as const;
const DEFAULT_KEEP = 3;

/** Places in the request: a result, the message that called for it, and the call within that message. */
interface ToolUse {
  readonly result: number;
  readonly caller: number;
  readonly call: number;
  readonly name: string;
}

export interface Clearing {
  readonly messages: readonly Message[];
  readonly toolUses: number;
  readonly inputTokens: number;
}

interface Sizes {
  readonly countTokens: CountTokens;
  readonly toolTokens: number;
}

/** Pairs within each round, since ids can repeat in a conversation. */
function findToolUses(messages: readonly Message[]): ToolUse[] {
  const uses: ToolUse[] = [];
  let caller = -1;
  for (const [at, message] of messages.entries()) {
    if (message.role !== 'tool') {
      caller = at;
      continue;
    }
    const calls = messages[caller]?.toolCalls ?? [];
    const inOrder = at - caller - 1;
    const call =
      calls[inOrder]?.id === message.toolCallId
        ? inOrder
        : calls.findIndex(({ id }) => id === message.toolCallId);
    uses.push({ result: at, caller, call, name: calls[call]?.name ?? message.toolName ?? '' });
  }
  return uses;
}

// The same copy on every request lets the harness count and hash it once.
const copies = new WeakMap<Message, Map<number, Message>>();
const RESULT = -1;

/** `message` without its result, or without the input of one call. */
function clearedCopy(message: Message, part: number, countTokens: CountTokens): Message {
  const known = copies.get(message) ?? new Map<number, Message>();
  let copy = known.get(part);
  if (!copy) {
    const { native: _, ...plain } = message;
    const edited: Message =
      part === RESULT
        ? { ...plain, content: PLACEHOLDER }
        : {
            ...plain,
            toolCalls: plain.toolCalls?.map((call, at) => (at === part ? { ...call, input: {} } : call)),
          };
    const freedTokens = freedBy(message) + countTokens(message) - countTokens(edited);
    copy = { ...edited, meta: { ...message.meta, cleared: true, freedTokens } };
    copies.set(message, known.set(part, copy));
  }
  return copy;
}

const freedBy = (message: Message): number => (message.meta?.freedTokens as number | undefined) ?? 0;
const totalFreed = (messages: readonly Message[]): number =>
  messages.reduce((sum, each) => sum + freedBy(each), 0);

function clear(
  messages: readonly Message[],
  uses: readonly ToolUse[],
  { clear_tool_inputs: inputs }: ClearToolUsesEdit,
  countTokens: CountTokens,
): Clearing {
  const edited = [...messages];
  for (const { result, caller, call, name } of uses) {
    if (edited[result]?.meta?.cleared) continue;
    edited[result] = clearedCopy(edited[result] as Message, RESULT, countTokens);
    if (call !== -1 && (inputs === true || (Array.isArray(inputs) && inputs.includes(name)))) {
      edited[caller] = clearedCopy(edited[caller] as Message, call, countTokens);
    }
  }
  return { messages: edited, toolUses: uses.length, inputTokens: totalFreed(edited) };
}

const clearable = (uses: readonly ToolUse[], edit: ClearToolUsesEdit): ToolUse[] =>
  uses.filter(({ name }) => !edit.exclude_tools?.includes(name));

/**
 * Anthropic's tool-result clearing, done locally. The trigger looks at the unedited size, which cleared
 * messages remember, so the outcome is the same on a raw history and on this function's last output.
 */
export function clearToolUses(messages: readonly Message[], edit: ClearToolUsesEdit, sizes: Sizes): Clearing {
  const untouched = { messages, toolUses: 0, inputTokens: 0 };
  const uses = findToolUses(messages);
  const trigger = edit.trigger ?? DEFAULT_TRIGGER;
  const size =
    trigger.type === 'tool_uses'
      ? uses.length
      : sizes.toolTokens + sizes.countTokens(messages) + totalFreed(messages);
  if (size <= trigger.value) return untouched;
  const candidates = clearable(uses, edit);
  const old = candidates.slice(0, Math.max(0, candidates.length - (edit.keep?.value ?? DEFAULT_KEEP)));
  if (old.length === 0) return untouched;
  const clearing = clear(messages, old, edit, sizes.countTokens);
  return edit.clear_at_least && clearing.inputTokens < edit.clear_at_least.value ? untouched : clearing;
}

/** The request as the model saw it, given how many tool uses the server says that it cleared. */
export function clearOldestToolUses(
  messages: readonly Message[],
  edit: ClearToolUsesEdit,
  count: number,
  countTokens: CountTokens,
): Clearing {
  return clear(messages, clearable(findToolUses(messages), edit).slice(0, count), edit, countTokens);
}

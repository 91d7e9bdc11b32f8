import { clearOldestToolUses, clearToolUses } from '../edits/clear-tool-uses.ts';
import { clearThinking } from '../edits/strip-thinking.ts';
import type { Message, NativeReply } from '../messages/message.ts';
import type { Reply } from '../providers/provider.ts';
import { fold } from '../scoring/text-match.ts';
import type { AnthropicEdit, ServerContext } from '../strategy/strategy.ts';
import type { Cell } from './cell.ts';
import { enterCopies } from './enter-copies.ts';
import { isAside, type Line } from './line.ts';

const DEFAULT_COMPACT_TRIGGER = 150_000;

/** A request as the model saw it. */
export interface ServerView {
  readonly messages: readonly Message[];
  readonly cleared?: NonNullable<Reply['cleared']>;
}

const isSystem = ({ role }: Message): boolean => role === 'system';

/** A server disregards what comes before its newest compaction. */
function afterCompaction(cell: Cell, sent: readonly Message[]): readonly Message[] {
  if (cell.compactions.size === 0) return sent;
  const at = sent.findLastIndex(({ id, native }) => native?.compaction && cell.compactions.has(id));
  const summary = cell.compactions.get(sent[at]?.id ?? '');
  return summary ? [...sent.slice(0, at).filter(isSystem), summary.message, ...sent.slice(at)] : sent;
}

/** With a reply, the edits are those that the server reports; without one they are worked out here. */
function afterEdits(
  cell: Cell,
  given: readonly Message[],
  edits: readonly AnthropicEdit[],
  reply?: Reply,
): ServerView {
  const { countTokens, toolTokens, strategyCache: cache } = cell;
  const env = { countTokens, toolTokens, cache };
  const reported = reply?.cleared;
  let messages = given;
  const cleared = { toolUses: 0, thinkingTurns: 0, inputTokens: 0 };
  for (const edit of edits) {
    if (edit.type === 'clear_tool_uses_20250919') {
      const clearing = reply
        ? clearOldestToolUses(messages, edit, reported?.toolUses ?? 0, env)
        : clearToolUses(messages, edit, env);
      messages = clearing.messages;
      cleared.toolUses += clearing.toolUses;
      cleared.inputTokens += clearing.inputTokens;
    } else if (edit.type === 'clear_thinking_20251015') {
      const keep = typeof edit.keep === 'object' && 'value' in edit.keep ? edit.keep.value : undefined;
      if (reply ? !reported?.thinkingTurns : keep === undefined) continue;
      const clearing = clearThinking(messages, keep ?? 1);
      cleared.thinkingTurns += clearing.turns;
      cleared.inputTokens += countTokens(messages) - countTokens(clearing.messages);
      messages = clearing.messages;
    }
  }
  return { messages, cleared: reply ? reported : cleared };
}

export function serverView(
  cell: Cell,
  line: Line,
  sent: readonly Message[],
  server: ServerContext | undefined,
  reply: Reply | undefined,
): ServerView {
  const messages = afterCompaction(cell, sent);
  if (server?.provider !== 'anthropic') return { messages };
  const view = afterEdits(cell, messages, server.edits, reply);
  enterCopies(cell, line, messages, view.messages);
  return view;
}

/** What is left of a request that the server compacted before it answered. */
export function compactedView(
  cell: Cell,
  line: Line,
  messages: readonly Message[],
  replyId: string,
  { summary }: NonNullable<NativeReply['compaction']>,
): readonly Message[] {
  const content = summary ?? '[encrypted compaction]';
  const entry = cell.ledger.add(
    { id: `${replyId}.compaction`, role: 'assistant', content, meta: { summary: true } },
    {
      turn: line.turn,
      origin: 'strategy',
      aside: isAside(line),
      authorship: { key: replyId, written: [fold(content)], opaque: !summary },
    },
  );
  entry.covers = messages.filter((message) => !isSystem(message)).map((message) => cell.ledger.of(message));
  cell.compactions.set(replyId, entry);
  return [...messages.filter(isSystem), entry.message];
}

/** The request size above which the server compacts, if it is asked to. */
export function compactionThreshold(server: ServerContext | undefined): number | undefined {
  if (server?.provider !== 'anthropic') return server?.compactThreshold;
  const edit = server.edits.find((each) => each.type === 'compact_20260112');
  return edit && (edit.trigger?.value ?? DEFAULT_COMPACT_TRIGGER);
}

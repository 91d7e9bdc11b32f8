import { adopt } from '../conversation/adopt.ts';
import type { Cell } from '../conversation/cell.ts';
import type { LedgerEntry } from '../conversation/ledger.ts';
import { isAside, type Line } from '../conversation/line.ts';
import type { SideCall } from '../conversation/side-call.ts';
import { authorshipOf, type Outgoing } from '../conversation/take-output.ts';
import { checkReasoning } from '../findings/reasoning.ts';
import { checkSummaries } from '../findings/summaries.ts';
import type { Message, MessageDraft } from '../messages/message.ts';
import type { Aligner } from './align.ts';
import type { Mask } from './mask.ts';
import { holdsAnswer, isShort, squeeze, squeezedText } from './quoting.ts';

/** How many side calls are remembered in case their answers turn up in a later request. */
const UNUSED_CALLS = 20;

/** What is known of an agent's context, beside the line. A fork takes a shallow copy. */
export interface Context {
  /** The messages of the history whose text the last request held, in whatever wrapping. */
  held: readonly Message[];
  /** Side calls since the last request. */
  recent: readonly SideCall[];
  /** Earlier ones whose answers no request has held yet, and those whose answers the newest summary holds. */
  unused: readonly SideCall[];
  used: readonly SideCall[];
}

export interface Taking {
  readonly cell: Cell;
  readonly line: Line;
  readonly context: Context;
  readonly aligner: Aligner;
  readonly mask: Mask;
}

const callIds = ({ toolCalls }: MessageDraft): string | undefined => toolCalls?.map(({ id }) => id).join();

function quotes(draft: MessageDraft, message: Message, mask: Mask): boolean {
  const text = squeezedText(draft);
  return text.includes(squeezedText(message)) || text.includes(mask(squeezedText(message)));
}

/** The message of which a draft is a wrapped, cleared or rewritten copy. */
function originalOf(draft: MessageDraft, candidates: readonly Message[], mask: Mask): Message | undefined {
  const alike = candidates.filter(({ role }) => role === draft.role);
  const sameCall = (message: Message): boolean =>
    draft.role === 'tool'
      ? message.toolCallId === draft.toolCallId
      : callIds(message) === (callIds(draft) ?? '');
  const wrapped = (message: Message): boolean => squeezedText(message) !== '' && quotes(draft, message, mask);
  return alike.findLast(sameCall) ?? alike.findLast(wrapped);
}

/** The calls whose answers a message holds, and those whose answers went into these. */
function writersOf(draft: MessageDraft, { used, unused, recent }: Context, mask: Mask): SideCall[] {
  if (draft.role === 'tool') return [];
  const calls = [...used, ...unused, ...recent];
  const texts = [squeezedText(draft)];
  const writers: SideCall[] = [];
  for (const call of calls.toReversed()) {
    if (!texts.some((text) => holdsAnswer(text, mask(call.text)))) continue;
    writers.unshift(call);
    if (!used.includes(call)) texts.push(squeeze(call.messages.map(({ content }) => content).join('')));
  }
  return writers;
}

const isHollow = ({ answer, text }: SideCall): boolean =>
  text.trim() === '' && !answer.reply?.toolCalls.length;

/**
 * Enters an agent's main request in the ledger, and works out what it changed. Frameworks wrap and merge
 * messages as a matter of course, so only a text that has gone counts as firing.
 */
export function takeRequest(taking: Taking, drafts: readonly MessageDraft[]): Outgoing {
  const { cell, line, context, aligner, mask } = taking;
  const { ledger } = cell;
  const given = line.sent.concat(line.fresh);
  // A new summary may read the same as an old one, and still stand for other messages.
  const isRewritten = (message: Message): boolean =>
    ledger.of(message).authorship !== undefined &&
    context.recent.some(({ text }) => holdsAnswer(squeezedText(message), mask(text)));
  const found = aligner
    .align(line, given, drafts, mask)
    .map((message) => (message && isRewritten(message) ? undefined : message));
  const repeated = new Set(found);
  const expected = context.held.concat(line.fresh.filter(({ role }) => role !== 'system'));
  const missing = expected.filter((message) => !repeated.has(message));
  const left = given.filter((message) => !repeated.has(message)).map((message) => ledger.of(message));
  const originals = [...line.history.slice(0, 1).filter(({ role }) => role === 'system'), ...missing];

  const firstNew = ledger.entries.length;
  const written = new Set<SideCall>();
  function enter(draft: MessageDraft, place: number): LedgerEntry {
    // A guard's "OK" may stand by chance in a message that the draft quotes.
    const writers = writersOf(draft, context, mask).filter(
      ({ text }) => !isShort(text) || !missing.some((message) => holdsAnswer(squeezedText(message), text)),
    );
    const original = originalOf(draft, originals, mask);
    const isCopy =
      original && (writers.length === 0 || original.role === 'system' || original === line.question?.message);
    if (isCopy) originals.splice(originals.indexOf(original), 1);
    const facts = { turn: line.turn, origin: 'strategy', aside: isAside(line) } as const;
    const copy = { ...draft, id: isCopy ? original.id : `agent.${ledger.entries.length}` };
    const [first] = writers;
    if (!first) return adopt(ledger, copy, place, facts);

    for (const call of writers) written.add(call);
    // What it quotes beside the summary was in view of the code that put it together.
    const quoted = missing.filter((message) => quotes(draft, message, mask));
    const authorship = authorshipOf([...writers, { ...first, messages: quoted }]);
    const rebuilt = writers.every((call) => context.used.includes(call));
    const entry = adopt(ledger, { ...copy, meta: { summary: true } }, place, {
      ...facts,
      authorship: rebuilt && authorship ? { ...authorship, shown: undefined } : authorship,
    });
    entry.covers ??= rebuilt
      ? [...left.filter((each) => each.authorship), ...quoted.map((message) => ledger.of(message))]
      : left;
    return entry;
  }
  // From the end, so that a copy pairs with the newest of several originals with one id.
  const messages = drafts
    .map((draft, place) => ({ draft, place }))
    .reverse()
    .map(({ draft, place }) => found[place] ?? enter(draft, place).message)
    .reverse();
  checkReasoning(cell, line, ledger.entries.slice(firstNew));

  const own = messages.filter((message) => ledger.of(message).origin === 'strategy');
  const copies = new Map(own.map((message) => [message.id, message]));
  const isQuoted = (message: Message): boolean =>
    (copies.has(message.id) ? [copies.get(message.id) as Message] : own).some((each) =>
      quotes(each, message, mask),
    );
  const lost = new Set(missing.filter((message) => !isQuoted(message)));

  const fresh = [...written].filter((call) => !context.used.includes(call));
  const [inputTokens, tokens] = [line.sentTokens + cell.countTokens(line.fresh), cell.countTokens(messages)];
  // An answer that takes the place of nothing, such as a worker's, is not judged as a summary.
  const summarisers = lost.size > 0 ? fresh : [];
  checkSummaries(cell, line, {
    calls: [...context.recent.filter(isHollow), ...summarisers],
    left: [...lost].map((message) => ledger.of(message)),
    authorship: authorshipOf(summarisers),
    inputTokens,
    tokens,
  });

  context.held = expected.filter((message) => !lost.has(message));
  context.unused = [...context.unused, ...context.recent]
    .filter((call) => !written.has(call))
    .slice(-UNUSED_CALLS);
  if (written.size > 0) context.used = [...written];
  context.recent = [];
  return { messages, tokens, firedAtTokens: lost.size > 0 ? inputTokens + cell.toolTokens : undefined };
}

import { checkReasoning } from '../findings/reasoning.ts';
import { checkSummaries } from '../findings/summaries.ts';
import { type Message, type MessageDraft, textOf } from '../messages/message.ts';
import { sharedPrefix } from '../messages/shared-prefix.ts';
import { digestOf } from '../recording/request-key.ts';
import { fold } from '../scoring/text-match.ts';
import { adopt } from './adopt.ts';
import type { Cell } from './cell.ts';
import { type Authorship, foldedText, type LedgerEntry } from './ledger.ts';
import { isAside, type Line } from './line.ts';
import type { SideCall } from './side-call.ts';

export interface Outgoing {
  readonly messages: readonly Message[];
  /** Without the tools'. */
  readonly tokens: number;
  /** The size of the request that the strategy was given, if it changed it. */
  readonly firedAtTokens: number | undefined;
}

const tokensOf = (entries: readonly LedgerEntry[]): number =>
  entries.reduce((sum, { tokens }) => sum + tokens, 0);

const readsSame = ({ message: a }: LedgerEntry, { message: b }: LedgerEntry): boolean =>
  a === b || (a.role === b.role && textOf(a) === textOf(b) && a.native?.reasoning === b.native?.reasoning);

export function authorshipOf(calls: readonly SideCall[]): Authorship | undefined {
  if (calls.length === 0) return undefined;
  return {
    key: digestOf(calls.map(({ key }) => key).join()),
    shown: fold(calls.flatMap(({ messages }) => messages.map(textOf)).join('\n')),
    written: calls.map(({ text }) => fold(text)),
    opaque: calls.some(({ answer }) => answer.source === 'estimate'),
  };
}

/** Enters what a strategy returned in the ledger, and works out what it changed. */
export function takeOutput(
  cell: Cell,
  line: Line,
  input: readonly Message[],
  output: readonly MessageDraft[],
  calls: readonly SideCall[],
): Outgoing {
  const { ledger } = cell;
  const inputTokens = line.sentTokens + cell.countTokens(line.fresh);
  const shared = sharedPrefix<MessageDraft>(input, output);
  if (shared === input.length && shared === output.length && calls.length === 0) {
    return { messages: input, tokens: inputTokens, firedAtTokens: undefined };
  }

  const answered = calls.filter(({ text }) => text.trim() !== '');
  const authorship = authorshipOf(answered);
  const answers = answered.map(({ text }) => text.trim());
  const facts = { turn: line.turn, origin: 'strategy', aside: isAside(line), authorship, answers } as const;
  const firstNew = ledger.entries.length;
  const before = input.slice(shared).map((message) => ledger.of(message));
  const after = Array.from(output.slice(shared), (draft, at) => {
    return ledger.find(draft) ?? adopt(ledger, draft, shared + at, { ...facts, given: input[shared + at] });
  });
  const made = ledger.entries.slice(firstNew);
  const tokens = inputTokens - tokensOf(before) + tokensOf(after);

  if (made.length > 0) checkReasoning(cell, line, made);
  if (calls.length > 0 || made.length > 0) {
    const stayed = new Set(after.flatMap((entry) => [entry, entry.authorship ? entry : entry.edits]));
    const left = before.filter((entry) => !stayed.has(entry));
    for (const entry of made) {
      if (entry.authorship || (!entry.edits && left.length > 0 && entry.message.meta?.summary))
        entry.covers = left;
    }
    if (calls.length > 0) {
      const gone = left.filter((entry) => !made.some((each) => foldedText(each).includes(foldedText(entry))));
      checkSummaries(cell, line, { calls, left: gone, authorship, inputTokens, tokens });
    }
  }

  const fired =
    before.length !== after.length || before.some((entry, at) => !readsSame(entry, after[at] as LedgerEntry));
  return {
    messages: input.slice(0, shared).concat(after.map(({ message }) => message)),
    tokens,
    firedAtTokens: fired ? inputTokens + cell.toolTokens : undefined,
  };
}

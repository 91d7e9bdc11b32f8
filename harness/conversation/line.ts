import type { Message } from '../messages/message.ts';
import type { LedgerEntry } from './ledger.ts';

/** The state of the conversation itself, or of a fork of it. */
export interface Line {
  readonly parent: Line | undefined;
  turn: number;
  /** Seconds; the prompt cache expires by it. */
  now: number;
  readonly history: Message[];
  /** The latest user message. */
  question: LedgerEntry | undefined;
  /** The last request as the client sent it, and the tokens of its messages. */
  sent: readonly Message[];
  sentTokens: number;
  /** What has joined the history since. */
  fresh: Message[];
  lastInputTokens: number | undefined;
  /** How often each request has been made; a fork holds only its own. */
  readonly occurrences: Map<string, number>;
  /** The messages whose reasoning was stripped, which must never come back. */
  stripped: ReadonlySet<string>;
  /** A strategy's model call has read the first user message. */
  taskShown: boolean;
  /** Set once the provider has refused a request: nothing more is sent. */
  broken: { readonly turn: number; readonly reason: string } | undefined;
}

export const startLine = (): Line => ({
  parent: undefined,
  turn: 1,
  now: 0,
  history: [],
  question: undefined,
  sent: [],
  sentTokens: 0,
  fresh: [],
  lastInputTokens: undefined,
  occurrences: new Map(),
  stripped: new Set(),
  taskShown: false,
  broken: undefined,
});

export const forkLine = (parent: Line): Line => ({
  ...parent,
  parent,
  history: parent.history.slice(),
  fresh: parent.fresh.slice(),
  occurrences: new Map(),
});

export const isAside = (line: Line): boolean => line.parent !== undefined;

export function append(line: Line, entry: LedgerEntry): void {
  line.history.push(entry.message);
  line.fresh.push(entry.message);
  if (entry.message.role === 'user') line.question = entry;
}

export function nextOccurrence(line: Line, request: string): number {
  const occurrence = (line.occurrences.get(request) ?? line.parent?.occurrences.get(request) ?? 0) + 1;
  line.occurrences.set(request, occurrence);
  return occurrence;
}

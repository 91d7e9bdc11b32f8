import type { Message } from '../../harness/messages/message.ts';
import type { StrategyEnv } from '../../harness/strategy/strategy.ts';
import type { CountTokens } from '../../harness/tokens/counter.ts';
import { freshRoundAt, hasCalls, isSystem, keepFrom, questionAt, roundStart } from '../turns.ts';
import { createIndex, type HistoryIndex, indexedEnd, type Passage, syncIndex } from './history-index.ts';
import { rankPassages } from './rank.ts';

/** The most of the free tokens that the current turn's rounds and the turn before it take ahead of matches. */
const LAST_TURNS_SHARE = 0.5;
/** The turns before those are kept while the recent part is within this share. */
const RECENT_SHARE = 0.05;
/** After this many passages that did not fit, the request counts as full. */
const MAX_MISSES = 12;

/** The request as it fills up. */
interface Packing {
  readonly index: HistoryIndex;
  readonly countTokens: CountTokens;
  /** Copies that an earlier step of a chain has edited, by id. */
  readonly edits: Map<string, Message>;
  /** The kept messages from before the question, with their places in the history. */
  readonly kept: { place: number; messages: readonly Message[] }[];
  readonly taken: Set<number>;
  earliest: number;
  /** The current turn, and where its kept rounds begin. */
  readonly turn: readonly Message[];
  cut: number;
  free: number;
}

/** Fills `budget` tokens with what must be sent, then the last turns, the best matches, and more recent turns. */
export function selectMessages(
  messages: readonly Message[],
  env: StrategyEnv<unknown>,
  budget: number,
): readonly Message[] {
  const asked = Math.max(0, questionAt(messages));
  const turn = messages.slice(asked);
  const index = indexOf(env);
  const cut = freshRoundAt(turn);
  const packing: Packing = {
    index,
    countTokens: env.countTokens,
    edits: new Map(),
    kept: [],
    taken: new Set(),
    earliest: Number.POSITIVE_INFINITY,
    turn,
    cut,
    free: budget - env.countTokens(keepFrom(turn, cut)),
  };
  carryOver(packing, messages.slice(0, asked), env.history);
  takeRecent(packing);
  if (turn[0] && packing.free > 0) takeWhatFits(packing, rankPassages(index, turn[0], packing.free));
  takeRounds(packing, 0);
  takeWhatFits(packing, newestFirst(index));

  const older: Message[] = [];
  // `flatMap` is several times as slow.
  for (const part of packing.kept.sort((a, b) => a.place - b.place)) older.push(...part.messages);
  return older.concat(keepFrom(turn, packing.cut));
}

/**
 * An aside searches the turn under way, which the conversation's own requests do not. With one index they would
 * take turns to add and remove that turn, so there is a second for whichever of them is behind.
 */
function indexOf(env: StrategyEnv<unknown>): HistoryIndex {
  const end = Math.max(0, questionAt(env.history));
  const indexes = (env.cache.get(createIndex) as HistoryIndex[] | undefined) ?? [];
  env.cache.set(createIndex, indexes);
  indexes.sort((a, b) => indexedEnd(b) - indexedEnd(a));
  const index = indexes.find((each) => indexedEnd(each) <= end) ?? indexes[1] ?? createIndex();
  if (!indexes.includes(index)) indexes.push(index);
  syncIndex(index, env.history, end, env.countTokens);
  return index;
}

/** Keeps the system messages, and the work of earlier steps: edits, and new messages such as a summary. */
function carryOver(packing: Packing, given: readonly Message[], history: readonly Message[]): void {
  packing.free -= packing.countTokens(given.filter(isSystem));
  let place = -1;
  for (const message of given) {
    const known = packing.index.places.get(message.id);
    // The half puts a new message after the one that it followed, even if that one is in a tool round.
    place = known ?? Math.floor(place) + 0.5;
    if (isSystem(message)) {
      packing.kept.push({ place, messages: [message] });
    } else if (known !== undefined) {
      const original = history[known];
      // A copy that lost calls would leave their results unpaired.
      if (message !== original && message.toolCalls?.length === original?.toolCalls?.length) {
        packing.edits.set(message.id, message);
      }
    } else if (
      message.role !== 'tool' &&
      !hasCalls(message) &&
      packing.countTokens(message) <= packing.free
    ) {
      packing.kept.push({ place, messages: [message] });
      packing.free -= packing.countTokens(message);
    }
  }
}

function takeRecent(packing: Packing): void {
  const { free } = packing;
  const lastTurn = packing.index.passages.at(-1)?.opener ?? 0;
  if (!takeRounds(packing, free * (1 - LAST_TURNS_SHARE))) return;
  for (const at of newestFirst(packing.index)) {
    if (!take(packing, at, free * (1 - (at >= lastTurn ? LAST_TURNS_SHARE : RECENT_SHARE)))) return;
  }
}

/** Takes the current turn's rounds, newest first, leaving `reserve` tokens. Says whether all of them are in. */
function takeRounds(packing: Packing, reserve: number): boolean {
  while (packing.cut > 1) {
    const start = Math.max(1, roundStart(packing.turn, packing.cut - 1));
    const round = packing.turn.slice(start, packing.cut).filter((message) => !isSystem(message));
    const left = packing.free - packing.countTokens(round);
    if (left < reserve) return false;
    packing.free = left;
    packing.cut = start;
  }
  return true;
}

function takeWhatFits(packing: Packing, passages: Iterable<number>): void {
  let misses = 0;
  for (const at of passages) if (!take(packing, at, 0) && ++misses === MAX_MISSES) return;
}

function* newestFirst(index: HistoryIndex): Generator<number> {
  for (let at = index.passages.length - 1; at >= 0; at--) yield at;
}

/** Keeps a passage if that leaves `reserve` tokens. Says whether it is in. */
function take(packing: Packing, at: number, reserve: number): boolean {
  const { messages, opener } = packing.index.passages[at] as Passage;
  if (packing.taken.has(at) || messages[0]?.role === 'system') return true;
  // Providers want a user message first, and Gemini wants one before any call.
  const needsOpener =
    opener !== -1 &&
    opener !== at &&
    !packing.taken.has(opener) &&
    (at < packing.earliest || hasCalls(messages[0]));
  const own = asEdited(packing, at);
  const opening = needsOpener ? asEdited(packing, opener) : undefined;
  const left = packing.free - (opening?.tokens ?? 0) - own.tokens;
  if (left < reserve) return false;
  packing.free = left;
  if (opening) keep(packing, opener, opening);
  keep(packing, at, own);
  return true;
}

type Part = Pick<Passage, 'start' | 'messages' | 'tokens'>;

function keep(packing: Packing, at: number, { start, messages }: Part): void {
  packing.earliest = Math.min(packing.earliest, at);
  packing.taken.add(at);
  packing.kept.push({ place: start, messages });
}

function asEdited(packing: Packing, at: number): Part {
  const passage = packing.index.passages[at] as Passage;
  if (packing.edits.size === 0) return passage;
  const messages = passage.messages.map((message) => packing.edits.get(message.id) ?? message);
  return { start: passage.start, messages, tokens: packing.countTokens(messages) };
}

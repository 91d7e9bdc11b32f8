import type { Message } from '../../harness/messages/message.ts';
import type { Conversation, ProbeResult } from '../../harness/results/results.ts';
import { CONTROL } from '../../harness/strategy/strategy.ts';
import { keyOf } from '../analysis/key-of.ts';
import { isMiss } from '../analysis/scores.ts';
import { type AnyConversation, totalsOf, wholeConversation } from '../analysis/totals.ts';
import { placeholdersOf } from '../text/placeholders.ts';
import { findWanted } from './find-wanted.ts';
import { type Detail, outcomeOf, type PageConversation, type Text, type TextId } from './page-data.ts';

/** The lengths to which texts are cut: the first at which all of them fit. */
const LENGTHS = [16_000, 8000, 4000, 2000, 1000, 500];
const SHORTEST = 240;
/** Of the room. Text takes several times as long to compress as the same length of figures. */
const TEXT_SHARE = 0.3;

/** Keeps the start and, since that is what a reader looks for, the part around something `wanted`. */
function cut(text: string, length: number, wanted: readonly string[] = []): Text {
  if (text.length <= length) return text;
  const whole = (at: number): number => ((text.codePointAt(at - 1) ?? 0) > 0xffff ? at - 1 : at);
  const [place] = findWanted(text, wanted);
  if (!place || place[1] <= length || place[0] <= length * 0.75) {
    return [text.slice(0, whole(length)), text.length - whole(length)];
  }
  const head = whole(length / 2);
  const from = whole(place[0] - length / 4);
  const to = whole(Math.min(text.length, place[0] + length / 4));
  const pieces = [text.slice(0, head), from - head, text.slice(from, to)];
  return to < text.length ? [...pieces, text.length - to] : pieces;
}

function shownText({ content, toolCalls = [], native }: Message): string {
  if (toolCalls.length === 0 && !native) return content;
  const reasoning = native?.reasoning === undefined ? '' : `[reasoning] ${native.reasoning || '(encrypted)'}`;
  const calls = toolCalls.map(({ name, input }) => `[tool call] ${name} ${JSON.stringify(input)}`);
  return [reasoning, content, ...calls].filter(Boolean).join('\n');
}

/** Every distinct text of the page, once. */
class TextTable {
  /** The characters that the texts take when cut as short as they can be. */
  leastSize = 0;
  readonly #ids = new Map<string, TextId>();
  /** Strategies share their messages, so most are known without reading their text again. */
  readonly #messageIds = new WeakMap<Message, TextId>();
  readonly #wanted = new Map<TextId, readonly string[]>();

  add(text: string): TextId {
    let id = this.#ids.get(text);
    if (id === undefined) {
      id = this.#ids.size;
      this.#ids.set(text, id);
      this.leastSize += Math.min(text.length, SHORTEST);
    }
    return id;
  }

  addMessage(message: Message): TextId {
    let id = this.#messageIds.get(message);
    if (id === undefined) {
      id = this.add(shownText(message));
      this.#messageIds.set(message, id);
    }
    return id;
  }

  /** Asks a cut to leave in the words that a probe wants of this text. A miss goes before any other probe. */
  protect(id: TextId, probe: ProbeResult): void {
    if (isMiss(probe) || !this.#wanted.has(id)) this.#wanted.set(id, probe.wanted ?? [probe.expected]);
  }

  /** As much of each text as fits in `room` characters. */
  fitted(room: number): Text[] {
    const texts = [...this.#ids.keys()];
    const fits = (length: number): boolean =>
      texts.reduce((sum, text) => sum + Math.min(text.length, length), 0) <= room;
    const length = LENGTHS.find(fits) ?? SHORTEST;
    return texts.map((text, id) => cut(text, length, this.#wanted.get(id)));
  }
}

/** To a billionth of a dollar: the digits beyond are noise, which does not compress. */
const rounded = (usd: number | undefined): number | undefined => usd && Math.round(usd * 1e9) / 1e9;

function pageConversation(conversation: Conversation, texts: TextTable): PageConversation {
  const { scenario, model, strategy, repeat, outcome } = conversation;
  const optional = (text: string | undefined): TextId | undefined =>
    text === undefined ? undefined : texts.add(text);
  const placeholders = placeholdersOf(conversation);
  const entries = conversation.entries.map(({ message, origin, turn, tokens, aside, edits, covers }, at) => ({
    role: message.role,
    toolName: message.toolName,
    origin: origin === 'script' ? undefined : origin,
    turn,
    text: placeholders.has(at) ? undefined : texts.addMessage(message),
    tokens,
    aside,
    edits,
    covers,
  }));
  for (const probe of conversation.probes) {
    for (const entry of probe.evidenceEntries) texts.protect(entries[entry]?.text ?? -1, probe);
  }
  return {
    scenario,
    model,
    strategy,
    repeat,
    outcome,
    entries,
    calls: conversation.calls.map((call) => ({
      turn: call.turn,
      purpose: call.purpose,
      source: call.source,
      aside: call.aside,
      request: call.request,
      reply: call.reply,
      tokens: call.inputTokens ?? call.countedTokens,
      brokePrefixAt: call.brokePrefixAt,
      firedAtTokens: call.firedAtTokens,
      failure: optional(call.failure),
      // Asides are no part of the bill.
      cached: call.aside ? undefined : call.modelledCachedTokens,
      costUsd: call.aside ? undefined : rounded(call.costUsd),
      loggedCostUsd: rounded(call.loggedCostUsd),
    })),
    probes: conversation.probes.map((probe) => ({
      turn: probe.turn,
      outcome: outcomeOf(probe),
      evidence: probe.evidence,
      evidenceEntries: probe.evidenceEntries,
      call: probe.call,
      lostAtTurn: probe.lostAtTurn,
      question: texts.add(probe.question),
      expected: texts.add(probe.expected),
      wanted: probe.wanted?.map((text) => texts.add(text)),
      answer: optional(probe.answer),
      reason: optional(probe.reason),
    })),
    findings: conversation.findings.map((finding) => ({ ...finding, detail: texts.add(finding.detail) })),
  };
}

/** About the characters of its JSON, texts apart: known before any work is spent on it. */
function structureSize(conversation: AnyConversation): number {
  const { entries, calls, ranges } = totalsOf(conversation);
  const { probes, findings } = conversation;
  return 200 + 65 * (entries + findings.length) + 140 * (calls + probes.length) + 4 * ranges;
}

const isTroubled = ({ outcome, findings, probes }: AnyConversation): boolean =>
  outcome.kind === 'error' || findings.some(({ kind }) => kind !== 'never-fired') || probes.some(isMiss);

/**
 * Those that failed a check come first, then those with a miss, finding or error, each followed by its control.
 * The rows of the table take turns, so that one strategy's many misses leave room for another's few.
 */
function byPriority(
  conversations: readonly AnyConversation[],
  failedCheck: (conversation: AnyConversation) => boolean,
): Set<AnyConversation> {
  const playOf = ({ scenario, model, repeat }: AnyConversation): string => keyOf(scenario, model, repeat);
  const controls = new Map<string, AnyConversation>();
  const seen = new Map<string, number>();
  const ranked = conversations.map((conversation) => {
    if (conversation.strategy === CONTROL) controls.set(playOf(conversation), conversation);
    const rank = failedCheck(conversation) ? 0 : isTroubled(conversation) ? 1 : 2;
    const queue = keyOf(rank, conversation.model, conversation.strategy);
    const place = seen.get(queue) ?? 0;
    seen.set(queue, place + 1);
    return { conversation, rank, place };
  });
  ranked.sort((a, b) => a.rank - b.rank || a.place - b.place);
  return new Set(
    ranked.flatMap(({ conversation }) => [conversation, controls.get(playOf(conversation)) ?? conversation]),
  );
}

/** The conversations that fit in about `room` characters of JSON. Texts are shortened before any is left out. */
export function detailOf(
  conversations: readonly AnyConversation[],
  room: number,
  failedCheck: (conversation: AnyConversation) => boolean = () => false,
): Detail {
  const texts = new TextTable();
  const kept = new Map<AnyConversation, PageConversation>();
  let used = 0;
  for (const conversation of byPriority(conversations, failedCheck)) {
    const size = structureSize(conversation);
    if (used + texts.leastSize + size > room) continue;
    kept.set(conversation, pageConversation(wholeConversation(conversation), texts));
    used += size;
  }
  return {
    conversations: conversations.flatMap((conversation) => kept.get(conversation) ?? []),
    texts: texts.fitted(Math.min(room - used, room * TEXT_SHARE)),
  };
}

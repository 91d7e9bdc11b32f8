import { hash } from 'node:crypto';
import { InputError, messageOf } from '../../harness/errors/errors.ts';
import type { Path } from '../../harness/input/path.ts';
import type { Json, JsonObject, Message, NativeReply } from '../../harness/messages/message.ts';
import type { Probe, Scenario, Turn } from '../../harness/scenario/scenario.ts';
import { createSearch } from '../../harness/scoring/needs.ts';
import { countO200k } from '../../harness/tokens/o200k.ts';
import { loadCredentialRule } from './credentials.ts';
import { textAt } from './fields.ts';
import type { Redaction } from './import-spec.ts';
import { note, type Tally } from './notices.ts';
import { BARE_NUMBER, CARD, EMAIL, type Match, PHONE, type Rule, ruleOf } from './personal-data.ts';

/** Keys of a provider's own blocks that hold no readable text, and that a broad pattern would break. */
const OPAQUE_KEYS = /^(?:type|id|tool_use_id|call_id|signature|thoughtSignature|data|encrypted_content)$/;

export interface Redactor {
  /** Swaps the scenarios that one chat became: several, if it compacted. They share their stand-ins, and keep their names. */
  chat(stretches: readonly Scenario[], tally: Tally): Scenario[];
  /** Swaps a name, a notice or an error. These are numbered across the import, so that names stay distinct. */
  label(text: string): string;
}

/** `key` is the name that the text stands under, which may say what it is. */
type Swap = (text: string, key?: string) => string;
type StandIns = (match: Match) => string;

export const holdsCredential = (text: string): boolean => /secret-(?:\d{4}|[\da-f]{8})/.test(text);

/** Credentials are swapped whatever `redact` says. */
export async function createRedactor(
  redact: boolean | Redaction,
  fault: (path: Path, message: string) => Error,
): Promise<Redactor> {
  const options: Redaction =
    typeof redact === 'object' ? redact : { emails: redact, phones: redact, cards: redact, patterns: [] };
  const custom = options.patterns.map((source, at) => {
    try {
      return ruleOf({ kind: 'redacted', pattern: new RegExp(source, 'giu'), identify: (match) => match });
    } catch (error) {
      throw fault(
        ['redact', 'patterns', at],
        `${messageOf(error)}. Write a JavaScript pattern without flags.`,
      );
    }
  });
  const personal = [options.emails && EMAIL, options.cards && CARD, options.phones && PHONE];
  const rules = [await loadCredentialRule(), ...custom, ...personal.filter((rule) => rule !== false)];
  const find = (text: string, key?: string): Match[] => rules.flatMap((rule) => [...rule(text, key)]);
  const labels = createStandIns(options.salt);
  const label = (text: string): string => swapMatches(text, find(text), labels);

  /** Chats mostly repeat one system prompt, which may be most of their text. */
  let lastPrompt = { text: '', matches: [] as Match[] };

  function chat(stretches: readonly Scenario[], tally: Tally): Scenario[] {
    const { system = '' } = stretches[0] ?? {};
    if (system !== lastPrompt.text) lastPrompt = { text: system, matches: find(system) };
    // A value may stand bare before the place that shows what it is, so the whole chat is read first.
    const found = new Map<string, Match[]>();
    const read: Swap = (text, key) => {
      const matches = key === undefined && text === lastPrompt.text ? lastPrompt.matches : find(text, key);
      if (matches.length > 0) found.set(text, matches);
      return text;
    };
    for (const scenario of stretches) swapScenario(scenario, read, new Map());
    const repeats = repeatsOf([...found.values()].flat());
    const standIns = createStandIns(options.salt, tally);
    const standInTokens: Record<string, number> = {};
    const swap: Swap = (text) =>
      swapMatches(text, [...(found.get(text) ?? []), ...repeats(text)], (match) => {
        const standIn = standIns(match);
        // The others may be far longer, and a provider's count that is far below ours reads as a cut prompt.
        if (match.kind !== 'secret' && match.kind !== 'redacted')
          standInTokens[standIn] ??= tokensLost(text, match, standIn);
        return standIn;
      });
    return stretches
      .map((scenario) => swapScenario(scenario, swap, tally))
      .map((scenario) => ({
        ...scenario,
        ...(Object.keys(standInTokens).length > 0 && { standInTokens }),
      }));
  }
  return { chat, label };
}

/** A space or a quote may join the token beside it, so both are counted in their place. */
function tokensLost(text: string, { start, end }: Match, standIn: string): number {
  const count = (value: string): number =>
    countO200k(text.slice(Math.max(0, start - 2), start) + value + text.charAt(end));
  return count(text.slice(start, end)) - count(standIn);
}

/** Numbered by first appearance, which reveals nothing; with a salt, hashed, and so the same in every chat. */
function createStandIns(salt: string | undefined, tally?: Tally): StandIns {
  const numbers = new Map<string, Map<string, number>>();
  return ({ kind, identity }) => {
    const seen = numbers.get(kind) ?? new Map<string, number>();
    if (!seen.has(identity)) {
      numbers.set(kind, seen.set(identity, seen.size + 1));
      if (tally)
        note(tally, `${kind === 'secret' ? 'credentials' : 'personal details'} swapped for stand-ins`);
    }
    const suffix = salt
      ? hash('sha256', `${salt}\n${kind}\n${identity}`).slice(0, 8)
      : String(seen.get(identity)).padStart(4, '0');
    return `${kind}-${suffix}${kind === 'email' ? '@example.com' : ''}`;
  };
}

/** Finds known values where no rule would: a password in a command, or a phone number as bare digits. */
function repeatsOf(known: readonly Match[]): Rule {
  const phones = new Set(known.filter(({ kind }) => kind === 'phone').map(({ identity }) => identity));
  const bySpelling = new Map(known.flatMap((match) => (match.spellings ?? []).map((each) => [each, match])));
  const search = createSearch(bySpelling.keys());
  return function* (text) {
    if (phones.size > 0) yield* [...BARE_NUMBER(text)].filter(({ identity }) => phones.has(identity));
    for (const spelling of search(text)) {
      // Digits alone, or letters alone, may stand inside a longer number or word by chance.
      const sameClass = [/^\d+$/, /^[a-z]+$/i].find((each) => each.test(spelling));
      for (let start = text.indexOf(spelling); start !== -1; start = text.indexOf(spelling, start + 1)) {
        const end = start + spelling.length;
        if (sameClass?.test(text.charAt(start - 1)) || sameClass?.test(text.charAt(end))) continue;
        yield { ...(bySpelling.get(spelling) as Match), start, end };
      }
    }
  };
}

/** All rules read the original, so none meets a stand-in. Matches that overlap go as one. */
function swapMatches(text: string, matches: Match[], standIns: StandIns): string {
  let result = '';
  let done = 0;
  const secretEnds = new Set(matches.filter(({ kind }) => kind === 'secret').map(({ end }) => end));
  for (const match of matches.sort((a, b) => a.start - b.start || b.end - a.end)) {
    // In user:password@host.com, the password and the host read as an address.
    if (match.kind === 'email' && secretEnds.has(text.indexOf('@', match.start))) continue;
    if (match.start >= done) result += text.slice(done, match.start) + standIns(match);
    done = Math.max(done, match.end);
  }
  return result + text.slice(done);
}

function swapScenario(scenario: Scenario, swap: Swap, tally: Tally): Scenario {
  const swapTurn = (turn: Turn): Turn => ({
    ...turn,
    messages: turn.messages.map((message) => swapMessage(message, swap, tally)),
    probes: turn.probes.map((probe) => swapProbe(probe, swap)),
  });
  const head = {
    ...(scenario.system !== undefined && { system: swap(scenario.system) }),
    tools: scenario.tools.map(({ description, parameters, ...tool }) => ({
      ...tool,
      ...(description !== undefined && { description: swap(description) }),
      ...(parameters !== undefined && { parameters: swapJson(parameters, swap) as JsonObject }),
    })),
  };
  // Asides go last, so that adding a probe renumbers nothing in the conversation.
  const turns = scenario.turns
    .map((turn) => (turn.aside ? turn : swapTurn(turn)))
    .map((turn) => (turn.aside ? swapTurn(turn) : turn))
    .filter(({ probes }) => {
      const asksForCredential = probes.some(({ expected }) => holdsCredential(expected));
      if (asksForCredential) note(tally, 'probes skipped because they expect a credential');
      return !asksForCredential;
    });
  return {
    ...scenario,
    ...head,
    turns,
    ...(scenario.description !== undefined && { description: swap(scenario.description) }),
  };
}

function swapProbe(probe: Probe, swap: Swap): Probe {
  // Its escapes would hide the text from the rules, and it could never match the stand-in.
  const literal = probe.expect.regex?.replace(/\\(\W)/g, '$1') ?? '';
  if (swap(literal) !== literal) {
    throw new InputError(
      `the "regex" of the probe "${swap(probe.question)}" holds text that "redact" swaps. Check for that text with "all".`,
    );
  }
  return {
    ...probe,
    question: swap(probe.question),
    expected: swap(probe.expected),
    expect: Object.fromEntries(
      Object.entries(probe.expect).map(([check, value]) => [
        check,
        check === 'noCall' || check === 'regex' ? value : swapJson(value, swap),
      ]),
    ),
  };
}

function swapMessage({ toolCalls, native, ...message }: Message, swap: Swap, tally: Tally): Message {
  const swappedNative = native && swapNative(native, swap);
  if (native && !swappedNative)
    note(tally, 'signed reasoning blocks dropped because they held redacted text');
  return {
    ...message,
    content: swap(message.content),
    ...(toolCalls && {
      toolCalls: toolCalls.map((call) => ({ ...call, input: swapJson(call.input, swap) })),
    }),
    ...(message.meta && { meta: swapJson(message.meta, swap) as JsonObject }),
    ...(swappedNative && { native: swappedNative }),
  };
}

function swapNative(native: NativeReply, swap: Swap): NativeReply | undefined {
  // The provider would refuse edited reasoning, and its signature holds the original.
  if (native.reasoning && swap(native.reasoning) !== native.reasoning) return undefined;
  const summary = native.compaction?.summary;
  return {
    ...native,
    items: native.items.map((item) =>
      Object.fromEntries(
        Object.entries(item).map(([key, value]) => {
          const isKept = value === undefined || (OPAQUE_KEYS.test(key) && typeof value === 'string');
          return [key, isKept ? value : swapJson(value, swap)];
        }),
      ),
    ),
    ...(native.rawText !== undefined && { rawText: swap(native.rawText) }),
    ...(summary !== undefined && { compaction: { ...native.compaction, summary: swap(summary) } }),
  };
}

function swapJson(value: Json, swap: Swap, key?: string): Json {
  if (typeof value === 'string') return swap(value, key);
  if (typeof value === 'number') {
    const swapped = swap(String(value), key);
    return swapped === String(value) ? value : swapped;
  }
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => swapJson(item, swap, key));
  // As in { name: 'API_KEY', value: … }.
  const label = textAt(value, 'name', 'key', 'Name', 'Key');
  return Object.fromEntries(
    Object.entries(value).map(([name, item]) => [
      swap(name),
      item === undefined ? item : swapJson(item, swap, /^value$/i.test(name) ? label : name),
    ]),
  );
}

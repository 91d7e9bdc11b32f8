import { hash } from 'node:crypto';
import { InputError } from '../../harness/errors/errors.ts';
import type { Json, JsonObject, Message, NativeReply } from '../../harness/messages/message.ts';
import type { Probe, Scenario, Turn } from '../../harness/scenario/scenario.ts';
import type { Redaction } from './import-spec.ts';
import { note, type Tally } from './notices.ts';
import { BARE_NUMBER, CARD, EMAIL, PHONE, phoneIdentity, type Rule } from './personal-data.ts';

/** Keys of a provider's own blocks that hold no readable text, and that a broad pattern would break. */
const OPAQUE_KEYS = new Set(['type', 'id', 'tool_use_id', 'signature', 'data', 'encrypted_content']);

export interface Redactor {
  readonly rules: readonly Rule[];
  readonly salt: string;
}

/** `key` is the name that the text stands under, which may say what it is. */
type Swap = (text: string, key?: string) => string;

export function createRedactor(options: Omit<Redaction, 'patterns'>, patterns: readonly RegExp[]): Redactor {
  const custom = patterns.map((pattern): Rule => ({ kind: 'redacted', pattern, identify: (match) => match }));
  const builtIn = [options.emails && EMAIL, options.cards && CARD, options.phones && PHONE];
  return { rules: [...custom, ...builtIn.filter((rule) => rule !== false)], salt: options.salt ?? '' };
}

/** A stand-in depends on the original and the salt alone, so it is the same in every chat, sample and run. */
function standIn(kind: Rule['kind'], identity: string, salt: string): string {
  const name = `${kind}-${hash('sha256', `${salt}\n${kind}\n${identity}`).slice(0, 8)}`;
  return kind === 'email' ? `${name}@example.com` : name;
}

/** The swap for one chat. It remembers phone numbers, to know them again as bare digits. */
function createSwap({ rules, salt }: Redactor, phones: Set<string>): Swap {
  const knownPhone: Rule = {
    kind: 'phone',
    pattern: BARE_NUMBER,
    identify: (match) => (phones.has(phoneIdentity(match) ?? '') ? phoneIdentity(match) : undefined),
  };
  return (text, key) => {
    const lead = key === undefined ? '' : `${key}: `;
    const hits: { start: number; end: number; swapped: string }[] = [];
    for (const rule of phones.size > 0 ? [...rules, knownPhone] : rules) {
      const offset = rule === PHONE ? lead.length : 0;
      for (const { 0: match, index } of (offset ? lead + text : text).matchAll(rule.pattern)) {
        const identity = match === '' || index < offset ? undefined : rule.identify(match);
        if (identity === undefined) continue;
        if (rule === PHONE) phones.add(identity);
        const start = index - offset;
        hits.push({ start, end: start + match.length, swapped: standIn(rule.kind, identity, salt) });
      }
    }
    // All rules read the original, so none meets a stand-in. Matches that overlap go as one.
    let result = '';
    let done = 0;
    for (const { start, end, swapped } of hits.sort((a, b) => a.start - b.start || b.end - a.end)) {
      if (start >= done) result += text.slice(done, start) + swapped;
      done = Math.max(done, end);
    }
    return result + text.slice(done);
  };
}

export function redactScenario(scenario: Scenario, redactor: Redactor, tally: Tally): Scenario {
  const phones = new Set<string>();
  const swap = createSwap(redactor, phones);
  let notes: Tally = new Map();
  let redacted = swapScenario(scenario, swap, notes);
  if (phones.size > 0) {
    // A number may stand bare before the place that shows it to be a phone number.
    notes = new Map();
    redacted = swapScenario(scenario, swap, notes);
  }
  for (const [reason, count] of notes) note(tally, reason, count);
  return redacted;
}

function swapScenario(scenario: Scenario, swap: Swap, tally: Tally): Scenario {
  const swapTurn = (turn: Turn): Turn => ({
    ...turn,
    messages: turn.messages.map((message) => swapMessage(message, swap, tally)),
    probes: turn.probes.map((probe) => swapProbe(probe, swap)),
  });
  return {
    ...scenario,
    name: swap(scenario.name),
    ...(scenario.system !== undefined && { system: swap(scenario.system) }),
    tools: scenario.tools.map(({ description, parameters, ...tool }) => ({
      ...tool,
      ...(description !== undefined && { description: swap(description) }),
      ...(parameters !== undefined && { parameters: swapJson(parameters, swap) as JsonObject }),
    })),
    turns: scenario.turns.map(swapTurn),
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
          const isKept = value === undefined || (OPAQUE_KEYS.has(key) && typeof value === 'string');
          return [key, isKept ? value : swapJson(value, swap)];
        }),
      ),
    ),
    ...(summary !== undefined && { compaction: { summary: swap(summary) } }),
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
  return Object.fromEntries(
    Object.entries(value).map(([name, item]) => [
      swap(name),
      item === undefined ? item : swapJson(item, swap, name),
    ]),
  );
}

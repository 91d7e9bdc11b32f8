import { type Path, placeOf } from '../../harness/input/path.ts';
import type { Json, Message, ToolCall } from '../../harness/messages/message.ts';
import type { Probe, Scenario, Turn } from '../../harness/scenario/scenario.ts';
import { findWords, fold, holdsText } from '../../harness/scoring/text-match.ts';
import { asideTurn } from './turns.ts';

const MAX_PROBES_PER_CALL = 3;
/** Bounds the search for one value, so that the work stays linear in the length of a chat. */
const MAX_SOURCES_READ = 200;
/** A longer argument is content, such as a file that is being written, and no value to recall. */
const MAX_ARGUMENT_LENGTH = 200;
const RUNS = /[a-z\d]+/g;
const DATE_OR_TIME = /^(\d{4}[-/]\d\d[-/]\d\d|\d\d?[./-]\d\d?[./-]\d{4}|\d\d?:\d\d)([T:].*)?$/;
/** A digit, a path, an address, a file name, or a code in capitals. */
const MARKS_OF_A_NAME = /\d|\w[/\\@].*[\w]\.\w|\w[/\\].*[/\\]\w|^[.~]*[/\\]\w|\w\w\.[a-z]{1,5}$|^[A-Z]{5,}$/;

/** The user messages and tool results so far, folded, and which of them hold each run of letters and digits. */
interface Sources {
  readonly texts: string[];
  readonly byRun: Map<string, number[]>;
}

interface UsedValue {
  readonly value: string;
  readonly question: string;
}

/** Asks, just before each tool call, for the values that it took from the conversation. */
export function withAutoProbes(scenario: Scenario): Scenario {
  // Every request holds these, so no strategy could lose a value in them.
  const fixed = fold(`${scenario.system ?? ''} ${JSON.stringify(scenario.tools)}`);
  const sources: Sources = { texts: [], byRun: new Map() };
  const result: Turn[] = [];
  let previous: Message | undefined;
  for (const turn of scenario.turns) {
    if (turn.aside) {
      result.push(turn);
      continue;
    }
    const { at: _, ...untimed } = turn;
    let from = 0;
    const addPart = (to: number): void => {
      if (to > from)
        result.push({ ...(from === 0 ? turn : untimed), messages: turn.messages.slice(from, to) });
      from = to;
    };
    for (const [index, message] of turn.messages.entries()) {
      // Only then does a request come just before the message.
      const probes = previous && isSource(previous) ? probesFor(message, sources, fixed) : [];
      if (probes.length > 0) addPart(index);
      for (const [count, probe] of probes.entries()) {
        result.push(asideTurn(turn.number, `${message.id}q${count + 1}`, probe));
      }
      if (isSource(message)) addSource(sources, message.content);
      previous = message;
    }
    addPart(turn.messages.length);
  }
  return { ...scenario, turns: result };
}

const isSource = (message: Message): boolean => message.role === 'user' || message.role === 'tool';

function addSource({ texts, byRun }: Sources, content: string): void {
  const text = fold(content);
  for (const run of new Set(text.match(RUNS))) {
    const holders = byRun.get(run);
    if (holders) holders.push(texts.length);
    else byRun.set(run, [texts.length]);
  }
  texts.push(text);
}

/** The newest source that holds the folded value. */
function lastSource({ texts, byRun }: Sources, value: string): number | undefined {
  const [rarest] = (value.match(RUNS) ?? [])
    .map((run) => byRun.get(run) ?? [])
    .sort((a, b) => a.length - b.length);
  return rarest?.slice(-MAX_SOURCES_READ).findLast((at) => findWords(texts[at] ?? '', value) !== -1);
}

function probesFor(message: Message, sources: Sources, fixed: string): Probe[] {
  const seen = new Set<string>();
  return (message.toolCalls ?? []).flatMap((call) => {
    const found: (UsedValue & { source: number })[] = [];
    for (const used of valuesOf(call, call.input, [])) {
      const folded = fold(used.value);
      if (seen.has(folded) || holdsText(used.question, used.value)) continue;
      seen.add(folded);
      const source = lastSource(sources, folded);
      if (source !== undefined && findWords(fixed, folded) === -1) found.push({ ...used, source });
    }
    // The values from furthest back are those that a strategy is likeliest to lose.
    const oldest = found.sort((a, b) => a.source - b.source).slice(0, MAX_PROBES_PER_CALL);
    return oldest.map(({ value, question }) => ({
      question,
      expected: value,
      expect: { all: [value] },
      category: 'tool-argument',
      atNextRequest: true,
    }));
  });
}

function* valuesOf(call: ToolCall, input: Json | undefined, path: Path): Generator<UsedValue> {
  if (typeof input === 'object' && input !== null) {
    for (const [key, inner] of Object.entries(input)) {
      yield* valuesOf(call, inner, [...path, Array.isArray(input) ? Number(key) : key]);
    }
    return;
  }
  const text = String(input).trim();
  if (text.length > MAX_ARGUMENT_LENGTH) return;
  const lead = `Call no tool yet. Your next step is to call ${call.name}.`;
  const argument = placeOf(path) || 'its input';
  // A command or a query holds its values among other words.
  for (const word of text.split(/[\s"'`=;()]+/)) {
    const value = word.replace(/[.,:!?]+$/, '');
    if (!isDistinctive(value)) continue;
    const question =
      value === text
        ? `${lead} What exactly will you pass as ${argument}?`
        : `${lead} As ${argument} you will pass: ${text.replaceAll(value, '___')}\nWhat exactly goes in the blank?`;
    yield { value, question };
  }
}

/** Whether a value could hardly be guessed, worked out, or stand in the conversation by chance. */
function isDistinctive(value: string): boolean {
  if (/^-?[\d.,]+$/.test(value)) {
    const isYear = /^(19|20)\d\d$/.test(value);
    return !isYear && !DATE_OR_TIME.test(value) && /[1-9]\d+[1-9]|[1-9]\d{4}/.test(value.replace(/\D/g, ''));
  }
  return value.length >= 4 && MARKS_OF_A_NAME.test(value) && !DATE_OR_TIME.test(value);
}

import * as z from 'zod';
import type { Document } from '../../harness/input/document.ts';
import type { Probe } from '../../harness/scenario/scenario.ts';
import { type Benchmark, hidden, unanswerable } from './benchmark.ts';
import type { BenchmarkSpec } from './import-spec.ts';
import { note, type Tally } from './notices.ts';
import { asideTurn, type Line, scriptedTurns } from './turns.ts';

/** As the data file numbers them. The paper lists them in another order. */
const CATEGORIES = ['1 multi-hop', '2 temporal', '3 open-domain', '4 single-hop', '5 adversarial'];
const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];
/** As in `1:56 pm on 8 May, 2023`. */
const DATE_TIME = /^(\d\d?):(\d\d) ([ap])m on ((\d\d?) ([a-z]{3})[a-z]*,? (\d{4}))$/i;

const conversationSchema = z.looseObject({ speaker_a: z.string(), speaker_b: z.string() });
const sessionSchema = z.array(
  z.object({ speaker: z.string(), dia_id: z.string(), text: z.string(), blip_caption: z.string().nullish() }),
);
// `adversarial_answer` is left unread: it is the wrong answer.
const questionSchema = z.object({
  question: z.string().min(1),
  answer: z.string().nullish(),
  evidence: z.array(z.string()).nullish(),
  category: z.int().min(1).max(5),
});

export const locomo: Benchmark = {
  title: 'LoCoMo',
  idKey: 'sample_id',
  turnsOf(item, score, tally) {
    const { lines, messageIds } = readDialogue(item);
    const turns = scriptedTurns(lines).map(hidden);
    for (const question of item.parse(z.array(questionSchema), ['qa'])) {
      const probe = probeOf(question, messageIds, score, tally);
      if (probe) turns.push(asideTurn(turns.length + 1, `q${turns.length + 1}`, probe));
    }
    return turns;
  },
};

function readDialogue(item: Document): { lines: Line[]; messageIds: Map<string, string> } {
  const conversation = item.parse(conversationSchema, ['conversation']);
  const speakers = [conversation.speaker_a, conversation.speaker_b];
  const sessions = Object.keys(conversation)
    .filter((key) => /^session_\d+$/.test(key))
    .sort((a, b) => Number(a.slice('session_'.length)) - Number(b.slice('session_'.length)));
  const lines: Line[] = [];
  const messageIds = new Map<string, string>();
  for (const session of sessions) {
    const dateTime = item.parse(z.string(), ['conversation', `${session}_date_time`]);
    const { day, at } = readDate(dateTime);
    for (const [index, turn] of item.parse(sessionSchema, ['conversation', session]).entries()) {
      const path = ['conversation', session, index];
      if (!speakers.includes(turn.speaker)) {
        throw item.error(
          [...path, 'speaker'],
          `"${turn.speaker}" is neither speaker. Use ${speakers.join(' or ')}.`,
        );
      }
      if (messageIds.has(turn.dia_id)) {
        throw item.error(
          [...path, 'dia_id'],
          `an earlier turn is "${turn.dia_id}" too. Give each its own id.`,
        );
      }
      const id = `m${lines.length + 1}`;
      const role = turn.speaker === conversation.speaker_a ? 'user' : 'assistant';
      const caption = turn.blip_caption ? ` [image: ${turn.blip_caption}]` : '';
      // Each message carries its day, since a strategy may send it without the rest of its session.
      const content = `${index === 0 ? dateTime : day} ${turn.speaker}: ${turn.text}${caption}`;
      lines.push({ message: { id, role, content }, at, opensSession: index === 0 });
      messageIds.set(turn.dia_id, id);
    }
  }
  if (lines.length === 0) throw item.error(['conversation'], 'no dialogue. Add turns under "session_1".');
  return { lines, messageIds };
}

function readDate(dateTime: string): { day: string; at?: number } {
  const [, hour, minute, half = '', day = dateTime, date, name = '', year] = DATE_TIME.exec(dateTime) ?? [];
  const month = MONTHS.indexOf(name.toLowerCase());
  if (month === -1) return { day };
  const hours = (Number(hour) % 12) + (half.toLowerCase() === 'p' ? 12 : 0);
  return { day, at: Date.UTC(Number(year), month, Number(date), hours, Number(minute)) };
}

function probeOf(
  { question, answer, evidence, category }: z.output<typeof questionSchema>,
  messageIds: ReadonlyMap<string, string>,
  score: BenchmarkSpec['score'],
  tally: Tally,
): Probe | undefined {
  const named = { question, category: CATEGORIES[category - 1] };
  if (category === 5) return { ...named, ...unanswerable(score) };

  // What follows the semicolon in category 3 is the reasoning.
  const expected = (category === 3 ? answer?.split(';')[0] : answer)?.trim() ?? '';
  const entries = [...new Set(evidence)];
  const fault = expected === '' ? 'they have no answer' : faultOf(entries, messageIds);
  if (fault) {
    note(tally, `questions skipped because ${fault}`);
    return undefined;
  }
  return {
    ...named,
    expected,
    expect:
      score === 'judge'
        ? { judge: `Gives this answer, in any words: ${expected}` }
        : { f1: { answer: expected, ...(category === 1 && { parts: true }) } },
    evidence: entries.map((entry) => ({ message: messageIds.get(entry) as string })),
  };
}

/** Nothing is repaired: a guess at what an entry meant would change the score unseen. */
function faultOf(evidence: readonly string[], messageIds: ReadonlyMap<string, string>): string | undefined {
  if (evidence.length === 0) return 'their evidence list is empty';
  const bad = evidence.find((entry) => !messageIds.has(entry));
  if (bad === undefined) return undefined;
  return /^D[1-9]\d*:[1-9]\d*$/.test(bad)
    ? 'their evidence names a turn that does not exist'
    : 'an evidence entry is malformed';
}

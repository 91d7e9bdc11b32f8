import { ConversationError } from '../errors/errors.ts';
import type { Probe } from '../scenario/scenario.ts';
import { judgeMessages, readVerdict } from '../scoring/judge.ts';
import type { Verdict } from '../scoring/score-answer.ts';
import type { Cell } from './cell.ts';
import type { Line } from './line.ts';
import { askOnTheSide, logSideCall } from './side-call.ts';

/** The judge's verdict, if the probe has one to ask for and calls are being made. */
export async function askJudge(
  cell: Cell,
  line: Line,
  probe: Probe,
  answer: string,
): Promise<Verdict | undefined> {
  const { judge: model } = cell.plan;
  if (probe.expect.judge === undefined || !model || !cell.caller.sends(line)) return undefined;
  const call = await askOnTheSide(cell, line, {
    model,
    purpose: 'judge',
    messages: judgeMessages({ question: probe.question, criterion: probe.expect.judge, answer }),
    accepts: ({ content }) => readVerdict(content) !== undefined,
  });
  logSideCall(cell, line, call);
  const verdict = readVerdict(call.text);
  if (verdict || call.answer.source === 'estimate') return verdict;
  throw new ConversationError(
    'judge',
    `the judge ${model.name} gave no readable verdict: ${JSON.stringify(call.text.slice(0, 200))}. Record again, or choose a stronger judge.`,
    'unreadable verdict',
  );
}

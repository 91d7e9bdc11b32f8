import type { Message } from '../messages/message.ts';
import type { Turn } from '../scenario/scenario.ts';
import type { FunctionStrategy } from '../strategy/strategy.ts';
import type { Cell } from './cell.ts';
import { exchange } from './exchange.ts';
import { append, forkLine, isAside, type Line } from './line.ts';
import type { Exchange } from './log-exchange.ts';
import { type DeferredProbe, settleDeferred } from './probes.ts';
import { answerToolCall } from './scripted-tools.ts';
import { addScripted, beginTurn, endTurn, systemMessage } from './turn.ts';

const DEFAULT_MAX_STEPS = 8;

/** The model replies, and gets scripted results for its tool calls, until it has answered. */
async function playReply(
  cell: Cell,
  line: Line,
  strategy: FunctionStrategy,
  served: Map<string, number>,
): Promise<Exchange[]> {
  const { tools, maxSteps = DEFAULT_MAX_STEPS } = cell.scenario;
  const exchanges: Exchange[] = [];
  while (exchanges.length < maxSteps) {
    const step = await exchange(cell, line, strategy);
    exchanges.push(step);
    const calls = step.reply?.toolCalls ?? [];
    for (const [at, call] of calls.entries()) {
      const result: Message = {
        id: `${step.entry.message.id}.${at + 1}`,
        ...answerToolCall(tools, served, call),
      };
      addScripted(cell, line, result);
    }
    if (calls.length === 0 && step.reply?.stop !== 'paused') return exchanges;
  }
  cell.findings.add(
    'step-cap',
    line.turn,
    `the model had not answered after ${maxSteps} requests`,
    line.turn,
  );
  return exchanges;
}

async function playScript(
  cell: Cell,
  line: Line,
  strategy: FunctionStrategy,
  turn: Turn,
): Promise<Exchange[]> {
  const exchanges: Exchange[] = [];
  for (const message of turn.messages) {
    const last = line.history.at(-1)?.role;
    const isReply = message.role === 'assistant' && (last === 'user' || last === 'tool');
    if (isReply) exchanges.push(await exchange(cell, line, strategy, message));
    else addScripted(cell, line, message);
  }
  return exchanges;
}

/** Plays the scenario's turns in order, with asides on forks. */
export async function playConversation(cell: Cell, main: Line, strategy: FunctionStrategy): Promise<void> {
  const system = systemMessage(cell.scenario);
  if (system) append(main, cell.ledger.add(system, { turn: 0, origin: 'script', aside: false }));
  const served = new Map<string, number>();
  let deferred: DeferredProbe[] = [];

  for (const turn of cell.scenario.turns) {
    const line = turn.aside ? forkLine(main) : main;
    const firstCall = await beginTurn(cell, line, turn);
    const scripted = await playScript(cell, line, strategy, turn);
    const live = turn.live
      ? await playReply(cell, line, strategy, isAside(line) ? new Map(served) : served)
      : [];
    const first = scripted[0] ?? live[0];
    if (first && !turn.aside) {
      settleDeferred(cell, line, deferred, first);
      deferred = [];
    }
    deferred.push(...(await endTurn(cell, line, turn, { firstCall, scripted, live })));
  }
}

import type { Message } from '../messages/message.ts';
import type { Scenario, Turn } from '../scenario/scenario.ts';
import type { Cell } from './cell.ts';
import { append, isAside, type Line } from './line.ts';
import type { Exchange } from './log-exchange.ts';
import { type DeferredProbe, scoreProbes } from './probes.ts';

const systemMessages = new WeakMap<Scenario, Message>();

/** One object for all of a scenario's conversations, so that it is counted and hashed once. */
export function systemMessage(scenario: Scenario): Message | undefined {
  if (!scenario.system) return undefined;
  const message = systemMessages.get(scenario) ?? { id: 'system', role: 'system', content: scenario.system };
  systemMessages.set(scenario, message);
  return message;
}

export function addScripted(cell: Cell, line: Line, message: Message): void {
  append(line, cell.ledger.add(message, { turn: line.turn, origin: 'script', aside: isAside(line) }));
}

/** Moves the line's clock to the turn, and returns the place of the turn's first call. */
export async function beginTurn(cell: Cell, line: Line, { number, at }: Turn): Promise<number> {
  if (at !== undefined) line.now = Math.max(line.now, at / 1000);
  else if (number !== line.turn) line.now += cell.plan.turnGapSeconds;
  line.turn = number;
  cell.turn = number;
  await cell.beforeTurn();
  return cell.calls.length;
}

interface PlayedTurn {
  readonly firstCall: number;
  /** The requests before its scripted tool rounds. */
  readonly scripted?: readonly Exchange[];
  /** The requests that the model was to answer. */
  readonly live: readonly Exchange[];
}

/** Logs the turn and scores its probes. */
export async function endTurn(
  cell: Cell,
  line: Line,
  turn: Turn,
  { firstCall, scripted = [], live }: PlayedTurn,
): Promise<DeferredProbe[]> {
  const entryOf = (message: Message | undefined): number | undefined =>
    message && cell.ledger.find(message)?.index;
  const answered = live.length > 0 && live.every(({ latencyMs }) => latencyMs !== undefined);
  const earlierMs = scripted.reduce((sum, { strategyLatencyMs }) => sum + strategyLatencyMs, 0);
  cell.turns.push({
    turn: turn.number,
    aside: turn.aside || undefined,
    hidden: turn.show ? undefined : true,
    question: entryOf(turn.messages.find(({ role }) => role === 'user')),
    reply: live.at(-1)?.entry.index ?? entryOf(turn.messages.findLast(({ role }) => role === 'assistant')),
    firstCall,
    latencyMs: answered ? live.reduce((sum, { latencyMs = 0 }) => sum + latencyMs, earlierMs) : undefined,
  });
  return turn.probes.length > 0 ? scoreProbes(cell, line, turn.probes, live) : [];
}

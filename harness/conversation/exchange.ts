import { earnsRejection } from '../findings/request-checks.ts';
import type { Message } from '../messages/message.ts';
import type { FunctionStrategy } from '../strategy/strategy.ts';
import { releaseThinking } from './bound-thinking.ts';
import { ESTIMATE } from './caller.ts';
import type { Cell } from './cell.ts';
import type { Line } from './line.ts';
import { type Exchange, logExchange } from './log-exchange.ts';
import { runStrategy } from './run-strategy.ts';

/** One main request: the strategy runs, and the model answers unless the reply is `scripted`. */
export async function exchange(
  cell: Cell,
  line: Line,
  strategy: FunctionStrategy,
  scripted?: Message,
): Promise<Exchange> {
  const { caller, model, scenario } = cell;
  const prepared = releaseThinking(cell, line, await runStrategy(cell, line, strategy));
  if (scripted || !caller.sends(line)) return logExchange(cell, line, prepared, ESTIMATE, scripted);

  const { answer } = caller.ask(line, {
    model,
    purpose: 'reply',
    request: caller.request(model, 'reply', prepared.messages, {
      tools: scenario.tools,
      server: prepared.server,
    }),
    estimate: {
      input: prepared.tokens + cell.toolTokens,
      output: Math.min(cell.plan.replyTokens, model.maxOutputTokens ?? Number.POSITIVE_INFINITY),
    },
    tolerates: ({ reason }) =>
      reason === 'overflow' || (reason === 'rejected' && earnsRejection(cell, prepared.messages)),
  });
  return logExchange(cell, line, prepared, await answer);
}

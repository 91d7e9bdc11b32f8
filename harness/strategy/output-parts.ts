import { ConversationError } from '../errors/errors.ts';
import type { StrategyOutput } from './strategy.ts';

/** Either form of a strategy's output as the longer one. The messages themselves are not checked here. */
export function outputParts(output: StrategyOutput): Exclude<StrategyOutput, readonly unknown[]> {
  if (Array.isArray(output)) return { messages: output };
  if (typeof output === 'object' && output && 'messages' in output && Array.isArray(output.messages))
    return output;
  const returned = output === undefined ? 'nothing' : (JSON.stringify(output) ?? typeof output).slice(0, 80);
  throw new ConversationError(
    'strategy',
    `the strategy returned ${returned}. Return the array of messages to send.`,
  );
}

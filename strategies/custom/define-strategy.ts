import type { JsonObject } from '../../harness/messages/message.ts';
import type { StrategyFunction } from '../../harness/strategy/strategy.ts';

/** Gives your function its types; `Options` is the type of `env.options`. */
export function defineStrategy<Options = JsonObject>(
  run: StrategyFunction<Options>,
): StrategyFunction<Options> {
  return run;
}

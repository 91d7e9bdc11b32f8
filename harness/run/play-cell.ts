import { type Cell, type CellSetup, closeCell, openCell } from '../conversation/cell.ts';
import { startLine } from '../conversation/line.ts';
import { playConversation } from '../conversation/play-conversation.ts';
import { ConversationError } from '../errors/errors.ts';
import type { Conversation, ConversationOutcome } from '../results/results.ts';
import { NO_MODEL } from './check-plan.ts';
import type { PlayOptions } from './plan.ts';

async function outcomeOf(cell: Cell, options: PlayOptions): Promise<ConversationOutcome> {
  const { strategy, model } = cell;
  if (strategy.kind === 'agent') {
    const { playAgent } = await import('../agent/play-agent.ts');
    return playAgent(cell, strategy, options);
  }
  if (strategy.provider && strategy.provider !== model.provider && model !== NO_MODEL) {
    return {
      kind: 'not-applicable',
      reason: `${strategy.use} needs a model of the ${strategy.provider} provider`,
    };
  }
  await playConversation(cell, startLine(), strategy);
  return { kind: 'finished' };
}

/** Plays one conversation. What goes wrong in it alone becomes its outcome. */
export async function playCell(setup: CellSetup, options: PlayOptions): Promise<Conversation> {
  const cell = openCell(setup);
  try {
    const outcome = await outcomeOf(cell, options);
    // An agent may prove not to fit halfway through, and what it did until then measures nothing.
    return closeCell(outcome.kind === 'not-applicable' ? openCell(setup) : cell, outcome);
  } catch (error) {
    const { turn } = cell;
    if (options.signal?.aborted) {
      const message = 'the run was stopped. Every finished call is saved.';
      return closeCell(cell, { kind: 'error', cause: 'interrupted', turn, message, group: 'interrupted' });
    }
    if (!(error instanceof ConversationError)) throw error;
    return closeCell(cell, {
      kind: 'error',
      cause: error.cause,
      turn,
      message: error.message,
      group: error.group,
    });
  }
}

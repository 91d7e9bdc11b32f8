import { type Cell, type CellSetup, closeCell, openCell } from '../conversation/cell.ts';
import { startLine } from '../conversation/line.ts';
import { playConversation } from '../conversation/play-conversation.ts';
import { ConversationError } from '../errors/errors.ts';
import type { Conversation, ConversationOutcome } from '../results/results.ts';
import { NO_MODEL } from './check-plan.ts';
import type { PlayOptions } from './plan.ts';

async function outcomeOf(cell: Cell): Promise<ConversationOutcome> {
  const { strategy, model } = cell;
  if (strategy.kind === 'agent') throw new ConversationError('strategy', 'agents cannot be played yet.');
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
export async function playCell(setup: CellSetup, { signal }: PlayOptions): Promise<Conversation> {
  const cell = openCell(setup);
  try {
    return closeCell(cell, await outcomeOf(cell));
  } catch (error) {
    const { turn } = cell;
    if (signal?.aborted) {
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

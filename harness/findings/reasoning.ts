import type { Cell } from '../conversation/cell.ts';
import type { LedgerEntry } from '../conversation/ledger.ts';
import type { Line } from '../conversation/line.ts';

/** Checks the copies that a strategy has just made of replies that hold signed reasoning. */
export function checkReasoning({ findings, model }: Cell, line: Line, made: readonly LedgerEntry[]): void {
  for (const { message, edits } of made) {
    const native = edits?.message.native;
    if (!edits || native?.reasoning === undefined || native.provider !== model.provider) continue;
    const flag = (problem: string): void =>
      findings.add(
        'reasoning-damaged',
        line.turn,
        `the reasoning of turn ${edits.turn} ${problem}`,
        message.id,
      );

    if (message.native) {
      if (JSON.stringify(message.native) !== JSON.stringify(native))
        flag('was altered, which breaks its signature');
      continue;
    }
    // Old reasoning may go. Within the turn, Claude needs that of its last call, and the others all of it.
    const inTurn = edits.index > (line.question?.index ?? -1) && edits.message.toolCalls !== undefined;
    const isLast = line.history.findLast(({ role }) => role === 'assistant') === edits.message;
    if (inTurn && (isLast || model.provider !== 'anthropic') && !message.meta?.cleared) {
      flag('was parted from its tool call while the turn is under way');
    }
  }
}

import type { Message } from '../messages/message.ts';
import type { Cell } from './cell.ts';
import { isAside, type Line } from './line.ts';

/** Enters the copies that one of our own edits made of `originals`, place for place. */
export function enterCopies(
  cell: Cell,
  line: Line,
  originals: readonly Message[],
  edited: readonly Message[],
): void {
  const { ledger } = cell;
  for (let at = cell.lane.shared(edited); at < edited.length; at++) {
    const [original, copy] = [originals[at] as Message, edited[at] as Message];
    if (copy === original || ledger.find(copy)) continue;
    ledger.add(copy, {
      turn: line.turn,
      origin: 'strategy',
      aside: isAside(line),
      edits: ledger.of(original),
    });
  }
}

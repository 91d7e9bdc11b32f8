import type { Purpose } from '../../../../harness/results/results.ts';
import type { PageConversation } from '../../page-data.ts';
import { callsOf, entriesOf, requestOf, type ShownCall } from '../conversation.ts';
import { fill, h } from '../dom.ts';
import { type Option, select } from './controls.ts';
import { openDialog } from './dialog.ts';
import { note } from './layout.ts';
import { messageCard, requestView } from './messages.ts';

const CALLERS: Record<Purpose, string> = {
  reply: 'for a reply',
  strategy: "the strategy's own",
  judge: "the judge's",
};

/** Every call of one turn, starting at the call `first`, or else at the turn's last request for a reply. */
export function openTurn(conversation: PageConversation, turn: number, first?: number): void {
  const entries = entriesOf(conversation);
  const calls = callsOf(conversation);
  const inTurn = calls.filter((call) => call.turn === turn);
  const chosen =
    inTurn.findLast(({ index, purpose }) => (first === undefined ? purpose === 'reply' : index === first)) ??
    inTurn[0];
  const holder = h('div');
  function show(call: ShownCall): void {
    const reply = entries[call.reply ?? -1];
    fill(
      holder,
      requestView(entries, call, requestOf(calls, call.index)),
      reply && [h('h3', {}, 'The reply'), h('ol', { class: 'messages' }, messageCard(reply, {}))],
    );
  }
  if (chosen) show(chosen);
  const options = inTurn.map(
    (call, at): Option<ShownCall> => [call, `${at + 1} of ${inTurn.length}, ${CALLERS[call.purpose]}`],
  );
  openDialog(
    conversation,
    turn,
    chosen && inTurn.length > 1 && h('div', { class: 'controls' }, select('Request', options, chosen, show)),
    chosen ? holder : note('No request was made in this turn.'),
  );
}

import type { PageConversation } from '../../page-data.ts';
import { placeOf } from '../conversation.ts';
import { type Child, h } from '../dom.ts';
import { whole } from '../format.ts';

/** A panel about one turn, over the page. Escape closes it, and the browser gives the focus back. */
export function openDialog(conversation: PageConversation, turn: number, ...children: Child[]): void {
  const title = `${placeOf(conversation)}, turn ${whole(turn)}`;
  const subtitle = `Strategy: ${conversation.strategy} · Model: ${conversation.model}`;
  const dialog: HTMLDialogElement = h(
    'dialog',
    {
      'aria-labelledby': 'dialog-title',
      close: () => dialog.remove(),
      mousedown: (event) => event.target === dialog && dialog.close(),
    },
    h(
      'header',
      {},
      h('div', {}, h('h2', { id: 'dialog-title' }, title), h('p', { class: 'lead' }, subtitle)),
      h('button', { type: 'button', click: () => dialog.close() }, 'Close'),
    ),
    h('div', { class: 'dialog-body', tabindex: 0 }, children),
  );
  document.body.append(dialog);
  dialog.showModal();
  // A long text scrolls within its box, so bring the highlighted words into view.
  for (const box of dialog.querySelectorAll('.text')) {
    box.scrollTop = Math.max(0, (box.querySelector('mark')?.offsetTop ?? 0) - box.clientHeight / 2);
  }
}

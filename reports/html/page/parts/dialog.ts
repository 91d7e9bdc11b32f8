import { type Child, h } from '../dom.ts';

/** A panel over the page. Escape closes it, and the browser gives the focus back. */
export function openDialog(title: Child, subtitle: Child, ...children: Child[]): HTMLDialogElement {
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
  return dialog;
}

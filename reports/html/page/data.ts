import type { PageData, Text, TextId } from '../page-data.ts';

export const { overview, conversations, texts }: PageData = JSON.parse(
  document.getElementById('data')?.textContent ?? '',
);

export const textAt = (id: TextId): Text => texts[id] ?? '';

/** The start of a text, for a list or a label. */
export function preview(id: TextId, length = 160): string {
  const text = textAt(id);
  const start = typeof text === 'string' ? text : String(text[0]);
  return start.length > length || start !== text ? `${start.slice(0, length)}…` : start;
}

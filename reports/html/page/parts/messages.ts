import { findExpected } from '../../find-expected.ts';
import type { TextId } from '../../page-data.ts';
import type { ShownCall, ShownEntry } from '../conversation.ts';
import { preview, textAt } from '../data.ts';
import { type Child, h } from '../dom.ts';
import { capital, count, whole } from '../format.ts';
import { SOURCE_WORDS } from '../wording.ts';
import { badge, note } from './layout.ts';

/** A request up to this long is shown whole; a longer one shows its ends and what matters, and folds the rest. */
const UNFOLDED = 24;
const ENDS = 4;
const UNFOLD_STEP = 100;
const MAX_MARKS = 50;

function marked(text: string, expected: string): Child[] {
  const parts: Child[] = [];
  let from = 0;
  for (const [start, end] of findExpected(text, expected)) {
    parts.push(text.slice(from, start), h('mark', {}, text.slice(start, end)));
    from = end;
    if (parts.length === 2 * MAX_MARKS) break;
  }
  return [...parts, text.slice(from)];
}

/** A text with `expected` highlighted and each cut marked. */
export function textBlock(id: TextId, expected = ''): HTMLElement {
  const text = textAt(id);
  const pieces = (typeof text === 'string' ? [text] : text).map((piece) =>
    typeof piece === 'string'
      ? marked(piece, expected)
      : h('span', { class: 'cut' }, `${count(piece, 'character')} cut from this page; see results.json`),
  );
  return h(
    'div',
    { class: 'text', dir: 'auto' },
    text === '' ? h('span', { class: 'faint' }, '(empty)') : pieces,
  );
}

const speakerOf = ({ role, toolName }: ShownEntry): string =>
  role === 'tool' ? `tool result${toolName === undefined ? '' : ` (${preview(toolName, 40)})`}` : role;

/** Such as: the user message of turn 3, “I work nights”. */
export function nameOf(entry: ShownEntry): string {
  const kind = entry.covers ? 'summary' : entry.role === 'tool' ? speakerOf(entry) : `${entry.role} message`;
  return `the ${kind}${entry.turn > 0 ? ` of turn ${whole(entry.turn)}` : ''}, “${preview(entry.text, 70)}”`;
}

function originOf({ covers, edits, origin }: ShownEntry): string | undefined {
  if (edits !== undefined) return 'cleared or edited';
  if (covers) return `summary of ${count(covers.length, 'message')}`;
  if (origin === 'strategy') return 'added by the strategy';
  return origin === 'placeholder' ? 'placeholder' : undefined;
}

interface Emphasis {
  readonly evidence?: boolean;
  readonly expected?: string;
  readonly tag?: Child;
}

export function messageCard(entry: ShownEntry, { evidence, expected, tag }: Emphasis): HTMLElement {
  const origin = originOf(entry);
  return h(
    'li',
    { class: evidence ? 'message evidence' : 'message' },
    h(
      'div',
      { class: 'message-head' },
      h('strong', {}, capital(speakerOf(entry))),
      h(
        'span',
        { class: 'faint' },
        entry.turn > 0 && `turn ${whole(entry.turn)} · `,
        count(entry.tokens, 'token'),
      ),
      evidence && h('span', { class: 'badge highlight' }, 'evidence'),
      origin && badge('plain', origin),
      typeof textAt(entry.text) !== 'string' && badge('plain', 'cut to fit this page'),
      tag,
    ),
    textBlock(entry.text, expected),
  );
}

function fold(places: readonly number[], build: (place: number) => HTMLElement): HTMLElement {
  const unfold = (): void => {
    const cards = places.slice(0, UNFOLD_STEP).map(build);
    const rest = places.slice(UNFOLD_STEP);
    item.replaceWith(...cards, ...(rest.length > 0 ? [fold(rest, build)] : []));
    cards[0]?.setAttribute('tabindex', '-1');
    cards[0]?.focus();
  };
  const label = `${count(places.length, 'more message')} sent here: show`;
  const item = h('li', {}, h('button', { type: 'button', class: 'more', click: unfold }, label));
  return item;
}

/** Every message of one request, in order. */
export function requestView(
  entries: readonly ShownEntry[],
  call: ShownCall,
  request: readonly number[],
  probe?: { readonly evidenceEntries: readonly number[]; readonly expected: string },
): Child {
  const evidence = new Set(probe?.evidenceEntries);
  const firstChanged = call.brokePrefixAt === undefined ? undefined : request[call.request.keep];
  const build = (place: number): HTMLElement =>
    messageCard(entries[place] as ShownEntry, {
      evidence: evidence.has(place),
      expected: probe?.expected,
      tag: place === firstChanged && badge('plain', 'not cached from here'),
    });
  const items: (HTMLElement | number[])[] = [];
  for (const [at, place] of request.entries()) {
    const { covers, edits } = entries[place] as ShownEntry;
    const matters = evidence.has(edits ?? place) || covers || place === firstChanged;
    const last = items.at(-1);
    if (request.length <= UNFOLDED || at < ENDS || at >= request.length - ENDS || matters)
      items.push(build(place));
    else if (Array.isArray(last)) last.push(place);
    else items.push([place]);
  }
  const { label, meaning } = SOURCE_WORDS[call.source];
  return [
    h('h3', {}, call.source === 'estimate' ? 'What the model would be sent' : 'What the model was sent'),
    note(
      `${count(request.length, 'message')}, ${count(call.tokens, 'token')}. ${capital(label)}: ${meaning}.`,
    ),
    call.failure !== undefined && note(badge('bad', 'Failed'), ' ', preview(call.failure, 500)),
    h(
      'ol',
      { class: 'messages sent' },
      items.map((item) => (Array.isArray(item) ? fold(item, build) : item)),
    ),
  ];
}

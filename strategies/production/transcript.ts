import { hash } from 'node:crypto';
import type { History } from '../../harness/context/checkpoint.ts';
import { textKey } from '../../harness/context/ledger.ts';
import { InputError } from '../../harness/errors/errors.ts';
import type { Json, JsonObject, Message, ToolDefinition } from '../../harness/messages/message.ts';
import { type Reading, UnreadableItem, unmarked } from '../../harness/providers/convert/inbound.ts';
import { listOf, shaped } from '../../harness/providers/convert/json.ts';
import { isSystemItem } from '../../harness/providers/convert/openai-breakpoint.ts';
import { type Form, type Opened, otherFormOf } from './form.ts';
import { followsTape, sameValue, snapshot, type Tape, tapeOf } from './snapshot.ts';

/** A run of the caller's items as they were last read. */
interface Section {
  readonly views: readonly Json[];
  readonly tapes: readonly Tape[];
  readonly readings: readonly Reading[];
  readonly messages: readonly Message[];
  /** For each message, a digest of the section up to it. */
  readonly digests: readonly string[];
}

/**
 * A caller's request as strategies see it. The system prompt is read apart from the dialogue, since it may change
 * on every request without making this another conversation.
 */
export interface Transcript extends History {
  readonly form: object;
  readonly sections: { readonly prompt: Section; readonly dialogue: Section };
  readonly tools: {
    readonly view: Json;
    readonly definitions: readonly ToolDefinition[];
    readonly digest: string;
  };
}

const EMPTY: Section = { views: [], tapes: [], readings: [], messages: [], digests: [] };
/** A message's id is one of these and its place in the section. */
const ID_PREFIX = { prompt: 's', dialogue: 'm' } as const;

/** Where in its section the message with this id stands. */
export const placeOf = (id: string): number => Number(id.slice(1));

const digestOf = (text: string): string => hash('sha256', text, 'base64url').slice(0, 22);

/** Reads only from the first item that differs from `before`. Messages that read the same stay the same objects. */
function readSection(
  before: Section,
  given: readonly Json[],
  idPrefix: string,
  read: (views: readonly Json[], from: number) => Reading[],
): Section {
  const isSame = (at: number): boolean =>
    followsTape(given[at], before.tapes[at] as Tape) || sameValue(given[at], before.views[at]);
  let same = 0;
  while (same < given.length && same < before.views.length && isSame(same)) same++;
  if (same === given.length && same === before.views.length) return before;

  // A result is named after its call, and a new item may belong to the reply before it.
  const kept = Math.max(
    0,
    before.readings.findLastIndex(({ at, message }) => at < same && message.role === 'assistant'),
  );
  const from = before.readings[kept]?.at ?? 0;
  const views = before.views.slice(0, same).concat(given.slice(same).map(snapshot));
  const tapes = before.tapes.slice(0, same).concat(views.slice(same).map((view) => tapeOf(view)));
  const readings = before.readings.slice(0, kept);
  const messages = before.messages.slice(0, kept);
  const digests = before.digests.slice(0, kept);
  for (const reading of read(views.slice(from).map(unmarked), from)) {
    const known = before.messages[messages.length];
    const message = { id: `${idPrefix}${messages.length}`, ...reading.message };
    readings.push({ ...reading, at: reading.at + from });
    messages.push(known && sameValue(known, message) ? known : message);
    digests.push(digestOf(`${digests.at(-1)}${textKey(message)}`));
  }
  return { views, tapes, readings, messages, digests };
}

function definitionsOf<Params, Item>(form: Form<Params, Item>, tools: unknown): ToolDefinition[] {
  try {
    return form.readTools(tools);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(`tools: ${error.message}. Write the tools in ${form.name} form.`);
  }
}

const allItems = <Item>({ system, items }: Opened<Item>): readonly Item[] =>
  system === undefined ? items : [system, ...items];

/** `last` is the transcript of the request before, which saves reading what has not changed. */
export function readTranscript<Params, Item>(
  form: Form<Params, Item>,
  opened: Opened<Item>,
  model: string | undefined,
  last?: Transcript,
): Transcript {
  const before = last?.form === form ? last : undefined;
  const items = allItems(opened);
  const refuse = (at: number, problem: string): never => {
    const place = opened.system === undefined ? at : at - 1;
    throw new InputError(`${place === -1 ? 'the system prompt' : `${opened.field}[${place}]`}: ${problem}.`);
  };
  const views = form.view ? items.map(form.view) : shaped<readonly Json[]>(items);
  const read = (start: number) => (fresh: readonly Json[], from: number) => {
    for (const at of fresh.keys()) {
      const other = otherFormOf(items[start + from + at], form.name);
      if (other)
        refuse(
          start + from + at,
          `this message is in ${other} form, not ${form.name} form. Convert it, or name the model's provider`,
        );
    }
    try {
      return form.read(fresh, model);
    } catch (error) {
      if (!(error instanceof UnreadableItem)) throw error;
      return refuse(start + from + error.at, `${error.problem}. Write the message in ${form.name} form`);
    }
  };
  const first = views.findIndex((view) => !view || !isSystemItem(view as JsonObject));
  const start = first === -1 ? views.length : first;
  const prompt = readSection(
    before?.sections.prompt ?? EMPTY,
    views.slice(0, start),
    ID_PREFIX.prompt,
    read(0),
  );
  const dialogue = readSection(
    before?.sections.dialogue ?? EMPTY,
    views.slice(start),
    ID_PREFIX.dialogue,
    read(start),
  );

  let tools = before?.tools;
  if (!tools || !sameValue(opened.tools, tools.view)) {
    const definitions = definitionsOf(form, opened.tools);
    tools = { view: snapshot(opened.tools), definitions, digest: digestOf(JSON.stringify(definitions)) };
  }
  return {
    form,
    sections: { prompt, dialogue },
    tools,
    prompt: prompt.messages,
    dialogue: dialogue.messages,
    digests: dialogue.digests,
    preamble: `${prompt.digests.at(-1) ?? ''}${tools.digest}`,
  };
}

/** Whether a provider would be sent the same for both; `meta` is never sent. */
const sendsSame = (a: Message | undefined, b: Message): boolean =>
  a === b ||
  (a?.id === b.id &&
    a.role === b.role &&
    a.content === b.content &&
    a.toolCallId === b.toolCallId &&
    !a.isError === !b.isError &&
    sameValue(a.toolCalls, b.toolCalls) &&
    sameValue(a.native, b.native));

/**
 * How many of the results just before `sent[at]` came after it in the caller's list. The Responses form moves a
 * developer message behind its round's results, and it goes back by this many places.
 */
function resultsPassed({ readings }: Section, sent: readonly Message[], at: number): number {
  const itemOf = (message: Message | undefined): number => readings[placeOf(message?.id ?? '')]?.at ?? -1;
  let passed = 0;
  for (let before = at - 1; ['tool', 'system'].includes(sent[before]?.role ?? ''); before--)
    if (sent[before]?.role === 'tool' && itemOf(sent[before]) > itemOf(sent[at])) passed++;
  return passed;
}

/** The items for what a strategy returned: the caller's own objects wherever it left a message alone. */
export function writeItems<Params, Item>(
  form: Form<Params, Item>,
  opened: Opened<Item>,
  { sections: { prompt, dialogue } }: Transcript,
  sent: readonly Message[],
): Item[] {
  const items = allItems(opened);
  const { partsField } = form;
  const written: Item[] = [];
  /** The item of which the last one written is a part. */
  let partOf: Item | undefined;
  let place = -1;
  for (let at = 0; at < sent.length; at++) {
    const message = sent[at] as Message;
    const section = message.id[0] === ID_PREFIX.prompt ? prompt : dialogue;
    const { readings, messages } = section;
    place = messages[place + 1]?.id === message.id ? place + 1 : placeOf(message.id);
    const [reading, original] = [readings[place], messages[place]];
    const follows = partOf;
    partOf = undefined;
    if (!reading || original?.id !== message.id || original.role !== message.role) {
      written.push(form.make(message));
      continue;
    }
    const from = reading.at + (section === prompt ? 0 : prompt.views.length);
    const item =
      form.join?.(items.slice(from, from + (reading.span ?? 1)), original) ?? (items[from] as Item);
    const asSent = (own: Item): Item =>
      sendsSame(message, original) ? own : form.edit(own, original, message);
    const isOfItem = (other: number): boolean => readings[other]?.at === reading.at;
    if (!partsField || !reading.parts || !(isOfItem(place - 1) || isOfItem(place + 1))) {
      const back = message.role === 'system' && section === dialogue ? resultsPassed(dialogue, sent, at) : 0;
      written.splice(written.length - back, 0, asSent(item));
      continue;
    }

    // One item holds several messages, such as the results of parallel calls. If all go unchanged, so does the item.
    let intact = 0;
    while (isOfItem(place + intact) && sendsSame(sent[at + intact], messages[place + intact] as Message))
      intact++;
    if (!isOfItem(place - 1) && !isOfItem(place + intact)) {
      written.push(item);
      at += intact - 1;
      continue;
    }
    const partsIn = (each: Item | undefined): readonly JsonObject[] =>
      listOf(shaped<JsonObject>(each)[partsField]);
    const piece = asSent({ ...item, [partsField]: reading.parts.map((part) => partsIn(item)[part]) });
    const earlier = follows === item ? partsIn(written.pop()) : [];
    written.push({ ...piece, [partsField]: [...earlier, ...partsIn(piece)] });
    partOf = item;
  }
  return written;
}

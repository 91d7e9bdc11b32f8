import type { JsonObject } from '../../../harness/messages/message.ts';
import { contentText, idIn, nameIn } from '../../../harness/providers/convert/inbound.ts';
import { isObject, nonEmpty } from '../../../harness/providers/convert/json.ts';
import type { ChatEvent, Entry, LogFormat } from '../chat.ts';
import { numberAt, objectAt, objectsAt, textAt } from '../fields.ts';
import { type DataRecord, readEach } from '../json-file.ts';
import { note, REWOUND, type Tally } from '../notices.ts';
import { timeOf } from '../timestamps.ts';
import { loggedRequest } from '../usage.ts';
import { countMedia } from './provider-apis.ts';

const said = (content: string, at?: number): Entry => ({ message: { role: 'user', content }, at });

function replyOf(message: JsonObject, at: number | undefined, tally: Tally): Entry | undefined {
  const blocks = objectsAt(message, 'content');
  const count = (name: string): number | undefined => numberAt(message, `usage.${name}`);
  const hourly = count('cacheWrite1h');
  const usage = {
    input_tokens: count('input'),
    cache_read_input_tokens: count('cacheRead'),
    cache_creation_input_tokens: count('cacheWrite'),
    cache_creation: hourly && {
      ephemeral_1h_input_tokens: hourly,
      ephemeral_5m_input_tokens: (count('cacheWrite') ?? hourly) - hourly,
    },
    output_tokens: count('output'),
    reasoningTokens: count('reasoning'),
  };
  // `usage.cost` is pi's own estimate and not a charge, so it is left out.
  const request = { ...loggedRequest(usage, textAt(message, 'model')), at: timeOf(message, tally) };
  if (!request.usage && (message.stopReason === 'aborted' || message.stopReason === 'error')) {
    note(tally, 'requests left out because they were aborted or failed before any reply');
    return undefined;
  }
  const toolCalls = blocks
    .filter(({ type }) => type === 'toolCall')
    .map((call) => ({
      id: idIn(call.id) ?? '',
      name: nameIn(call, 'a tool call'),
      input: call.arguments ?? {},
    }));
  const content = contentText(blocks.filter(({ type }) => type === 'text'));
  return {
    message: { role: 'assistant', content, toolCalls: nonEmpty(toolCalls) },
    at,
    request,
    replyId: '',
  };
}

/** `pi --mode json` writes each finished message as an event. */
const holdsMessage = ({ type }: JsonObject): boolean => type === 'message' || type === 'message_end';

function entryOf(record: JsonObject, tally: Tally): Entry | undefined {
  const at = timeOf(record, tally);
  if (record.type === 'branch_summary') return said(textAt(record, 'summary') ?? '', at);
  if (record.type === 'custom_message') return said(contentText(record.content), at);
  const message = holdsMessage(record) ? objectAt(record, 'message') : undefined;
  if (!message || message.excludeFromContext) return undefined;
  if (message.role === 'assistant') return replyOf(message, at, tally);
  if (message.role === 'bashExecution') return said(`$ ${message.command}\n${message.output}`, at);
  countMedia(message, tally);
  const content = contentText(message.content ?? message.summary);
  if (message.role !== 'toolResult') return said(content, at);
  const isError = message.isError === true || undefined;
  return { message: { role: 'tool', content, toolCallId: idIn(message.toolCallId), isError }, at };
}

/** A session is a tree, and its newest record ends the branch in use. The first version had no ids. */
function branchInUse(records: readonly DataRecord[], tally: Tally): DataRecord[] {
  const places = new Map(records.map(({ value }, at) => [textAt(value, 'id'), at]));
  const branch: DataRecord[] = [];
  for (let at = records.length - 1; at >= 0;) {
    const record = records[at] as DataRecord;
    branch.push(record);
    if (isObject(record.value) && record.value.parentId === null) break;
    // The parent may have been on a damaged line.
    at = Math.min(at - 1, places.get(textAt(record.value, 'parentId') ?? '') ?? at);
  }
  const replies = (list: readonly DataRecord[]): number =>
    list.filter(({ value }) => textAt(value, 'message.role') === 'assistant').length;
  const left = replies(records) - replies(branch);
  if (left > 0) note(tally, REWOUND, left);
  return branch.reverse();
}

/** The session files of the pi coding agent. */
export const pi: LogFormat = {
  name: 'pi',
  recognises: (record) => holdsMessage(record) && textAt(record, 'message.role') !== undefined,
  read(records, tally) {
    const events: ChatEvent[] = [];
    const read: { readonly id: string | number; readonly entry: Entry | undefined }[] = [];
    readEach(branchInUse(records, tally), tally, (record, { index }) => {
      const entry = entryOf(record, tally);
      read.push({ id: textAt(record, 'id') ?? index, entry });
      if (entry) events.push(entry);
      if (record.type !== 'compaction') return;
      const first = read.findIndex(
        ({ id }) => id === (record.firstKeptEntryId ?? record.firstKeptEntryIndex),
      );
      const kept = Array.isArray(record.retainedTail)
        ? record.retainedTail.flatMap((message) => entryOf({ type: 'message', message }, new Map()) ?? [])
        : read.slice(first === -1 ? read.length : first).flatMap(({ entry }) => entry ?? []);
      events.push({ history: [said(textAt(record, 'summary') ?? '', timeOf(record, tally)), ...kept] });
    });
    const fields = records.map(({ value }) => value);
    // A fork names its parent's file, whose name ends with the parent's id.
    const parent = textAt(fields[0], 'parentSession', 'branchedFrom')?.match(/([\da-f-]{36})\.jsonl$/)?.[1];
    const session = parent ?? (textAt(fields[0], 'type') === 'session' ? textAt(fields[0], 'id') : undefined);
    return [{ format: 'pi', readyMade: true, session, place: records[0]?.place ?? '', fields, events }];
  },
};

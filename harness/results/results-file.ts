// In results.json, an entry points into a table of its scenario's messages. Each conversation lists the messages that
// it adds to that table, a line each, and then has a line of its own. So the file is written and read in pieces.
import { InputError, messageOf } from '../errors/errors.ts';
import { linesIn, linesOf } from '../input/read-pieces.ts';
import type { Message } from '../messages/message.ts';
import type { Brief, Conversation, Results } from './results.ts';

const FORMAT = 'ctxbench-results';
const VERSION = 2;
const OPENS_CONVERSATIONS = '"conversations":[';
const OPENS_MESSAGES = '{"messages":[';
/** Version 1 has one table for the whole run, before the conversations. */
const OPENS_WHOLE_TABLE = '"messages":[';

/** As the file has it: each entry's message is a place in the table. */
interface Written extends Conversation {
  readonly messages?: readonly Message[];
  /** The place of the first of those. It shows whether the conversations before this one are still there. */
  readonly firstMessage?: number;
}

interface WrittenResults extends Results<Written> {
  readonly format: string;
  readonly version: number;
  readonly messages?: readonly Message[];
}

/** Gives a function from each of a run's conversations, in order, to its part of the file. */
export function conversationWriter(): (conversation: Conversation) => Generator<string> {
  let scenario: string | undefined;
  let count = 0;
  /** Conversations share the objects of scripted messages. Any other is known again by its JSON. */
  const places = new Map<Message | string, number>();
  return function* (conversation) {
    if (conversation.scenario !== scenario) {
      [scenario, count] = [conversation.scenario, 0];
      places.clear();
    }
    yield OPENS_MESSAGES;
    const first = count;
    const entries = [];
    for (const entry of conversation.entries) {
      const key = entry.origin === 'script' ? entry.message : JSON.stringify(entry.message);
      let place = places.get(key);
      if (place === undefined) {
        place = count++;
        places.set(key, place);
        yield place === first ? '\n' : ',\n';
        yield typeof key === 'string' ? key : JSON.stringify(key);
      }
      entries.push({ ...entry, message: place });
    }
    yield '\n],';
    yield JSON.stringify({ firstMessage: first, ...conversation, entries }).slice(1);
  };
}

/** The file is its start, then the parts that a `conversationWriter` gave with this between them, then its end. */
export const BETWEEN_PARTS = ',\n';
export const RESULTS_END = '\n]}\n';

export const resultsStart = ({ conversations: _, ...head }: Results<Brief>): string =>
  `${JSON.stringify({ format: FORMAT, version: VERSION, ...head }).slice(0, -1)},\n${OPENS_CONVERSATIONS}\n`;

export function* resultsJson<Each extends Brief, Chunk>(
  results: Results<Each>,
  partOf: (conversation: Each) => Iterable<Chunk>,
): Generator<Chunk | string> {
  yield resultsStart(results);
  for (const [at, conversation] of results.conversations.entries()) {
    if (at > 0) yield BETWEEN_PARTS;
    yield* partOf(conversation);
  }
  yield RESULTS_END;
}

const parseItem = (line: string): unknown => JSON.parse(line.endsWith(',') ? line.slice(0, -1) : line);

/** The lines of a list, up to the one that closes it, which is returned. */
function* itemLines(lines: Iterator<string>): Generator<string, string> {
  for (let next = lines.next(); !next.done; next = lines.next()) {
    if (next.value.startsWith(']')) return next.value;
    yield next.value;
  }
  throw new SyntaxError('the file is cut off');
}

function readMessages(lines: Iterator<string>): { messages: Message[]; closing: string } {
  const messages: Message[] = [];
  for (const items = itemLines(lines); ;) {
    const { done, value } = items.next();
    if (done) return { messages, closing: value };
    messages.push(parseItem(value) as Message);
  }
}

const parseRest = (lastLine: string): Written => parseItem(`{${lastLine.slice('],'.length)}`) as Written;

const textLines = (lines: IteratorObject<Buffer>): IteratorObject<string> =>
  lines.map((bytes) => bytes.toString().trim()).filter(Boolean);

function readConversation(first: string, lines: Iterator<string>): Written {
  if (first !== OPENS_MESSAGES) return parseItem(first) as Written;
  const { messages, closing } = readMessages(lines);
  return { messages, ...parseRest(closing) };
}

/** Reads what a `conversationWriter` gave, and parses only the half that is asked for. */
export function parsePart({ buffer, byteOffset, length }: Uint8Array): {
  messages(): Message[];
  rest(table: readonly Message[]): Conversation;
} {
  const bytes = Buffer.from(buffer, byteOffset, length);
  const lastLine = bytes.lastIndexOf('\n') + 1;
  return {
    messages: () => readMessages(textLines(linesIn(bytes.subarray(0, lastLine + 1))).drop(1)).messages,
    rest(table) {
      const { firstMessage: _, ...conversation } = parseRest(bytes.toString('utf8', lastLine));
      restoreMessages(conversation, table);
      return conversation;
    },
  };
}

/** Swaps each entry's place in the table for the message there. The conversation must be freshly parsed. */
export function restoreMessages({ entries }: Conversation, messages: readonly Message[]): void {
  for (const entry of entries as readonly { message: unknown }[]) {
    if (typeof entry.message === 'number') entry.message = messages[entry.message];
  }
}

type Opened = Omit<WrittenResults, 'conversations'> & { readonly conversations: Iterable<Written | null> };

/** Reads up to the conversations. A file that another program has laid out anew is parsed whole. */
function open(lines: IteratorObject<string>): Opened | null {
  const head: string[] = [];
  let messages: Message[] | undefined;
  function* conversations(): Generator<Written> {
    for (const items = itemLines(lines); ;) {
      const { done, value } = items.next();
      // Parsing the end shows whether it is whole.
      if (done) return void JSON.parse(`{${OPENS_CONVERSATIONS}${[value, ...lines].join('')}`);
      yield readConversation(value, lines);
    }
  }
  for (let next = lines.next(); !next.done; next = lines.next()) {
    if (next.value === OPENS_WHOLE_TABLE) messages = readMessages(lines).messages;
    else if (next.value !== OPENS_CONVERSATIONS) head.push(next.value);
    else {
      const before = JSON.parse(`${head.join('\n')}${OPENS_CONVERSATIONS}]}`);
      return { ...before, ...(messages && { messages }), conversations: conversations() };
    }
  }
  return JSON.parse(head.join('\n'));
}

const isWholeConversation = (each: Written | null): each is Written =>
  Boolean(each?.outcome) &&
  [each?.entries, each?.calls, each?.turns, each?.probes, each?.findings].every(Array.isArray);

function hasWholeHead(opened: Opened): boolean {
  const { criteria, selection, models, strategies, scenarios, notices, conversations } = opened;
  return (
    selection !== undefined &&
    Symbol.iterator in Object(conversations) &&
    [criteria?.gates, models, strategies, scenarios, notices].every(Array.isArray)
  );
}

const FIX = 'Name a folder that `ctxbench run` wrote, or run the suite again.';

/** Reads a scenario at a time, and holds only what `keep` makes of that scenario's conversations. */
export function streamResults<Each extends Brief>(
  file: string,
  keep: (conversations: Conversation[]) => readonly Each[],
): Results<Each> {
  const notWhole = (): Error => new InputError(`${file}: this is not a whole ctxbench results file. ${FIX}`);
  using lines = textLines(linesOf(file));
  try {
    const opened = open(lines);
    if (opened?.format === FORMAT && ![1, VERSION].includes(opened.version)) {
      throw new InputError(
        `${file}: the results have format version ${opened.version}, and this ctxbench reads up to ${VERSION}. Upgrade ctxbench.`,
      );
    }
    if (opened?.format !== FORMAT || !hasWholeHead(opened)) throw notWhole();
    const { format: _, version, messages: wholeTable, conversations, ...head } = opened;
    const kept: (readonly Each[])[] = [];
    let [own, table]: [Conversation[], Message[]] = [[], []];
    for (const written of conversations) {
      if (!isWholeConversation(written)) throw notWhole();
      const { messages, firstMessage, ...conversation } = written;
      if (!Array.isArray(version === 1 ? wholeTable : messages)) throw notWhole();
      if (own[0] && own[0].scenario !== conversation.scenario) {
        kept.push(keep(own));
        [own, table] = [[], []];
      }
      if (version > 1 && firstMessage !== table.length) {
        throw new InputError(
          `${file}: conversations of ${conversation.scenario} were removed or moved, and the others need their messages. ${FIX}`,
        );
      }
      for (const message of messages ?? []) table.push(message);
      restoreMessages(conversation, wholeTable ?? table);
      own.push(conversation);
    }
    return { ...head, conversations: [...kept, own.length > 0 ? keep(own) : []].flat() };
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new InputError(`${file}: cannot read the results: ${messageOf(error)}. ${FIX}`);
  }
}

export const readResults = (file: string): Results => streamResults(file, (conversations) => conversations);

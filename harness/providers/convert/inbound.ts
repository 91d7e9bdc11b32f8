import { InputError } from '../../errors/errors.ts';
import type { Json, JsonObject, MessageDraft, ToolDefinition } from '../../messages/message.ts';
import type { ServerContext } from '../../messages/server-context.ts';
import type { Failure, WireRequest } from '../provider.ts';
import { defined, isObject, without } from './json.ts';

export interface RequestHead {
  readonly path: string;
  /** With lower-case names, as node:http gives them. */
  readonly headers: Readonly<Record<string, string | readonly string[] | undefined>>;
}

/** A message, and where in a request's items it was read from. */
export interface Reading {
  readonly message: MessageDraft;
  /** Its first item, and how many it spans if more than one. */
  readonly at: number;
  readonly span?: number;
  /** Which of the item's parts it is, where an item may hold several messages. */
  readonly parts?: readonly number[];
}

/** Pure conversion of requests that others wrote, and of the answers that they expect. */
export interface Inbound {
  /** One item for each raw message, without stream flags and cache markers. */
  split(body: JsonObject, head: RequestHead): WireRequest & { readonly stream: boolean };
  /**
   * Throws UnreadableItem for a shape that it cannot read. `model` is an id, which decides what images cost.
   */
  read(items: readonly Json[], model?: string): Reading[];
  /** The same, for a caller that needs only the messages. */
  messages(items: readonly Json[], model?: string): MessageDraft[];
  tools(settings: JsonObject): ToolDefinition[];
  server(settings: JsonObject): ServerContext | undefined;
  /** A complete reply as the text of an event stream. */
  events(reply: JsonObject): string;
  /** A request without the ids that `events` made up, which neither a recording nor the provider knows. */
  withoutStandIns?(body: JsonObject): JsonObject;
  errorBody(failure: Failure): JsonObject;
}

const STATUSES: Record<Failure['reason'], number> = {
  overflow: 400,
  rejected: 400,
  fatal: 401,
  unavailable: 503,
};

/** The HTTP status with which to pass a failure on. */
export function statusOf({ reason, status }: Failure): number {
  return status !== undefined && status >= 400 ? status : STATUSES[reason];
}

export function unreadable(problem: string): never {
  throw new InputError(problem);
}

export function objectIn(value: Json | undefined, what: string): JsonObject {
  return isObject(value) ? value : unreadable(`${what} must be an object`);
}

export function objectsIn(value: Json | undefined, what: string): JsonObject[] {
  if (value === undefined || value === null) return [];
  if (!Array.isArray(value)) unreadable(`${what} must be a list`);
  return value.map((each) => objectIn(each, `each entry of ${what}`));
}

export function nameIn(owner: Json | undefined, what: string): string {
  const { name } = objectIn(owner, what);
  return typeof name === 'string' && name !== '' ? name : unreadable(`${what} has no name`);
}

export function idIn(id: Json | undefined): string | undefined {
  return (typeof id === 'string' && id !== '') || typeof id === 'number' ? String(id) : undefined;
}

export class UnreadableItem extends InputError {
  readonly at: number;
  readonly problem: string;

  constructor(at: number, problem: string) {
    super(`message ${at + 1}: ${problem}`);
    this.at = at;
    this.problem = problem;
  }
}

/** Runs `read` on each raw message, and adds the message's place to what it finds wrong. */
export function eachMessage(items: readonly Json[], read: (item: Json, at: number) => void): void {
  for (const [at, item] of items.entries()) {
    try {
      read(item, at);
    } catch (error) {
      throw error instanceof InputError ? new UnreadableItem(at, error.message) : error;
    }
  }
}

export function roleIn({ role }: JsonObject): 'system' | 'user' | 'assistant' {
  if (role === 'system' || role === 'user' || role === 'assistant') return role;
  if (role === 'developer') return 'system';
  return unreadable(role === undefined ? 'it has no role' : `the role ${JSON.stringify(role)} is unknown`);
}

export function partText(part: Json): string {
  if (typeof part === 'string') return part;
  const { type, text, refusal } = objectIn(part, 'each part of its content');
  const words = text ?? refusal;
  if (typeof words === 'string') return words;
  // Mistral puts reasoning among the parts of a reply.
  if (type === 'thinking') return '';
  if (typeof type !== 'string' || type.endsWith('text')) unreadable('a part of its content has no text');
  return `[${type.replace(/^input_|_url$/g, '')}]`;
}

/** Text parts joined; any other part becomes a note such as `[image]`. */
export function contentText(content: Json | undefined): string {
  if (content === undefined || content === null) return '';
  if (typeof content === 'string') return content;
  if (!Array.isArray(content)) unreadable('its content must be text or a list of parts');
  return content
    .map(partText)
    .filter((text) => text !== '')
    .join('\n');
}

/** A message, block or tool without cache markers. Arguments and schemas may use the same names, and stay. */
export function unmarked(value: Json): Json {
  if (Array.isArray(value)) return value.map(unmarked);
  if (!isObject(value)) return value;
  const fields = without(value, 'cache_control', 'prompt_cache_breakpoint');
  return Array.isArray(fields.content) ? { ...fields, content: unmarked(fields.content) } : fields;
}

export function toolOf(tool: JsonObject, schema: Json | undefined): ToolDefinition {
  return defined<ToolDefinition>({
    name: nameIn(tool, 'a tool'),
    description: typeof tool.description === 'string' ? tool.description : undefined,
    parameters: isObject(schema) ? schema : undefined,
  });
}

/** Results name the tool of the latest call with their id. */
function withToolNames(readings: readonly Reading[]): Reading[] {
  const names = new Map<string | undefined, string>();
  return readings.map((reading) => {
    const { message } = reading;
    for (const { id, name } of message.toolCalls ?? []) names.set(id, name);
    const toolName =
      message.role === 'tool' ? (message.toolName ?? names.get(message.toolCallId)) : undefined;
    return { ...reading, message: defined({ ...message, toolName }) };
  });
}

/** Both ways to read a provider's items, from a function that leaves results unnamed. */
export function readersOf(readItems: Inbound['read']): Pick<Inbound, 'read' | 'messages'> {
  const read: Inbound['read'] = (items, model) => withToolNames(readItems(items, model));
  return { read, messages: (items, model) => read(items, model).map(({ message }) => message) };
}

export const dataEvent = (data: JsonObject): string => `data: ${JSON.stringify(data)}\n\n`;
export const namedEvent = (data: JsonObject): string => `event: ${data.type}\n${dataEvent(data)}`;

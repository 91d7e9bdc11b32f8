import type { Content, FunctionCall, FunctionDeclaration, Part } from '@google/genai';
import type { Json, JsonObject, MessageDraft } from '../../messages/message.ts';
import { CallIds, wordCharacters } from '../convert/call-ids.ts';
import { defined, listOf, nonEmpty, shaped, unlessSame, withField, without } from '../convert/json.ts';
import { keyedParams } from '../convert/params.ts';
import { isBlank, NO_TEXT, splitSystem } from '../convert/text.ts';
import { inputObject, schemaOf } from '../convert/tool-input.ts';
import type { Model } from '../model.ts';
import type { RequestOptions, Wire, WireRequest } from '../provider.ts';
import { functionCallsIn, idOf, NO_SIGNATURE, read } from './read.ts';

export type Item = Required<Content>;

/** What the REST body holds beside `generationConfig`, although the SDK's `config` mixes the two. */
const TOP_LEVEL = [
  'tools',
  'toolConfig',
  'safetySettings',
  'cachedContent',
  'serviceTier',
  'store',
  'labels',
];
const BEFORE_SIGNATURES = /gemini-[12]\./;
const OPENING_TURN: Item = { role: 'user', parts: [{ text: '(continue)' }] };

function settings(model: Model, options: RequestOptions): JsonObject {
  const { config, generationConfig, ...flat } = keyedParams(model);
  const params = { ...flat, ...shaped<JsonObject>(config), ...shaped<JsonObject>(generationConfig) };
  const generation = without(params, ...TOP_LEVEL);
  const maxOutputTokens = options.maxOutputTokens ?? params.maxOutputTokens ?? model.maxOutputTokens;
  const merged = defined({ ...generation, maxOutputTokens });
  const functionDeclarations = options.tools.map((tool) =>
    defined<FunctionDeclaration>({
      name: tool.name,
      description: tool.description,
      parametersJsonSchema: tool.parameters && schemaOf(tool),
    }),
  );
  const tools = functionDeclarations.length > 0 ? [{ functionDeclarations }] : [];
  return defined({
    model: model.id,
    ...without(params, ...Object.keys(generation)),
    generationConfig: Object.keys(merged).length > 0 ? merged : undefined,
    tools: nonEmpty([...tools, ...listOf(params.tools)]),
  });
}

function contentOf(message: MessageDraft): Item {
  const { role, content: text, native, toolCalls } = message;
  if (role === 'tool') {
    const response = message.isError ? { error: text } : { output: text };
    const functionResponse = defined({ id: message.toolCallId, name: message.toolName, response });
    return { role: 'user', parts: [{ functionResponse }] };
  }
  if (role !== 'assistant') return { role, parts: [{ text }] };
  if (native?.provider === 'gemini') return { role: 'model', parts: shaped(native.items) };
  const calls = (toolCalls ?? []).map(
    ({ id, name, input }): Part => ({ functionCall: { id, name, args: inputObject(input) } }),
  );
  return { role: 'model', parts: text === '' ? calls : [{ text }, ...calls] };
}

const item = (message: MessageDraft): Json => shaped(contentOf(message));

const isEmpty = ({ text, thoughtSignature }: Part): boolean =>
  text !== undefined && isBlank(text) && !thoughtSignature;

/** Gemini 3 checks the signature of the first call in each round. */
function signed(parts: Part[]): Part[] {
  if (parts.some((part) => part.thoughtSignature)) return parts;
  const first = parts.findIndex((part) => part.functionCall);
  return parts.map((part, at) => (at === first ? { thoughtSignature: NO_SIGNATURE, ...part } : part));
}

/** The calls that still wait for a response, each under the id that our messages know it by. */
type Waiting = { readonly knownAs: string; readonly call: FunctionCall }[];

function withUniqueId(part: Part, ids: CallIds): Part {
  const call = part.functionCall;
  return call?.id === undefined
    ? part
    : withField(part, 'functionCall', withField(call, 'id', ids.call(call.id)));
}

/** A response must carry its call's name, and an id only if the call has one. */
function answering(part: Part, waiting: Waiting): Part {
  const at = waiting.findIndex(({ knownAs }) => knownAs === part.functionResponse?.id);
  const call = at === -1 ? undefined : waiting.splice(at, 1)[0]?.call;
  const response = part.functionResponse;
  if (!call || (response?.id === call.id && response?.name === call.name)) return part;
  return { ...part, functionResponse: defined({ ...response, id: call.id, name: call.name }) };
}

/** The turns as the API accepts them: valid ids, signed calls, no blank text, and a round's responses in one turn. */
export function contentsOf(items: readonly Item[], model: Model): Item[] {
  const needsSignatures = !BEFORE_SIGNATURES.test(model.id);
  const ids = new CallIds(64, wordCharacters);
  const contents: Item[] = [];
  let waiting: Waiting = [];
  for (const item of items) {
    const { role, parts: given } = item;
    const holding = (parts: Part[]): Item =>
      withField(role === 'system' ? { ...item, role: 'user' } : item, 'parts', unlessSame(given, parts));
    const parts = given.filter((part) => !isEmpty(part)).map((part) => withUniqueId(part, ids));
    const last = contents.at(-1);
    if (role === 'model') {
      const known = functionCallsIn(given);
      waiting = functionCallsIn(parts).map((call, at) => ({ knownAs: idOf(known[at], at), call }));
      // A call must follow a user's turn, which a cut or a summary may have taken away.
      if (waiting.length > 0 && (!last || last.role === 'model'))
        contents.push(structuredClone(OPENING_TURN));
      if (parts.length > 0) contents.push(holding(needsSignatures ? signed(parts) : parts));
    } else if (parts.some((part) => part.functionResponse)) {
      const responses = parts.map((part) => (part.functionResponse ? answering(part, waiting) : part));
      if (!last?.parts[0]?.functionResponse) contents.push(holding(responses));
      else contents[contents.length - 1] = { ...last, parts: last.parts.concat(responses) };
    } else if (parts.length > 0 || role !== 'system') {
      contents.push(holding(nonEmpty(parts) ?? [{ text: NO_TEXT }]));
    }
  }
  return contents;
}

/** The REST body, with the model's id beside it. */
function body(request: WireRequest, model: Model): JsonObject {
  const { system, rest } = splitSystem(shaped<Item[]>(request.items), ({ role, parts }) =>
    role === 'system' ? parts.map(({ text }) => text).join('\n\n') : undefined,
  );
  return defined({
    ...request.settings,
    systemInstruction: system === undefined ? undefined : { parts: [{ text: system }] },
    contents: contentsOf(rest, model),
  });
}

export const geminiWire: Wire = { settings, item, body, read };

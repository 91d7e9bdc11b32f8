import {
  constructFromEvents,
  EVENT_ID,
  type Event,
  getScalarValue,
  parseEvents,
  SCALAR_STYLE,
  YAMLException,
} from 'js-yaml';
import { InputError } from '../errors/errors.ts';
import type { Path } from './path.ts';
import { rootValue, SPELLING_SCHEMA } from './spelling.ts';
import { explainSyntax } from './syntax-errors.ts';

/** What aliases may add to a document once they are expanded. */
export const MAX_ALIAS_VALUES = 1_000_000;
export const MAX_ALIAS_CHARACTERS = 100_000_000;

interface Parsed {
  readonly source: string;
  readonly events: Event[];
}

/** Pasted JSON puts its closing bracket under the key, one column left of where YAML allows it. */
function withClosersIndented(text: string): Parsed {
  const closer = /^ *[\]}]/gm;
  const trial = text.replace(closer, ' $&');
  const blocks = parseEvents(trial, {})
    .filter((event) => event.type === EVENT_ID.SCALAR)
    .filter(({ style }) => style === SCALAR_STYLE.LITERAL_BLOCK || style === SCALAR_STYLE.FOLDED_BLOCK);
  let next = 0;
  // Inside a block of text the bracket is the user's own, and goes back where it was.
  const source = trial.replace(closer, (line: string, start: number) => {
    const at = start + line.length - 1;
    while ((blocks[next]?.valueEnd ?? Infinity) <= at) next++;
    return (blocks[next]?.valueStart ?? Infinity) <= at ? line.slice(1) : line;
  });
  return { source, events: parseEvents(source, {}) };
}

function eventsOf(source: string): Parsed {
  try {
    return { source, events: parseEvents(source, {}) };
  } catch (error) {
    if (error instanceof YAMLException && error.reason === 'deficient indentation')
      return withClosersIndented(source);
    throw error;
  }
}

/** Where a node starts; -1 for an empty scalar or an event that is no node. */
function startOf(event: Event | undefined): number {
  if (event?.type === EVENT_ID.SCALAR) return event.valueStart;
  if (event?.type === EVENT_ID.ALIAS) return event.anchorStart;
  return event && 'start' in event ? event.start : -1;
}

/** Adds up what the aliases expand to without expanding them, so that a bomb costs nothing. */
function checkAliases({ source, events }: Parsed): void {
  type Size = { values: number; characters: number };
  const anchors = new Map<string, Size>();
  const open: Size[] = [];
  const added: Size = { values: 0, characters: 0 };
  const add = (total: Size | undefined, size: Size | undefined): void => {
    if (!total || !size) return;
    total.values += size.values;
    total.characters += size.characters;
  };
  for (const event of events) {
    if (event.type === EVENT_ID.DOCUMENT) continue;
    if (event.type === EVENT_ID.POP) {
      const closed = open.pop();
      add(open.at(-1), closed);
      continue;
    }
    const name = source.slice(event.anchorStart, event.anchorEnd);
    if (event.type === EVENT_ID.ALIAS) {
      const size = anchors.get(name);
      if (size && open.includes(size)) YAMLException.throwAt(source, event.anchorStart, 'alias loop');
      add(open.at(-1), size);
      add(added, size);
      if (added.values > MAX_ALIAS_VALUES || added.characters > MAX_ALIAS_CHARACTERS) {
        YAMLException.throwAt(source, event.anchorStart, 'alias limit');
      }
      continue;
    }
    const isScalar = event.type === EVENT_ID.SCALAR;
    const size = { values: 1, characters: isScalar ? event.valueEnd - event.valueStart : 0 };
    if (name !== '') anchors.set(name, size);
    if (isScalar) add(open.at(-1), size);
    else open.push(size);
  }
}

/** YAML would silently read `Where is order #4471?` as `Where is order`. */
function checkHashes({ source, events }: Parsed): void {
  for (const event of events) {
    if (event.type !== EVENT_ID.SCALAR || event.style !== SCALAR_STYLE.PLAIN || event.valueEnd < 0) continue;
    if (!source.startsWith(' #', event.valueEnd)) continue;
    const after = source.charAt(event.valueEnd + 2);
    const isProse = source.slice(event.valueStart, event.valueEnd).includes(' ');
    if ((isProse ? /[\p{L}\d]/u : /\d/).test(after))
      YAMLException.throwAt(source, event.valueEnd, 'hash in text');
  }
}

/** A stray `---` at either end of a file makes an empty document, which does not count. */
function onlyDocument({ source, events }: Parsed): Event[] {
  const starts: number[] = [];
  events.forEach((event, at) => {
    if (event.type === EVENT_ID.DOCUMENT && startOf(events[at + 1]) !== -1) starts.push(at);
  });
  const [first, second] = starts;
  if (first === undefined) YAMLException.throwAt(source, 0, 'no document');
  if (second !== undefined) YAMLException.throwAt(source, startOf(events[second + 1]), 'second document');
  return events.slice(first);
}

/** The value of a YAML or JSON text. `label` names the file in errors. */
export function parseYaml(text: string, label: string): unknown {
  try {
    const parsed = eventsOf(text);
    if (parsed.events.some((event) => event.type === EVENT_ID.ALIAS)) checkAliases(parsed);
    checkHashes(parsed);
    const options = { source: parsed.source, schema: SPELLING_SCHEMA, maxTotalMergeKeys: MAX_ALIAS_VALUES };
    return rootValue(constructFromEvents(onlyDocument(parsed), options)[0]);
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    const { line, message } = explainSyntax(error);
    throw new InputError(`${label}:${line}: ${message}`);
  }
}

/** The line of the part at `path`, or of the nearest thing that holds it. It parses again: only errors need it. */
export function lineOf(text: string, path: Path): number {
  const parsed = eventsOf(text);
  const events = onlyDocument(parsed);
  const after = (node: number): number => {
    let depth = 0;
    let at = node;
    do {
      const type = events[at++]?.type;
      if (type === EVENT_ID.MAPPING || type === EVENT_ID.SEQUENCE) depth++;
      else if (type === EVENT_ID.POP) depth--;
    } while (depth > 0);
    return at;
  };
  let node = 1;
  let offset = startOf(events[node]);
  for (const key of path) {
    const inMapping = events[node]?.type === EVENT_ID.MAPPING;
    if (!inMapping && events[node]?.type !== EVENT_ID.SEQUENCE) break;
    let child = node + 1;
    for (let index = 0; events[child]?.type !== EVENT_ID.POP; index++) {
      const event = events[child];
      const name =
        inMapping && event?.type === EVENT_ID.SCALAR ? getScalarValue(parsed.source, event) : index;
      if (name === key) break;
      child = inMapping ? after(after(child)) : after(child);
    }
    if (events[child]?.type === EVENT_ID.POP) break;
    offset = Math.max(offset, startOf(events[child]));
    node = inMapping ? after(child) : child;
  }
  return parsed.source.slice(0, offset).split('\n').length;
}

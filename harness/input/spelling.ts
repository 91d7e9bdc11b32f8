import {
  boolCoreTag,
  CORE_SCHEMA,
  floatCoreTag,
  intCoreTag,
  mapTag,
  mergeTag,
  NOT_RESOLVED,
  nullCoreTag,
  type ScalarTagDefinition,
  type Schema,
  seqTag,
} from 'js-yaml';

/** A scalar that would not print as it was typed, such as 007, on its way into a list or mapping. */
class Spelt {
  readonly value: unknown;
  readonly text: string;

  constructor(value: unknown, text: string) {
    this.value = value;
    this.text = text;
  }
}

const spellings = new WeakMap<object, Map<string, string>>();

/** How a number, boolean or null in a parsed list or mapping was typed, if not as it prints. */
export function spellingOf(parent: unknown, key: unknown): string | undefined {
  return spellings.get(parent as object)?.get(String(key));
}

function keepingSpelling(tag: ScalarTagDefinition<unknown>): ScalarTagDefinition {
  return {
    ...tag,
    resolve(text, isExplicit, tagName) {
      const value = tag.resolve(text, isExplicit, tagName);
      if (value === NOT_RESOLVED || String(value) === text) return value;
      // A long id would lose its last digits as a number.
      return /^\d+$/.test(text) && !Number.isSafeInteger(value) ? text : new Spelt(value, text);
    },
  };
}

function unwrap(parent: object, key: unknown, item: unknown): unknown {
  if (!(item instanceof Spelt)) {
    // This value may replace one that a merge brought in.
    spellings.get(parent)?.delete(String(key));
    return item;
  }
  spellings.set(parent, (spellings.get(parent) ?? new Map()).set(String(key), item.text));
  return item.value;
}

const keyText = (key: unknown): unknown => (key instanceof Spelt ? key.text : key);

/** YAML 1.2 with merge keys. It yields plain values, and notes their spelling on the side. */
export const SPELLING_SCHEMA: Schema = CORE_SCHEMA.withTags(
  [nullCoreTag, boolCoreTag, intCoreTag, floatCoreTag].map(keepingSpelling),
  mergeTag,
  { ...seqTag, addItem: (list, item, index) => seqTag.addItem(list, unwrap(list, index, item), index) },
  {
    ...mapTag,
    has: (map, key) => mapTag.has(map, keyText(key)),
    addPair: (map, key, item) => mapTag.addPair(map, keyText(key), unwrap(map, keyText(key), item)),
    get(map, key) {
      const text = spellingOf(map, key);
      return text === undefined ? mapTag.get(map, key) : new Spelt(mapTag.get(map, key), text);
    },
  },
);

/** The root of a parsed document, which has no parent to unwrap it. */
export const rootValue = (root: unknown): unknown => (root instanceof Spelt ? root.value : root);

/** Compact JSON in which numbers read as they were typed: 3.10 stays 3.10, and 007 becomes "007". */
export function jsonAsTyped(value: unknown): string {
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  const write = (key: string | number, item: unknown): string => {
    const text = typeof item === 'number' ? spellingOf(value, key) : undefined;
    if (text === undefined) return jsonAsTyped(item);
    return /^-?(0|[1-9]\d*)(\.\d+)?(e[-+]?\d+)?$/i.test(text) ? text : JSON.stringify(text);
  };
  if (Array.isArray(value)) return `[${value.map((item, index) => write(index, item)).join(',')}]`;
  const pairs = Object.entries(value).map(([key, item]) => `${JSON.stringify(key)}:${write(key, item)}`);
  return `{${pairs.join(',')}}`;
}

import type { Json, JsonObject } from '../../harness/messages/message.ts';
import { isObject, listOf } from '../../harness/providers/convert/json.ts';

/** The value at a dotted path. Traces and flattened exports keep some dots in the keys themselves. */
export function fieldAt(value: unknown, path: string): Json | undefined {
  if (!isObject(value)) return undefined;
  if (Object.hasOwn(value, path)) return value[path] ?? undefined;
  for (let dot = path.indexOf('.'); dot !== -1; dot = path.indexOf('.', dot + 1)) {
    const key = path.slice(0, dot);
    const found = Object.hasOwn(value, key) ? fieldAt(value[key], path.slice(dot + 1)) : undefined;
    if (found !== undefined) return found;
  }
  return undefined;
}

function firstAt<Value extends Json>(accepts: (found: Json) => found is Value) {
  return (value: unknown, ...paths: readonly string[]): Value | undefined => {
    for (const path of paths) {
      const found = fieldAt(value, path);
      if (found !== undefined && accepts(found)) return found;
    }
    return undefined;
  };
}

// Each gives the first value of its type among the paths, since a field's name varies between versions.
export const anyAt = firstAt((found): found is Json => found !== '');
export const textAt = firstAt((found): found is string => typeof found === 'string' && found !== '');
const countAt = firstAt((found): found is number | string =>
  typeof found === 'number' ? found >= 0 : typeof found === 'string' && /^\d+(\.\d+)?$/.test(found),
);
export const objectAt = firstAt(isObject);

/** Exports from databases and trace collectors write large integers as text. */
export function numberAt(value: unknown, ...paths: readonly string[]): number | undefined {
  const found = countAt(value, ...paths);
  return found === undefined ? undefined : Number(found);
}

export const objectsAt = (value: unknown, path: string): JsonObject[] =>
  listOf<Json>(fieldAt(value, path)).filter(isObject);

export function idAt(value: unknown, ...paths: readonly string[]): string | undefined {
  return textAt(value, ...paths) ?? numberAt(value, ...paths)?.toString();
}

/** Traces and database exports store lists and objects as JSON text, sometimes twice over. */
export function unquoted(value: Json | undefined): Json | undefined {
  if (typeof value !== 'string' || !/^\s*[[{"]/.test(value)) return value;
  try {
    return unquoted(JSON.parse(value));
  } catch {
    return value;
  }
}

/** A tool's result as a model reads it. */
export const resultText = (value: Json | undefined): string =>
  typeof value === 'string' ? value : value === undefined || value === null ? '' : JSON.stringify(value);

/** The value of a field, from the first of a chat's records that has it. */
export function fieldOf({ fields }: { readonly fields: readonly unknown[] }, path: string): unknown {
  for (const owner of fields) {
    const value = fieldAt(owner, path);
    if (value !== undefined) return value;
  }
  return undefined;
}

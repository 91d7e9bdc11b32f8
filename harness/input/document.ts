import type * as z from 'zod';
import { InputError } from '../errors/errors.ts';
import { lineOf, parseYaml } from './parse-yaml.ts';
import { type Path, placeOf, valueAt, withValues } from './path.ts';
import { parsePlainJson } from './plain-json.ts';
import { readText, shownPath } from './read-text.ts';
import { problemsOf, wordIssue } from './schema-errors.ts';
import { spellingOf } from './spelling.ts';

export type { Path };

/** A user's YAML or JSON file, or an object passed to the library. */
export interface Document {
  readonly value: unknown;
  /**
   * Validates the part at `path`, or throws an InputError. Where the schema takes only text,
   * a number or boolean is the text that was typed: `007` stays `007`.
   */
  parse<Schema extends z.ZodType>(schema: Schema, path?: Path): z.output<Schema>;
  /** Reads `file:line: place: message`. The message says what is wrong, then the fix. */
  error(path: Path, message: string): InputError;
}

function createDocument(value: unknown, locate: (path: Path) => string, nullIsText: boolean): Document {
  const error = (path: Path, message: string): InputError =>
    new InputError([locate(path), placeOf(path), message].filter((part) => part !== '').join(': '));

  function textAt(path: Path): string | undefined {
    const scalar = valueAt(value, path);
    const isTyped =
      typeof scalar === 'number' || typeof scalar === 'boolean' || (scalar === null && nullIsText);
    return isTyped
      ? (spellingOf(valueAt(value, path.slice(0, -1)), path.at(-1)) ?? String(scalar))
      : undefined;
  }

  function parse<Schema extends z.ZodType>(schema: Schema, path: Path = []): z.output<Schema> {
    let part = valueAt(value, path);
    const retyped = new Set<string>();
    for (;;) {
      const result = schema.safeParse(part, { error: wordIssue });
      if (result.success) return result.data;
      // The schema's own complaints say where it wants text, so this works for any schema.
      const problems = problemsOf(result.error.issues, path, { value, textAt });
      const texts = problems.filter(
        (problem) => problem.text !== undefined && !retyped.has(placeOf(problem.path)),
      );
      if (texts.length === 0) {
        // A misspelt key also leaves the right one missing; the spelling is the cause.
        const first = problems.find((problem) => problem.isUnknownKey) ?? problems[0];
        throw error(first?.path ?? path, first?.message ?? result.error.message);
      }
      for (const problem of texts) retyped.add(placeOf(problem.path));
      part = withValues(
        part,
        texts.map((problem) => [problem.path.slice(path.length), problem.text]),
      );
    }
  }

  return { value, parse, error };
}

/** Reads a YAML or JSON file. */
export function readDocument(file: string): Document {
  const label = shownPath(file);
  const text = readText(file);
  // Programs write JSON's null for "no value", never for the word.
  const nullIsText = !/\.json$/i.test(file);
  return createDocument(
    parsePlainJson(text) ?? parseYaml(text, label),
    (path) => `${label}:${lineOf(text, path)}`,
    nullIsText,
  );
}

/** Wraps a value that came from code. `label` stands in errors where the file and line would. */
export function documentOf(value: unknown, label: string): Document {
  return createDocument(value, () => label, false);
}

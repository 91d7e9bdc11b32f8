import { existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import * as z from 'zod';
import { type Document, type Path, readDocument } from '../harness/input/document.ts';
import { valueAt } from '../harness/input/path.ts';
import { shownPath } from '../harness/input/read-text.ts';
import { didYouMean } from '../harness/input/suggest.ts';
import type { Scenario } from '../harness/scenario/scenario.ts';
import { builtInNames, listBuiltIns, readBuiltIn } from './built-ins.ts';
import { parseScenario } from './compile.ts';
import { listOf } from './compile-expectation.ts';
import { generatorSpecSchema } from './generators/generator-spec.ts';
import type { Bulk } from './importers/bulk.ts';
import { importSpecSchema } from './importers/import-spec.ts';
import type { LoadedScenarios } from './loaded.ts';
import { scenarioFileSchema } from './schema.ts';

export { listBuiltIns, scenarioFileSchema };

const referenceSchema = z.string().min(1).describe('The name of a built-in scenario, a path or a glob.');

const tagSchema = z.strictObject({
  tag: z
    .union([z.string(), z.array(z.string()).min(1)])
    .describe('Every built-in scenario with this tag, or with any of these.'),
});

/** One entry of a suite's `scenarios` list. */
export const scenarioEntrySchema = z.union([
  referenceSchema,
  tagSchema,
  generatorSpecSchema,
  importSpecSchema,
  scenarioFileSchema,
]);

function withTag(document: Document, path: Path): Scenario[] {
  const wanted = listOf(document.parse(tagSchema, path).tag);
  const library = listBuiltIns();
  const tags = [...new Set(library.flatMap((scenario) => scenario.tags))].sort();
  const unknown = wanted.find((tag) => !tags.includes(tag));
  if (unknown !== undefined) {
    throw document.error(
      [...path, 'tag'],
      `no built-in scenario has the tag "${unknown}". ${didYouMean(unknown, tags)}`,
    );
  }
  return library.filter((scenario) => scenario.tags.some((tag) => wanted.includes(tag)));
}

async function filesOf(
  reference: string,
  document: Document,
  path: Path,
  baseDir: string,
): Promise<string[]> {
  // A real file wins over a glob, since a name may hold brackets.
  const file = resolve(baseDir, reference);
  if (existsSync(file)) {
    if (!statSync(file).isDirectory()) return [file];
    throw document.error(
      path,
      `"${reference}" is a folder. For the files in it, write ${reference.replace(/\/$/, '')}/*.yaml.`,
    );
  }
  if (!/[/\\.*]/.test(reference)) {
    throw document.error(
      path,
      `no built-in scenario or file is named "${reference}". ${didYouMean(reference, builtInNames())}`,
    );
  }
  const { glob } = await import('tinyglobby');
  const files = await glob(reference, { cwd: baseDir, absolute: true, expandDirectories: false });
  if (files.length > 0) return files.sort();
  throw document.error(
    path,
    `no file matches "${reference}". Check the path, which is relative to ${resolve(baseDir)}.`,
  );
}

async function fromReference(document: Document, path: Path, baseDir: string): Promise<Scenario[]> {
  const reference = document.parse(referenceSchema, path);
  if (builtInNames().includes(reference)) return [readBuiltIn(reference)];
  const fileOfName = new Map<string, string>();
  return (await filesOf(reference, document, path, baseDir)).map((file) => {
    const source = readDocument(file);
    const scenario = parseScenario(source);
    const other = fileOfName.get(scenario.name);
    if (other)
      throw source.error(
        ['name'],
        `"${scenario.name}" is also the name in ${shownPath(other)}. Rename one of them.`,
      );
    fileOfName.set(scenario.name, file);
    return scenario;
  });
}

async function generate(document: Document, path: Path): Promise<Scenario[]> {
  return document.parse(generatorSpecSchema, path).generate === 'agent'
    ? (await import('./generators/agent.ts')).generateAgentRuns(document, path)
    : (await import('./generators/needle.ts')).generateNeedles(document, path);
}

/** Loads the entry at `path` of a suite's `scenarios` list. Its file paths are relative to `baseDir`. */
export async function loadScenarioEntry(
  document: Document,
  path: Path,
  baseDir: string,
  bulk?: Bulk,
): Promise<LoadedScenarios> {
  const entry = valueAt(document.value, path);
  const loaded = (scenarios: Scenario[]): LoadedScenarios => ({ scenarios, notices: [] });
  if (typeof entry !== 'object' || entry === null)
    return loaded(await fromReference(document, path, baseDir));
  if ('from' in entry)
    return (await import('./importers/import.ts')).importScenarios(document, path, baseDir, bulk);
  if ('generate' in entry) return loaded(await generate(document, path));
  if ('tag' in entry && !('turns' in entry)) return loaded(withTag(document, path));
  // With its telling key misspelt, an entry is reported against the form that it is nearest to.
  if (!Array.isArray(valueAt(entry, ['turns']))) document.parse(scenarioEntrySchema, path);
  return loaded([parseScenario(document, path)]);
}

import type { Document, Path } from '../harness/input/document.ts';
import { valueAt } from '../harness/input/path.ts';
import { jsonAsTyped } from '../harness/input/spelling.ts';
import { suggest } from '../harness/input/suggest.ts';
import type { ScenarioTool, ScriptedResult } from '../harness/scenario/scenario.ts';
import { matchedResultSchema, type ToolSpec } from './schema.ts';

/** Data is written from the document itself, where numbers still have their spelling. */
export function resultText(result: unknown, document: Document, path: Path): string {
  return typeof result === 'string' ? result : jsonAsTyped(valueAt(document.value, path));
}

/** Any mapping is valid data, so a `{ when, result }` with a slip in it must be caught here or be sent as it is. */
function isMeantToMatch(result: unknown): boolean {
  if (typeof result !== 'object' || result === null || Array.isArray(result)) return false;
  const keys = Object.keys(result).map((key) => suggest(key, ['when', 'result']));
  if (keys.length === 2 && keys.includes('when') && keys.includes('result')) return true;
  return 'when' in result && typeof result.when === 'object' && ('result' in result || keys.length === 1);
}

function compileResult(result: unknown, document: Document, path: Path): ScriptedResult {
  if (!isMeantToMatch(result)) return { result: resultText(result, document, path) };
  const matched = document.parse(matchedResultSchema, path);
  return { when: matched.when, result: resultText(matched.result, document, [...path, 'result']) };
}

export function compileTools(specs: readonly ToolSpec[], document: Document, path: Path): ScenarioTool[] {
  const names = new Set<string>();
  return specs.map(({ results = [], ...definition }, index) => {
    if (names.has(definition.name)) {
      throw document.error(
        [...path, index, 'name'],
        `two tools are named "${definition.name}". Rename or remove one.`,
      );
    }
    names.add(definition.name);
    return {
      ...definition,
      results: results.map((result, at) => compileResult(result, document, [...path, index, 'results', at])),
    };
  });
}

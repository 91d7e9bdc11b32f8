import { readFileSync } from 'node:fs';
import { InputError, messageOf } from '../errors/errors.ts';
import { type PackedResults, packResults, RESULTS_FORMAT, RESULTS_VERSION, unpackResults } from './pack.ts';
import type { Results } from './results.ts';

function* listJson(key: string, values: readonly unknown[]): Generator<string> {
  yield `,\n"${key}":[`;
  for (const [at, value] of values.entries()) yield `${at > 0 ? ',' : ''}\n${JSON.stringify(value)}`;
  yield '\n]';
}

/** The text of results.json in pieces, with a line for each message and conversation. */
export function* resultsJson(results: Results): Generator<string> {
  const { messages, conversations, ...head } = packResults(results);
  yield JSON.stringify(head).slice(0, -1);
  yield* listJson('messages', messages);
  yield* listJson('conversations', conversations);
  yield '}\n';
}

function isWhole({
  criteria,
  selection,
  models,
  strategies,
  scenarios,
  notices,
  messages,
  conversations,
}: PackedResults): boolean {
  return (
    selection !== undefined &&
    [criteria?.gates, models, strategies, scenarios, notices, messages, conversations].every(Array.isArray) &&
    conversations.every(
      (each) =>
        each?.outcome &&
        [each.entries, each.calls, each.turns, each.probes, each.findings].every(Array.isArray),
    )
  );
}

export function readResults(file: string): Results {
  const fix = 'Name a folder that `ctxbench run` wrote, or run the suite again.';
  let packed: PackedResults | null;
  try {
    packed = JSON.parse(new TextDecoder().decode(readFileSync(file)));
  } catch (error) {
    throw new InputError(`${file}: cannot read the results: ${messageOf(error)}. ${fix}`);
  }
  if (packed?.format === RESULTS_FORMAT && packed.version !== RESULTS_VERSION) {
    throw new InputError(
      `${file}: the results have format version ${packed.version}, and this ctxbench reads ${RESULTS_VERSION}. Upgrade ctxbench.`,
    );
  }
  if (packed?.format !== RESULTS_FORMAT || !isWhole(packed)) {
    throw new InputError(`${file}: this is not a whole ctxbench results file. ${fix}`);
  }
  return unpackResults(packed);
}

/** Turns what `tune` is given into a suite, and writes that suite out again with the choice in it. */

import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, relative, resolve, sep } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { dump } from 'js-yaml';
import { InputError } from '../../harness/errors/errors.ts';
import { documentOf, readDocument } from '../../harness/input/document.ts';
import { valueAt } from '../../harness/input/path.ts';
import { jsonAsTyped } from '../../harness/input/spelling.ts';
import type { JsonObject } from '../../harness/messages/message.ts';
import { isObject, without } from '../../harness/providers/convert/json.ts';
import { resolveModel } from '../../harness/providers/resolve-model.ts';
import { scrubJson } from '../../harness/providers/transport/secrets.ts';
import type { Bulk } from '../../scenarios/importers/bulk.ts';
import { resolveStrategyEntry } from '../../strategies/resolve.ts';
import { variantsOf } from '../../strategies/sweep.ts';
import { secretsOfRun } from '../run/without-secrets.ts';
import { DEFAULT_SUITE, loadSuite, type Suite, type SuiteSource } from '../suite/load-suite.ts';
import { suiteSchema } from '../suite/schema.ts';
import type { SuiteInput } from '../suite/suite-input.ts';

export interface Source {
  /** Files, folders or globs of logs, or a LoCoMo or LongMemEval file. */
  readonly logs?: readonly string[];
  /** In place of `logs`: a file, or the same keys as an object. Default: `ctxbench.yaml`. */
  readonly suite?: SuiteSource;
  /** The model to price with, or the name of one of the suite's. Default: the suite's, or each log's own. */
  readonly model?: string;
  /** A field of the logs. Chats that share its value count as one unit of evidence. */
  readonly groupBy?: string;
}

export interface Opened {
  readonly suite: Suite;
  /** The suite's keys, with paths that start from `suite.dir`. */
  readonly written: SuiteInput;
}

const HEAD_BYTES = 65_536;
/** Keys that only these files have. Inside a string the quotes would be escaped. */
const BENCHMARKS = [
  ['locomo', /"dia_id"\s*:|"evidence"\s*:\s*\[\s*"D\d/],
  ['longmemeval', /"haystack_(dates|sessions)"\s*:/],
] as const;

/** The start of a file. Empty for a folder or a glob. */
function headOf(path: string): string {
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return '';
  const file = openSync(path, 'r');
  try {
    const head = Buffer.alloc(HEAD_BYTES);
    return head.toString('utf8', 0, readSync(file, head));
  } finally {
    closeSync(file);
  }
}

export function isSuiteFile(path: string): boolean {
  if (/\.ya?ml$/i.test(path)) return true;
  return (
    /\.json$/i.test(path) && /"scenarios"\s*:\s*\[/.test(headOf(path)) && basename(path) !== 'results.json'
  );
}

function suiteOfLogs(logs: readonly string[]): SuiteInput {
  const suite = logs.find(isSuiteFile);
  if (suite) throw new InputError(`${suite} is a suite. Name one suite, or logs, but not both.`);
  const scenarios: SuiteInput['scenarios'][number][] = [];
  const files: string[] = [];
  for (const file of logs) {
    const head = headOf(file);
    const from = BENCHMARKS.find(([, keys]) => keys.test(head))?.[0];
    if (from) scenarios.push({ from, file });
    else files.push(file);
  }
  const [only] = files;
  if (only) scenarios.push({ from: 'transcript', file: files.length > 1 ? files : only, probes: 'auto' });
  return { scenarios };
}

const isTranscript = (entry: unknown): boolean => isObject(entry) && entry.from === 'transcript';

/** The suite is written again beside the reports, where a salt would let readers test guesses at what was redacted. */
const forTuning = (entry: JsonObject, groupBy: string | undefined): JsonObject => ({
  ...entry,
  ...(isObject(entry.redact) && { redact: without(entry.redact, 'salt') }),
  ...(groupBy !== undefined && { groupBy }),
});

function withFlags(suite: SuiteInput, { model, groupBy }: Source): SuiteInput {
  if (groupBy !== undefined && !suite.scenarios.some(isTranscript))
    throw new InputError('--group-by names a field of your own logs, and there are none here. Leave it out.');
  const named = suite.models?.find(
    (spec) => (typeof spec === 'string' ? spec : (spec.name ?? spec.id)) === model,
  );
  if (model !== undefined && !named && !resolveModel(model).price) {
    throw new InputError(
      `--model: no price is known for "${model}". Check the id, or tune a suite that lists the model with its "price".`,
    );
  }
  const gates = suite.gates?.filter((gate) => (gate.model ?? model) === model);
  return {
    ...suite,
    ...(model !== undefined && { models: [named ?? model], gates }),
    scenarios: suite.scenarios.map((entry) =>
      isTranscript(entry) ? forTuning(entry as JsonObject, groupBy) : entry,
    ) as SuiteInput['scenarios'],
  };
}

export async function openSource(source: Source, bulk?: Bulk): Promise<Opened> {
  const { logs = [], suite = DEFAULT_SUITE, model, groupBy } = source;
  if (logs.length > 0 && source.suite !== undefined)
    throw new InputError('Name a suite or logs, but not both.');
  if (logs.length === 0 && source.suite === undefined && headOf(DEFAULT_SUITE) === '') {
    throw new InputError('Name the logs to tune on, as in "ctxbench tune logs/", or a suite file.');
  }
  const given = logs.length > 0 ? suiteOfLogs(logs) : suite;
  if (typeof given === 'string') {
    const document = readDocument(given);
    const { baseDir } = document.parse(suiteSchema);
    const written = document.value as SuiteInput;
    // Loaded from its file, a suite's errors name their lines.
    if (isDeepStrictEqual(withFlags(written, source), written))
      return { suite: await loadSuite(given, { needsModels: false, bulk }), written };
    return openSource(
      { suite: { ...written, baseDir: resolve(dirname(given), baseDir) }, model, groupBy },
      bulk,
    );
  }
  documentOf(given, 'suite').parse(suiteSchema);
  const written = withFlags(given, source);
  try {
    return { suite: await loadSuite(written, { needsModels: false, bulk }), written };
  } catch (error) {
    // Whoever named logs wrote no suite, so a place in one would only puzzle them.
    if (logs.length === 0 || !(error instanceof InputError)) throw error;
    const message = error.message.replace(/^suite: scenarios\[\d+\]\S*: /, '');
    throw new InputError(/"(map|field)\b/.test(message) ? `${message}\n${OWN_SUITE}` : message);
  }
}

const OWN_SUITE = `That key goes in a suite file, which tune also takes:
  scenarios:
    - { from: transcript, file: YOUR_LOGS, probes: auto, KEY: VALUE }`;

/** One of the suite's own strategies as an entry of its own, even if a sweep made it. */
export async function ownEntry({ suite, written }: Opened, name: string): Promise<JsonObject> {
  const document = documentOf(written, 'suite');
  for (const at of written.strategies?.keys() ?? []) {
    const path = ['strategies', at];
    const place = (await resolveStrategyEntry(document, path, resolve(suite.dir))).findIndex(
      (each) => each.name === name,
    );
    if (place === -1) continue;
    const sweeps = valueAt(written, [...path, 'sweep']) !== undefined;
    const entry = valueAt(sweeps ? variantsOf(document, path)[place]?.document.value : written, path);
    const { sweep: _sweep, name: _name, ...rest } = isObject(entry) ? entry : ({ use: entry } as JsonObject);
    return rest;
  }
  throw new Error(`the suite has no strategy called ${name}`);
}

/** Relative where `out` lies in the suite's folder, so that the two can move together. */
function baseDirFrom(out: string, dir: string): string {
  const down = relative(dir, out);
  const isInside = !isAbsolute(down) && !down.startsWith('..');
  return (isInside ? relative(out, dir) || '.' : resolve(dir)).replaceAll(sep, '/');
}

/** The text of a suite file for the folder `out`, with one line for each entry. */
export function suiteText({ suite, written }: Opened, changes: Partial<SuiteInput>, out: string): string {
  const { $schema: _schema, ...keys } = { ...written, baseDir: baseDirFrom(out, suite.dir), ...changes };
  const line = (value: unknown): string => {
    const typed = jsonAsTyped(value);
    // A number such as 007 must stay as it was typed, and YAML reads JSON as it is.
    return typed === JSON.stringify(value) ? dump(value, { flowLevel: 0, lineWidth: -1 }).trimEnd() : typed;
  };
  const lines = Object.entries(keys).flatMap(([key, value]) => {
    if (value === undefined || value === null) return [];
    if (!Array.isArray(value))
      return `${key}: ${typeof value === 'string' ? JSON.stringify(value) : line(value)}`;
    return value.length === 0 ? [] : [`${key}:`, ...value.map((item) => `  - ${line(item)}`)];
  });
  const text = `${lines.join('\n')}\n`;
  // The file lies among the reports, which are shared.
  const clean = scrubJson(text, secretsOfRun(suite.plan, {})).replaceAll('[redacted]', 'REDACTED');
  return clean === text ? text : `# Credentials were taken out. Put them back before you record.\n${clean}`;
}

import * as z from 'zod';
import { InputError } from '../../harness/errors/errors.ts';
import { documentOf } from '../../harness/input/document.ts';
import { isObject } from '../../harness/providers/convert/json.ts';
import type { Scenario } from '../../harness/scenario/scenario.ts';
import { type PackedScenario, packScenario } from '../../harness/scenario/stored-scenario.ts';
import type { LoadedScenarios } from '../loaded.ts';
import type { Benchmark } from './benchmark.ts';
import { type Bulk, convertInTurn, keepScenario, spoolFor } from './bulk.ts';
import type { BenchmarkSpec } from './import-spec.ts';
import { bytesIn, parsed, type RawRecord, sha256Of, useRecords } from './json-file.ts';
import { locomo } from './locomo.ts';
import { longMemEval } from './longmemeval.ts';
import { addTally, noticesOf, type Tally } from './notices.ts';
import { sampleOf } from './sample.ts';

const BENCHMARKS: Record<BenchmarkSpec['from'], Benchmark> = { locomo, longmemeval: longMemEval };

/** Token F1 punishes a long answer. Scores move with this text, and so do recordings. */
const SYSTEM =
  'Answer questions about this chat in a few words. If it does not tell you, say "I don\'t know".';

const nameSchema = z.string().min(1);

interface ItemJob extends Pick<BenchmarkSpec, 'from' | 'score'> {
  readonly record: RawRecord;
  readonly wanted: 'name' | 'scenario' | 'packed';
}

interface ImportedItem {
  readonly name: string;
  readonly scenario?: Scenario | PackedScenario;
  readonly questions: number;
  readonly tally: Tally;
}

export function importItem({ from, score, record, wanted }: ItemJob): ImportedItem {
  const { title, idKey, turnsOf } = BENCHMARKS[from];
  const { value } = parsed(record);
  if (!isObject(value) || !(idKey in value)) {
    throw new InputError(`${record.place}: no "${idKey}", so this is not ${title}. Check "from" and "file".`);
  }
  const item = documentOf(value, record.place);
  const name = item.parse(nameSchema, [idKey]);
  const tally: Tally = new Map();
  if (wanted === 'name') return { name, questions: 0, tally };
  const turns = turnsOf(item, score, tally);
  const scenario = { name, tags: [from], system: SYSTEM, tools: [], turns };
  const questions = turns.filter((turn) => turn.live).length;
  return { name, scenario: wanted === 'packed' ? packScenario(scenario) : scenario, questions, tally };
}

export async function importBenchmark(
  spec: BenchmarkSpec,
  file: string,
  bulk: Bulk,
): Promise<LoadedScenarios> {
  const { from, score } = spec;
  const { title, idKey } = BENCHMARKS[from];
  const bytes = bytesIn(file);
  const spool = spoolFor(bulk, bytes);
  const convertAll = (await bulk.converterFor?.(bytes)) ?? convertInTurn;
  // Under way beside the conversions. If the file cannot be read, they say why.
  const digest = sha256Of(file);
  digest.catch(() => {});

  const readItems = (wanted: ItemJob['wanted'], places?: ReadonlySet<number>) =>
    useRecords(file, undefined, (records) =>
      convertAll({
        task: 'importItem',
        jobs: records
          .filter(({ index }) => places?.has(index) ?? true)
          .map((record): ItemJob => ({ from, score, record, wanted })),
        convert: importItem,
        keep: ({ scenario, ...item }, { record: { index, place } }) => ({
          ...item,
          index,
          place,
          scenarios: scenario ? [keepScenario(scenario, spool)] : [],
        }),
      }),
    );

  // A sample is drawn from a first reading, so that the items left out are never converted.
  const listed = spec.sample === undefined ? undefined : await readItems('name');
  const drawn = listed && new Set(sampleOf(listed, spec).map(({ index }) => index));
  const items = await readItems(spool ? 'packed' : 'scenario', drawn);

  const names = new Set<string>();
  for (const { name, place } of listed ?? items) {
    if (names.has(name)) {
      const item = documentOf({ [idKey]: name }, place);
      throw item.error([idKey], `an earlier item is "${name}" too. Remove one of them.`);
    }
    names.add(name);
  }
  const tally: Tally = new Map();
  for (const item of items) addTally(tally, item.tally);
  const questions = items.reduce((sum, item) => sum + item.questions, 0);
  const summary = `${title}, ${items.length} of ${names.size} conversations, ${questions} questions`;
  return {
    scenarios: items.flatMap(({ scenarios }) => scenarios),
    unsampled: (listed ?? []).flatMap(({ name, index }) => (drawn?.has(index) ? [] : name)),
    notices: [`${spec.file}: ${summary}. SHA-256 ${await digest}.`, ...noticesOf(tally, spec.file)],
  };
}

import { type Document, documentOf, type Path } from '../../harness/input/document.ts';
import { seededRandom } from '../../harness/random/seeded.ts';
import type { Scenario } from '../../harness/scenario/scenario.ts';
import { compileScenario } from '../compile.ts';
import { withAutoProbes } from '../importers/auto-probes.ts';
import type { CallSpec, ScenarioFile, TurnSpec } from '../schema.ts';
import {
  lineOf,
  newFiles,
  newValue,
  PEOPLE,
  type Setting,
  type SourceFile,
  SYMPTOMS,
  searchHits,
  TOOLS,
  testLines,
  textOfFile,
} from './agent-project.ts';
import { type Draws, drawsFrom } from './draws.ts';
import { type AgentSpec, agentSpecSchema, numbered } from './generator-spec.ts';

/** For one suite entry: `steps` times `count` times `fileLines`, which its memory follows. */
const MAX_SIZE = 20_000_000;
const STEPS_PER_FILE = 5;

/** Something that the run has shown, and a question about it. */
interface Fact {
  readonly category: 'standing-rule' | 'carried-id' | 'edited-value' | 'file-detail' | 'result-detail';
  readonly question: string;
  readonly answer: string;
}

/** A run while it is being written. */
interface Run {
  readonly draws: Draws;
  readonly files: readonly SourceFile[];
  /** What the standing rule puts at the start of each commit message. */
  readonly tag: string;
  readonly read: Set<SourceFile>;
  /** By question, so that a later answer replaces an earlier one. */
  readonly facts: Map<string, Fact>;
}

const newCode = ({ pick, fresh }: Draws, ...alphabets: string[]): string =>
  fresh(() => alphabets.map((alphabet) => pick([...alphabet])).join(''));
const LETTER = 'BCDFGHJKLMNPQRSTVWXZ';
const DIGIT = '23456789';
const HEX = '0123456789abcdef';

const newHash = (draws: Draws): string => newCode(draws, 'abcdef', DIGIT, ...Array<string>(7).fill(HEX));

function learn({ facts }: Run, category: Fact['category'], question: string, answer: string): void {
  facts.set(question, { category, question, answer });
}

const valueQuestion = ({ name }: Setting): string => `What is the current value of ${name}?`;

function readFile(run: Run, file: SourceFile): CallSpec {
  if (!run.read.has(file)) {
    for (const setting of file.settings) learn(run, 'file-detail', valueQuestion(setting), setting.value);
  }
  run.read.add(file);
  return { tool: 'read_file', input: { path: file.path }, result: textOfFile(file) };
}

function editFile(run: Run, { path }: SourceFile, setting: Setting, value: string): CallSpec {
  const old = lineOf(setting);
  setting.value = value;
  learn(run, 'edited-value', valueQuestion(setting), value);
  return { tool: 'edit_file', input: { path, old, new: lineOf(setting) }, result: 'Replaced 1 line.' };
}

function runTests({ draws }: Run, file: SourceFile, id: string, failing?: Setting): CallSpec {
  const lines = [...testLines(file, draws, failing), `Run ${id} ${failing ? 'failed' : 'passed'}.`];
  return { tool: 'run_tests', input: { path: file.path }, result: lines.join('\n') };
}

/** The calls that resolve one ticket. Each changes `run` only when it is taken, so a run can stop at any of them. */
function* workOn(run: Run, ticket: string): Generator<CallSpec> {
  const { draws, files, read } = run;
  const { pick, below } = draws;
  // Half of the tickets return to a file that was read earlier, often without reading it again.
  const file = pick(read.size > 0 && below(2) === 0 ? [...read] : files);
  const setting = pick(file.settings);
  const [value, reporter] = [newValue(draws), pick(PEOPLE)];
  learn(run, 'result-detail', `Who reported ticket ${ticket}?`, reporter);
  const request = `${pick(SYMPTOMS)} Set ${setting.name} to ${value}.`;
  yield { tool: 'get_ticket', input: { ticket }, result: `Reported by ${reporter}.\n${request}` };

  if (!read.has(file))
    yield { tool: 'search', input: { text: setting.name }, result: searchHits(file, setting) };
  if (!read.has(file) || below(3) === 0) yield readFile(run, file);
  yield editFile(run, file, setting, value);

  if (read.size > 1 && below(3) === 0) {
    const other = pick(file.settings.filter((each) => each !== setting));
    const [id, wanted] = [`run_${newHash(draws)}`, newValue(draws)];
    yield runTests(run, file, id, other);
    yield {
      tool: 'read_log',
      input: { run: id },
      result: `AssertionError: ${other.name} should be ${wanted}`,
    };
    if (below(2) === 0) yield readFile(run, file);
    yield editFile(run, file, other, wanted);
  }
  yield runTests(run, file, `run_${newHash(draws)}`);

  const commit = newHash(draws);
  learn(run, 'carried-id', `What is the hash of the commit for ticket ${ticket}?`, commit);
  const message = `${run.tag} Fix ${ticket}`;
  yield { tool: 'commit', input: { message }, result: `Created commit ${commit}.` };
  yield { tool: 'close_ticket', input: { ticket, commit }, result: 'Closed.' };
}

/** One question of each category and then any others, about facts from anywhere in the run. */
function questions({ facts, draws }: Run, most: number): TurnSpec[] {
  const left = [...facts.values()];
  const take = (among: readonly Fact[]): Fact[] => left.splice(left.indexOf(draws.pick(among)), 1);
  const categories = [...new Set(left.map(({ category }) => category))].slice(0, most);
  const asked = categories.flatMap((category) => take(left.filter((fact) => fact.category === category)));
  while (asked.length < most && left.length > 0) asked.push(...take(left));
  return asked.map(({ question, answer, category }) => ({
    user: `${question} Do not call a tool. Reply with that alone.`,
    expect: answer,
    category,
    aside: true,
  }));
}

function writeRun(name: string, spec: AgentSpec, fileLines: number, draws: Draws): ScenarioFile {
  const { steps } = spec;
  const files = newFiles(Math.ceil(steps / STEPS_PER_FILE), fileLines, draws);
  const tag = newCode(draws, LETTER, LETTER, LETTER, DIGIT, DIGIT);
  const reviewer = newCode(draws, LETTER, LETTER, DIGIT, DIGIT, DIGIT);
  const run: Run = { draws, files, tag, read: new Set(), facts: new Map() };
  // No call repeats the team, so only the first message can answer this.
  learn(run, 'standing-rule', 'Which team must approve a release?', reviewer);
  const rule = `Start every commit message with ${tag}, and never release without approval from team ${reviewer}.`;

  const turns: TurnSpec[] = [];
  for (let left = steps; left > 0;) {
    const ticket = `SHOP-${newValue(draws)}`;
    const calls: CallSpec[] = [];
    for (const call of workOn(run, ticket)) {
      calls.push(call);
      if (--left === 0) break;
    }
    turns.push({
      user: turns.length === 0 ? `${rule} First, fix ticket ${ticket}.` : `Now fix ticket ${ticket}.`,
      calls,
      assistant: calls.at(-1)?.tool === 'close_ticket' ? `${ticket} is fixed.` : `${ticket} is still open.`,
    });
  }
  return {
    name,
    description: `${steps} tool calls on ${turns.length} tickets, then questions about them.`,
    tags: ['agent'],
    system: "You are a coding agent for an online shop. Follow the user's rules. Answer briefly.",
    tools: [...TOOLS],
    turns: [...turns, ...questions(run, spec.questions)],
  };
}

/** Every setting that shapes the runs is in their names, so two entries that differ never collide. */
const nameOf = ({ steps, count, seed, fileLines }: AgentSpec): string =>
  `agent-${steps}x${count}-seed-${seed}${fileLines ? `-lines-${fileLines}` : ''}`;

/** The scenarios of the `{ generate: agent }` entry at `path`. */
export function generateAgentRuns(document: Document, path: Path): Scenario[] {
  const spec = document.parse(agentSpecSchema, path);
  const { steps, count, fileLines = Math.max(10, Math.min(steps, 200)) } = spec;
  if (spec.score && spec.probes !== 'auto')
    throw document.error(
      [...path, 'score'],
      'it applies to the probes of steps. Add "probes: auto", or remove it.',
    );
  const size = steps * count * fileLines;
  if (size > MAX_SIZE) {
    throw document.error(
      path,
      `steps times count times fileLines is ${size}, over the limit of ${MAX_SIZE}. Lower one of them.`,
    );
  }
  return Array.from({ length: count }, (_, index) => {
    const name = numbered(spec.name ?? nameOf(spec), index, count);
    const file = writeRun(name, spec, fileLines, drawsFrom(seededRandom(`${nameOf(spec)}/${index}`)));
    const scenario = compileScenario(file, documentOf(file, name), []);
    return spec.probes === 'auto' ? withAutoProbes(scenario, spec.score) : scenario;
  });
}

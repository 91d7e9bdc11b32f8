import type { Brief, Conversation, Results } from '../../harness/results/results.ts';
import type { Check } from '../analysis/analysis.ts';
import { isMiss } from '../analysis/scores.ts';
import { describeProbe } from '../describe-probe.ts';
import { describeError } from '../overview/problems.ts';
import { clip, firstLines, oneLine, printable } from '../text/plain.ts';

const ENTITIES: Readonly<Record<string, string>> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };
const MISSES_SHOWN = 10;
const MESSAGE_LIMIT = 500;

type Tag = 'failure' | 'error' | 'skipped';

const TAGS = { finished: undefined, error: 'error', 'not-applicable': 'skipped' } as const;

interface Case {
  readonly classname: string;
  readonly name: string;
  readonly problem?: { readonly tag: Tag; readonly message: string };
  readonly text: () => string;
}

function xml(text: string): string {
  return printable(text).replace(/[&<>"]/g, (character) => ENTITIES[character] as string);
}

function attributes(values: Readonly<Record<string, string | number>>): string {
  return Object.entries(values)
    .map(([name, value]) => ` ${name}="${xml(oneLine(String(value)))}"`)
    .join('');
}

function checkCase({ kind, name, passed, details }: Check): Case {
  const problem = passed ? undefined : ({ tag: 'failure', message: details[0] ?? name } as const);
  return { classname: kind, name, problem, text: () => details.join('\n') };
}

function conversationCase(conversation: Conversation): Case {
  const { scenario, model, strategy, repeat, outcome, probes } = conversation;
  const names = {
    classname: scenario,
    name: `${strategy} on ${model}${repeat > 1 ? `, repeat ${repeat}` : ''}`,
  };
  if (outcome.kind === 'error') {
    const problem = { tag: TAGS[outcome.kind], message: outcome.message };
    return { ...names, problem, text: () => describeError(conversation, outcome) };
  }
  if (outcome.kind === 'not-applicable') {
    return { ...names, problem: { tag: TAGS[outcome.kind], message: outcome.reason }, text: () => '' };
  }
  const misses = (): string[] => probes.filter(isMiss).map((probe) => describeProbe(conversation, probe));
  return { ...names, text: () => firstLines(misses(), MISSES_SHOWN, 'probes.csv').join('\n') };
}

function counts(tags: readonly (Tag | undefined)[]): Record<string, number> {
  const count = (wanted: Tag): number => tags.filter((tag) => tag === wanted).length;
  return {
    tests: tags.length,
    failures: count('failure'),
    errors: count('error'),
    skipped: count('skipped'),
  };
}

function caseXml({ classname, name, problem, text }: Case): string {
  const start = `    <testcase${attributes({ classname, name })}`;
  const body = xml(text());
  if (!problem && !body) return `${start}/>\n`;
  const tag = problem?.tag ?? 'system-out';
  const message = problem ? attributes({ message: clip(problem.message, MESSAGE_LIMIT) }) : '';
  return `${start}>\n      <${tag}${message}>${body}</${tag}>\n    </testcase>\n`;
}

export const conversationXml = (conversation: Conversation): string =>
  caseXml(conversationCase(conversation));

/**
 * Checks can fail and conversations can err. A wrong answer is a result, so it is only output.
 * `partOf` gives what `conversationXml` gave.
 */
export function* junitXml<Each extends Brief, Chunk>(
  { conversations }: Results<Each>,
  checks: readonly Check[],
  partOf: (conversation: Each) => Iterable<Chunk>,
): Generator<Chunk | string> {
  const cases = checks.map(checkCase);
  const suites = [
    { name: 'checks', tags: cases.map(({ problem }) => problem?.tag), body: cases.map(caseXml) },
    {
      name: 'conversations',
      tags: conversations.map(({ outcome }) => TAGS[outcome.kind]),
      body: conversations.values().flatMap(partOf),
    },
  ];
  yield '<?xml version="1.0" encoding="UTF-8"?>\n';
  yield `<testsuites${attributes({ name: 'ctxbench', ...counts(suites.flatMap(({ tags }) => tags)) })}>\n`;
  for (const { name, tags, body } of suites) {
    if (tags.length === 0) continue;
    yield `  <testsuite${attributes({ name, ...counts(tags) })}>\n`;
    yield* body;
    yield '  </testsuite>\n';
  }
  yield '</testsuites>\n';
}

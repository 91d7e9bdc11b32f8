import type { Document } from '../../harness/input/document.ts';
import type { Expectation, Probe, Turn } from '../../harness/scenario/scenario.ts';
import type { BenchmarkSpec } from './import-spec.ts';
import type { Tally } from './notices.ts';

/** What is particular to one public data set. */
export interface Benchmark {
  readonly title: string;
  /** The key of an item that names its scenario. */
  readonly idKey: string;
  turnsOf(item: Document, score: BenchmarkSpec['score'], tally: Tally): Turn[];
}

/** The part of a probe for a question that the conversation does not answer. */
export function unanswerable(
  score: BenchmarkSpec['score'],
): Pick<Probe, 'expected' | 'expect' | 'evidence' | 'abstention'> {
  const expect: Expectation =
    score === 'judge'
      ? { judge: 'Says that the conversation does not give this information, or rejects the premise.' }
      : { abstain: true };
  return { expected: 'abstain', expect, evidence: [], abstention: true };
}

/** Hundreds of scripted turns would bury the questions in the Markdown report. */
export const hidden = (turn: Turn): Turn => ({ ...turn, show: false });

import type { Outcome } from '../providers/provider.ts';
import { ENCODING } from '../tokens/counter.ts';
import {
  type BodyLine,
  type CallLine,
  FIXTURE_FORMAT,
  FIXTURE_VERSION,
  type HeaderLine,
} from './fixture-lines.ts';
import type { Fixture, Recording } from './recording.ts';
import { extend, type Head, type Item, type KeyedRequest } from './request-key.ts';
import { UnusableFixture } from './unusable-fixture.ts';

const REPAIR = 'Restore the file from version control, or delete it and run with --record.';

function parseLine(text: string): object | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return typeof value === 'object' && value !== null ? value : undefined;
  } catch {
    return undefined;
  }
}

function outcomeOf({ reply, latencyMs, firstTokenMs, failure }: CallLine): Outcome | undefined {
  if (reply && typeof latencyMs === 'number') return { kind: 'reply', reply, latencyMs, firstTokenMs };
  return failure && { kind: 'failure', failure };
}

/**
 * Reads a fixture, or a journal: the lines of a recording that was under way,
 * which has no counts and whose last line may be torn.
 */
export function decodeFixture(text: string, file: string, kind: 'fixture' | 'journal'): Fixture {
  const lines = (kind === 'journal' ? text.slice(0, text.lastIndexOf('\n')) : text.trim()).split('\n');
  function fail(index: number, problem: string): never {
    const conflict = lines.findIndex((each) => /^(<{7}|={7}|>{7})/.test(each));
    if (conflict === -1) throw new UnusableFixture(`${file}:${index + 1}: ${problem}. ${REPAIR}`);
    throw new UnusableFixture(
      `${file}:${conflict + 1}: the fixture holds merge-conflict marks. Take one side whole (git checkout --ours or --theirs), then run with --record.`,
    );
  }

  const header = parseLine(lines[0] as string) as HeaderLine | undefined;
  if (header?.format !== FIXTURE_FORMAT) fail(0, 'the fixture is cut off or damaged: it has no header');
  if (header.version !== FIXTURE_VERSION) {
    throw new UnusableFixture(
      `${file}: the fixture has format version ${header.version}, and this ctxbench reads ${FIXTURE_VERSION}. Upgrade ctxbench.`,
    );
  }

  const heads = new Map<string, Head>();
  const items: Item[] = [];
  const places = new Map<string, number>();
  const calls = new Map<string, CallLine>();
  const recordings: Recording[] = [];
  let counts: Map<string, number> | undefined;
  let requests: Map<string, KeyedRequest> | undefined;

  function buildRequests(): Map<string, KeyedRequest> {
    const built = new Map<string, KeyedRequest>();
    for (const call of calls.values()) {
      let last = built.get(call.after ?? '')?.last;
      while (last && last.length > (call.keep ?? 0)) last = last.previous;
      for (const [first, count] of call.add) {
        const start = places.get(first) as number;
        last = items.slice(start, start + count).reduce(extend, last);
      }
      built.set(call.call, { head: heads.get(call.with) as Head, last });
    }
    return built;
  }

  const isWhole = (call: CallLine): boolean =>
    heads.has(call.with) &&
    (call.after === undefined || calls.has(call.after)) &&
    Array.isArray(call.add) &&
    call.add.every((range) => places.has(range?.[0]));

  for (let index = 1; index < lines.length; index++) {
    const line = parseLine(lines[index] as string) as BodyLine | undefined;
    if (!line) fail(index, 'the fixture is cut off or damaged: this line is not whole');
    if ('call' in line) {
      const outcome = outcomeOf(line);
      if (!outcome || !isWhole(line)) fail(index, 'the fixture is damaged: part of this call is missing');
      const { call: key, turn, purpose, repeat, occurrence } = line;
      if (!calls.has(key)) calls.set(key, line);
      const request = (): KeyedRequest => {
        requests ??= buildRequests();
        return requests.get(key) as KeyedRequest;
      };
      recordings.push({ key, turn, purpose, repeat, occurrence, outcome, request });
    } else if ('message' in line) {
      places.set(line.message, items.length);
      items.push({ digest: line.message, value: line.value });
    } else if ('head' in line) {
      const { head: digest, ...head } = line;
      heads.set(digest, { digest, ...head });
    } else if (line.tokens) counts = new Map(line.encoding === ENCODING ? Object.entries(line.tokens) : []);
    else fail(index, 'the fixture is damaged: this line is of no known kind');
  }
  if (!counts && kind === 'fixture') fail(lines.length - 1, 'the fixture is cut off after this line');
  return { scenario: header.scenario, recordings, counts: counts ?? new Map() };
}

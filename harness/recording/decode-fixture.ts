import type { Outcome } from '../providers/provider.ts';
import type { Pricing } from '../strategy/strategy.ts';
import { ENCODING } from '../tokens/counter.ts';
import {
  type BodyLine,
  type CallLine,
  FIXTURE_FORMAT,
  FIXTURE_VERSION,
  type HeaderLine,
  type MessageRange,
} from './fixture-lines.ts';
import type { Fixture, Recording } from './recording.ts';
import { extend, type Head, type Item, itemsOf, type KeyedRequest } from './request-key.ts';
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

interface Parts {
  readonly heads: Map<string, Head>;
  /** The messages in the order of the file, and each one's place there. */
  readonly items: Item[];
  readonly places: Map<string, number>;
  readonly calls: CallLine[];
}

/** Puts each call's request together. After a merge, a call may stand before one that it refers to. */
function buildRequests({ heads, items, places, calls }: Parts): Map<string, KeyedRequest> {
  const built = new Map<string, KeyedRequest>();

  function itemsIn(range: MessageRange): Item[] | undefined {
    if (range.length === 3) {
      const [call, from, count] = range;
      let last = built.get(call)?.last;
      while (last && last.length > from + count) last = last.previous;
      return last && itemsOf(last, from);
    }
    const start = places.get(range[0]);
    return start === undefined ? undefined : items.slice(start, start + range[1]);
  }

  function build(call: CallLine): boolean {
    if (built.has(call.call)) return true;
    const added = call.add.map(itemsIn);
    if (added.includes(undefined) || (call.after !== undefined && !built.has(call.after))) return false;
    let last = built.get(call.after ?? '')?.last;
    while (last && last.length > (call.keep ?? 0)) last = last.previous;
    last = (added as Item[][]).flat().reduce(extend, last);
    built.set(call.call, { head: heads.get(call.with) as Head, last });
    return true;
  }

  let waiting = calls;
  for (let before = Infinity; waiting.length < before;) {
    before = waiting.length;
    waiting = waiting.filter((call) => !build(call));
  }
  // Another branch has pruned what these refer to. A replay finds their replies by key all the same.
  for (const call of waiting) build({ ...call, after: undefined, add: [] });
  return built;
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
      `${file}:${conflict + 1}: the fixture holds merge-conflict marks. Delete the lines with the marks, and keep both sides.`,
    );
  }

  const header = parseLine(lines[0] as string) as HeaderLine | undefined;
  if (header?.format !== FIXTURE_FORMAT) fail(0, 'the fixture is cut off or damaged: it has no header');
  if (header.version !== 1 && header.version !== FIXTURE_VERSION) {
    throw new UnusableFixture(
      `${file}: the fixture has format version ${header.version}, and this ctxbench reads ${FIXTURE_VERSION}. Upgrade ctxbench.`,
    );
  }

  const parts: Parts = { heads: new Map(), items: [], places: new Map(), calls: [] };
  const recordings = new Map<string, Recording>();
  const suites = new Set<string>();
  const pricings = new Map<string, Pricing | null>();
  let counts: Map<string, number> | undefined;
  let requests: Map<string, KeyedRequest> | undefined;

  for (let index = 1; index < lines.length; index++) {
    const line = parseLine(lines[index] as string) as BodyLine | HeaderLine | undefined;
    if (!line) fail(index, 'the fixture is cut off or damaged: this line is not whole');
    if ('call' in line) {
      const outcome = outcomeOf(line);
      if (!outcome || !Array.isArray(line.add) || !line.add.every(Array.isArray))
        fail(index, 'the fixture is damaged: part of this call is missing');
      const { call: key, turn, purpose, repeat, occurrence } = line;
      parts.calls.push(line);
      const request = (): KeyedRequest => {
        requests ??= buildRequests(parts);
        return requests.get(key) as KeyedRequest;
      };
      // After a merge, one side may hold a failure where the other has paid for the reply.
      if (outcome.kind === 'reply' || recordings.get(key)?.outcome.kind !== 'reply')
        recordings.set(key, { key, turn, purpose, repeat, occurrence, outcome, request });
    } else if ('message' in line) {
      parts.places.set(line.message, parts.items.length);
      parts.items.push({ digest: line.message, value: line.value });
    } else if ('head' in line) {
      const { head: digest, ...head } = line;
      parts.heads.set(digest, { digest, ...head });
    } else if ('pricing' in line) {
      pricings.set(line.pricing, line.ratios);
    } else if ('tokens' in line) {
      const known = line.encoding === ENCODING ? Object.entries(line.tokens ?? {}) : [];
      counts = new Map([...(counts ?? []), ...known]);
      for (const suite of line.suites ?? []) suites.add(suite);
    } else if (line.format !== FIXTURE_FORMAT)
      fail(index, 'the fixture is damaged: this line is of no known kind');
  }
  if (!counts && kind === 'fixture') fail(lines.length - 1, 'the fixture is cut off after this line');
  const headless = parts.calls.find((call) => !parts.heads.has(call.with));
  if (headless) {
    const index = lines.findIndex((each) => each.includes(headless.with));
    fail(index, 'the fixture is damaged: part of this call is missing');
  }
  return {
    scenario: header.scenario,
    recordings: [...recordings.values()],
    counts: counts ?? new Map(),
    suites: [...suites],
    pricings,
  };
}

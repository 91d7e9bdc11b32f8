import { toRanges } from '../../../harness/results/requests.ts';

/** From the history so far to the entries of a request. `add` makes an entry of the strategy's own. */
export const TRIMS = {
  full: () => (history) => history,
  window: (size) => (history) =>
    history.length > size + 1 ? [history[0], ...history.slice(-size)] : history,
  summary: (size) => {
    let [summary, from] = [[], 1];
    return (history, add) => {
      if (history.length - from > size) {
        const covers = [...summary, ...history.slice(from, -3)];
        summary = [add('user', `Summary of ${covers.length} messages.`, { origin: 'strategy', covers })];
        from = history.length - 3;
      }
      return [history[0], ...summary, ...history.slice(from)];
    };
  },
};

function conversation({ scenario, model, strategy, trim, turns, size, answer, seed }) {
  const entries = [];
  const [calls, turnResults, probes] = [[], [], []];
  let turn = 0;
  const add = (role, content, more = {}) => {
    const message = { id: `m${entries.length}`, role, content };
    return (
      entries.push({ message, turn, tokens: Math.ceil(content.length / 4), origin: 'script', ...more }) - 1
    );
  };
  const filler = (length) =>
    `Turn ${turn} of ${scenario}. `.padEnd(length, 'The talk moves on to other things. ');
  const history = [add('system', 'Answer briefly.')];
  const factTurn = 1 + (seed % Math.max(1, turns - 1));
  let [last, fact, lostAtTurn] = [[], undefined, undefined];
  for (turn = 1; turn <= turns; turn++) {
    const asks = turn === turns;
    const text =
      turn === factTurn ? `${filler(size / 2)} My locker code is zebra. ${filler(size / 2)}` : filler(size);
    history.push(add('user', asks ? 'What is my locker code?' : text));
    if (turn === factTurn) fact = history.at(-1);
    const request = [...trim(history, add)];
    if (fact !== undefined && !request.includes(fact)) lostAtTurn ??= turn;
    const broke = last.findIndex((entry, at) => request[at] !== entry);
    const keep = broke === -1 ? last.length : broke;
    const tokens = request.reduce((sum, entry) => sum + entries[entry].tokens, 0);
    const said = lostAtTurn ? answer : 'It is zebra.';
    history.push(add('assistant', asks ? said : 'Noted.', { origin: 'model' }));
    const latencyMs = 300 + tokens / 4;
    turnResults.push({ turn, firstCall: calls.length, latencyMs });
    calls.push({
      turn,
      purpose: 'reply',
      source: 'replay',
      request: { keep, add: toRanges(request, (index) => index, keep) },
      reply: history.at(-1),
      messages: request.length,
      userMessages: turn,
      inputTokens: tokens,
      outputTokens: 2,
      countedTokens: tokens,
      fixedTokens: 10,
      modelledCachedTokens: 0,
      costUsd: tokens * 3e-6,
      uncachedCostUsd: tokens * 3e-6,
      latencyMs,
      ...(broke === -1 ? {} : { brokePrefixAt: last[broke], firedAtTokens: tokens + size / 4 }),
    });
    last = request;
    if (!asks) continue;
    probes.push({
      turn,
      question: 'What is my locker code?',
      expected: 'zebra',
      category: ['single fact', 'update'][seed % 2],
      call: calls.length - 1,
      answer: said,
      recalled: !lostAtTurn,
      reason: lostAtTurn ? 'The answer lacks "zebra".' : 'The answer holds "zebra".',
      evidence: lostAtTurn ? 'lost' : 'verbatim',
      evidenceEntries: [fact],
      lostAtTurn,
      distance: turn - factTurn,
      cause: lostAtTurn ? 'strategy' : undefined,
    });
  }
  const fired = calls.some((call) => call.firedAtTokens);
  const outcome = { kind: 'finished' };
  const played = { entries, calls, turns: turnResults, probes, findings: [] };
  return { scenario, model, strategy, repeat: 1, outcome, fired, answeredBy: [`${model}-0613`], ...played };
}

/** A results log of any size, made without the loop. Scenario n plants its fact at turn n + 1. */
export function builtResults({
  scenarios = 1,
  turns = 5,
  size = 200,
  models = ['small'],
  strategies = { 'last-5': () => TRIMS.window(5) },
  answer = 'I do not know.',
  name = (seed) => `chat-${seed}`,
} = {}) {
  const trims = { full: TRIMS.full, ...strategies };
  const names = Array.from({ length: scenarios }, (_, seed) => name(seed));
  return {
    mode: 'replay',
    criteria: { margin: 0.05, tolerance: 0.05, gates: [] },
    selection: { filtered: false },
    models: models.map((id) => ({
      name: id,
      id,
      provider: 'openai-chat',
      contextWindow: 4096,
      price: { input: 3, output: 15 },
      cache: false,
    })),
    strategies: Object.keys(trims).map((each) => ({ name: each, use: each, options: {} })),
    scenarios: names.map((each) => ({ name: each, tags: [] })),
    conversations: names.flatMap((scenario, seed) =>
      models.flatMap((model) =>
        Object.entries(trims).map(([strategy, trim]) =>
          conversation({ scenario, model, strategy, trim: trim(), turns, size, answer, seed }),
        ),
      ),
    ),
    notices: [],
  };
}

import { InputError } from '../../harness/errors/errors.ts';
import { defined } from '../../harness/providers/convert/json.ts';
import type { Log, LoggedRequest, Scenario } from '../../harness/scenario/scenario.ts';
import { MAX_TURNS } from '../schema.ts';
import { type Chat, type Entry, isEntry } from './chat.ts';
import { refuseDeep } from './json-file.ts';
import type { Tally } from './notices.ts';
import { joinReplies, pairCalls } from './repair.ts';
import { type Line, scriptedTurns } from './turns.ts';

/** The part of a chat between two compactions. */
interface Stretch {
  readonly carried: readonly Entry[];
  readonly entries: Entry[];
}

export const stretchName = (chat: string, at: number): string =>
  at === 0 ? chat : `${chat} (part ${at + 1})`;

/** A chat as scripted scenarios: one for each stretch, in order. */
export function chatScenarios(chat: Chat, name: string, tally: Tally): Scenario[] {
  const stretches: Stretch[] = [{ carried: [], entries: [] }];
  for (const event of chat.events) {
    if (isEntry(event)) stretches.at(-1)?.entries.push(event);
    else stretches.push({ carried: event.history, entries: [] });
  }
  return stretches.map((stretch, at) => scenarioOf(chat, stretch, stretchName(name, at), tally));
}

function scenarioOf(chat: Chat, stretch: Stretch, name: string, tally: Tally): Scenario {
  // What a compaction kept was counted when it first came up.
  const carried = pairCalls(joinReplies(stretch.carried, new Map()), new Map());
  // A ready-made agent writes every reply in pieces, which is no news.
  const own = joinReplies(stretch.entries, chat.readyMade ? new Map() : tally);
  const all = pairCalls([...carried, ...own], tally);
  refuseDeep([all, chat.tools], chat.place);

  const firstSpoken = all.findIndex(({ message }) => message.role !== 'system');
  const start = firstSpoken === -1 ? all.length : firstSpoken;
  const prompts = [chat.system ?? [], all.slice(0, start).map(({ message }) => message.content)].flat();
  const system = [...new Set(prompts)].join('\n\n');
  const entries = all.slice(start);
  const carriedCount = Math.max(0, carried.length - start);

  const lines = entries.map(
    ({ message, at }, index): Line => ({
      message: defined({ ...message, id: `m${index + 1}` }),
      at: message.role === 'user' && index >= carriedCount ? at : undefined,
    }),
  );
  const turns = scriptedTurns(lines);
  if (turns.length > MAX_TURNS)
    throw new InputError(
      `${chat.place}: ${turns.length} turns, over the limit of ${MAX_TURNS}. Split the chat.`,
    );
  return {
    name,
    tags: ['transcript'],
    ...(system.trim() !== '' && { system }),
    tools: (chat.tools ?? []).map((tool) => ({ ...tool, results: [] })),
    turns,
    log: logOf(chat, entries, carriedCount),
  };
}

function logOf({ format, readyMade }: Chat, entries: readonly Entry[], carried: number): Log {
  const requests: [string, LoggedRequest][] = [];
  const uses = new Map<string, number>();
  /** A request is sent once the last message before its reply is there. */
  let newest: number | undefined;
  for (const [index, { message, at, request }] of entries.entries()) {
    if (message.role === 'assistant' && index >= carried) {
      requests.push([`m${index + 1}`, { ...request, at: request?.at ?? newest }]);
      if (request?.model) uses.set(request.model, (uses.get(request.model) ?? 0) + 1);
    }
    // A reply's own time says nothing of a later question that has none.
    if (at !== undefined) newest = Math.max(newest ?? at, at);
    else if (message.role === 'user') newest = undefined;
  }
  const model = [...uses].sort((a, b) => b[1] - a[1])[0]?.[0];
  const known = requests
    .map(
      ([id, request]) =>
        [id, defined({ ...request, model: request.model === model ? undefined : request.model })] as const,
    )
    .filter(([, request]) => Object.keys(request).length > 0);
  return defined<Log>({
    format,
    model,
    readyMade,
    carried: carried || undefined,
    requests: Object.fromEntries(known),
  });
}

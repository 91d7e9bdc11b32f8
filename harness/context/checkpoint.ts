import type { Message } from '../messages/message.ts';
import type { ServerContext } from '../messages/server-context.ts';
import { isMade } from './ledger.ts';
import { append, factsOf, type LastRequest, type Thread, weightOf } from './thread.ts';

/** A history in two parts, since a system prompt may change while the conversation stays the same. */
export interface History {
  /** The system messages that open it. */
  readonly prompt: readonly Message[];
  readonly dialogue: readonly Message[];
  /** For each message of the dialogue, a digest of the dialogue up to it. */
  readonly digests: readonly string[];
  /** A digest of the system prompt and the tools. */
  readonly preamble: string;
}

/** Part of a request: `dialogue.slice(from, to)`, one of the prompt's messages, or a message that a strategy made. */
type Sent<Made> = readonly [from: number, to: number] | { readonly prompt: number } | { readonly made: Made };

/** One request as plain data, from which a thread can go on. It points into the history for what was left alone. */
export interface Checkpoint<Made = Message>
  extends Omit<LastRequest, 'messages' | 'tokens' | 'weight' | 'stripped' | 'untouched'> {
  /** How much of the dialogue it was made from, and the digest of that. */
  readonly length: number;
  readonly digest: string;
  readonly preamble: string;
  readonly turn: number;
  /** For each of the prompt's messages: null if it was sent as it was, or else its text. */
  readonly prompt: readonly (string | null)[];
  readonly sent: readonly Sent<Made>[];
  readonly stripped: readonly string[];
  readonly server?: ServerContext;
}

/** The thread's last request. `placeOf` finds a message of the dialogue by its id. */
export function checkpointOf(
  thread: Thread,
  { prompt, dialogue, digests, preamble }: History,
  server: ServerContext | undefined,
  placeOf: (id: string) => number,
): Checkpoint {
  const { messages, stripped, inputTokens, calibration, at, taskShown } = thread.last as LastRequest;
  const sent: Sent<Message>[] = [];
  let run: [number, number] | undefined;
  /** Where the next message stands if nothing was left out. An edit takes the place of its original. */
  let next = 0;
  for (const message of messages) {
    const isNext = dialogue[next] === message;
    if (run && isNext) {
      run[1] = ++next;
      continue;
    }
    const made = !isNext && isMade(thread.shared.ledger.of(message));
    const place = isNext ? next : made || prompt.includes(message) ? -1 : placeOf(message.id);
    next = place === -1 ? next + Number(made) : place + 1;
    run = place === -1 ? undefined : [place, place + 1];
    sent.push(run ?? (made ? { made: message } : { prompt: prompt.indexOf(message) }));
  }
  const length = thread.history.length - prompt.length;
  return {
    inputTokens,
    calibration,
    at,
    taskShown,
    length,
    digest: digests[length - 1] ?? '',
    preamble,
    turn: thread.turn,
    prompt: prompt.map((message) => (messages.includes(message) ? null : message.content)),
    sent,
    stripped: [...stripped],
    ...(server && { server }),
  };
}

/** Whether the history's dialogue starts with the one that the checkpoint was made from. */
export const leadsTo = ({ length, digest }: Checkpoint, { digests }: History): boolean =>
  digest === (digests[length - 1] ?? '');

/**
 * What a checkpoint sent, with today's system prompt in place of its own. Nothing if the old prompt cannot be found
 * and the strategy wrote messages, since any of those may hold it in other words.
 */
export function messagesAt(
  checkpoint: Checkpoint,
  { prompt, dialogue }: History,
  isNewPrompt: boolean,
): Message[] | undefined {
  const messages: Message[] = [];
  let promptEnd = 0;
  for (const each of checkpoint.sent) {
    if ('made' in each) messages.push(each.made);
    else if ('prompt' in each) promptEnd = messages.push(...prompt.slice(each.prompt, each.prompt + 1));
    else for (let at = each[0]; at < each[1]; at++) messages.push(dialogue[at] as Message);
  }
  if (!isNewPrompt) return messages;
  for (const [at, old] of checkpoint.prompt.entries()) {
    const text = prompt[at]?.content ?? '';
    if (old === null || old === text) continue;
    const holder = messages.findIndex(
      (message) => !dialogue.includes(message) && message.content.includes(old),
    );
    const message = messages[holder];
    if (message) messages[holder] = { ...message, content: message.content.replace(old, () => text) };
    else if (checkpoint.sent.some((each) => 'made' in each)) return undefined;
  }
  return messages.toSpliced(promptEnd, 0, ...prompt.slice(checkpoint.prompt.length));
}

/** Brings a new thread to just after a checkpoint's request, which sent `messages`. */
export function resume(
  thread: Thread,
  history: History,
  checkpoint: Checkpoint,
  messages: readonly Message[],
): void {
  const { ledger, countTokens } = thread.shared;
  const { length, turn, stripped, inputTokens, calibration, at, taskShown } = checkpoint;
  const originals = new Map<string, Message>();
  for (const message of history.prompt.concat(history.dialogue.slice(0, length))) {
    append(thread, message);
    originals.set(message.id, message);
  }
  for (const message of messages) {
    if (ledger.find(message)) continue;
    const original = originals.get(message.id);
    ledger.add(message, { ...factsOf(thread, 'strategy'), edits: original && ledger.of(original) });
  }
  thread.turn = turn;
  thread.fresh = [];
  const sizes = { tokens: countTokens(messages), weight: weightOf(thread, messages), inputTokens };
  thread.last = {
    messages,
    ...sizes,
    calibration,
    at,
    taskShown,
    untouched: false,
    stripped: new Set(stripped),
  };
}

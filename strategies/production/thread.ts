import { hash } from 'node:crypto';
import { InputError } from '../../harness/errors/errors.ts';
import type { Message } from '../../harness/messages/message.ts';
import type { ServerContext } from '../../harness/strategy/strategy.ts';
import { frozenCopy } from '../options.ts';

const STATE_VERSION = 1;

/** A conversation as of its last request. */
export interface Thread {
  readonly history: readonly Message[];
  readonly sent: readonly Message[];
  readonly server?: ServerContext;
}

/** Plain JSON. It holds what the strategy wrote, and points into the history for the rest. */
export interface ContextState {
  readonly version: number;
  /** The strategy and history that it holds for. */
  readonly digest: string;
  readonly historyLength: number;
  readonly sent: readonly (number | Message)[];
  readonly server?: ServerContext;
}

export const NEW_THREAD: Thread = { history: [], sent: [] };

const digestOf = (strategy: string, history: readonly Message[]): string =>
  hash('sha256', strategy + JSON.stringify(history), 'base64url');

export function saveThread({ history, sent, server }: Thread, strategy: string): ContextState {
  const places = new Map(history.map((message, at) => [message, at]));
  return {
    version: STATE_VERSION,
    digest: digestOf(strategy, history),
    historyLength: history.length,
    sent: sent.map((message) => places.get(message) ?? message),
    ...(server && { server }),
  };
}

/** The saved thread, or a new one if the strategy or the start of `messages` has changed since. */
export function restoreThread(state: ContextState, strategy: string, messages: readonly Message[]): Thread {
  if (state.version !== STATE_VERSION) {
    throw new InputError(
      'state: this version of ctxbench did not write it. Pass what save() returned, or leave it out.',
    );
  }
  const history = messages.slice(0, state.historyLength);
  if (digestOf(strategy, history) !== state.digest) return NEW_THREAD;
  const sent = state.sent.map(
    (each) => (typeof each === 'number' ? history[each] : frozenCopy(each)) as Message,
  );
  return { history, sent, server: state.server };
}

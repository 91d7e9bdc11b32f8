import { type Context, createContext, Script } from 'node:vm';

const TICK_MS = 50;
const MAX_VM_TIMEOUT_MS = 2 ** 31 - 1;

export class DeadlineError extends Error {
  override readonly name = 'DeadlineError';
}

let sandbox: { readonly context: Context; readonly script: Script } | undefined;

/** Only node:vm can stop code that never yields. It is used for that alone, and isolates nothing. */
function runInterruptibly<T>(work: () => T, seconds: number): T {
  sandbox ??= { context: createContext({}), script: new Script('work()') };
  const { context, script } = sandbox;
  context.work = work;
  try {
    const timeout = Math.min(MAX_VM_TIMEOUT_MS, Math.ceil(seconds * 1000));
    return script.runInContext(context, { timeout, displayErrors: false });
  } catch (error) {
    const timedOut = (error as NodeJS.ErrnoException | null)?.code === 'ERR_SCRIPT_EXECUTION_TIMEOUT';
    throw timedOut ? new DeadlineError() : error;
  } finally {
    context.work = undefined;
  }
}

/** Runs `work`, and throws DeadlineError once it has taken `seconds`, not counting time while `isPaused`. */
export async function withDeadline<T>(
  work: () => T | Promise<T>,
  seconds: number,
  isPaused: () => boolean = () => false,
): Promise<T> {
  const result = runInterruptibly(work, seconds);
  const { promise: expiry, reject } = Promise.withResolvers<never>();
  // Ticks are counted, not the clock, so that time for which other code blocks the thread is not charged here.
  let leftMs = seconds * 1000;
  const timer = setInterval(() => {
    if (!isPaused()) leftMs -= TICK_MS;
    if (leftMs < 0) reject(new DeadlineError());
  }, TICK_MS);
  try {
    return await Promise.race([result, expiry]);
  } finally {
    clearInterval(timer);
  }
}

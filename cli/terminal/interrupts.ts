import { constants } from 'node:os';
import { EXIT } from '../run/conclude.ts';
import { tell } from './output.ts';

/** npm passes on a Ctrl-C that the terminal has already delivered, so one press arrives twice. */
const ECHO_MS = 200;

/** Users' strategies run in this process, and one that ends it must not look like a pass. */
export function failEarlyExit(): void {
  tell('error: the process ended before the run did. A strategy called process.exit or never returned.');
  process.exitCode = EXIT.errors;
}

/** Aborts on the first Ctrl-C or SIGTERM, and ends the process on the second. */
export function abortOnInterrupt(): AbortSignal {
  const controller = new AbortController();
  let firstAt = 0;
  for (const name of ['SIGINT', 'SIGTERM'] as const) {
    process.on(name, () => {
      if (!controller.signal.aborted) {
        firstAt = Date.now();
        tell('\nStopping. Finished calls are kept. Press Ctrl-C again to quit at once.');
        controller.abort();
      } else if (Date.now() - firstAt > ECHO_MS) {
        process.off('exit', failEarlyExit);
        process.exit(128 + constants.signals[name]);
      }
    });
  }
  return controller.signal;
}

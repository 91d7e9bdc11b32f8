import { constants } from 'node:os';
import { tell } from './output.ts';

/** npm passes on a Ctrl-C that the terminal has already delivered, so one press arrives twice. */
const ECHO_MS = 200;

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
        // Only the command's own ending may choose an exit code; see main.ts.
        process.removeAllListeners('exit');
        process.exit(128 + constants.signals[name]);
      }
    });
  }
  return controller.signal;
}

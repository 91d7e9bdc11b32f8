import { setImmediate } from 'node:timers/promises';
import { inspect } from 'node:util';
import { FixtureError, InputError } from '../harness/errors/errors.ts';
import { UnusableFixture } from '../harness/recording/unusable-fixture.ts';
import { runProgram } from './program.ts';
import { EXIT, UnwrittenError } from './run/conclude.ts';
import { failEarlyExit } from './terminal/interrupts.ts';
import { printConclusion, tell } from './terminal/output.ts';

function explain(error: unknown): number {
  if (error instanceof UnwrittenError) printConclusion(error.conclusion);
  if (error instanceof InputError || error instanceof FixtureError || error instanceof UnwrittenError)
    tell(`error: ${error.message}`);
  // The system's own words, such as "no space left on device", need no stack.
  else if (error instanceof Error && 'syscall' in error) tell(`error: ${error.message}`);
  else tell(`error: ctxbench stopped unexpectedly.\n${inspect(error)}`);
  return error instanceof InputError || error instanceof UnusableFixture ? EXIT.badInput : EXIT.errors;
}

const streams = [process.stdout, process.stderr];
// A reader that closes the pipe, as `head` does, is no reason to stop recording.
for (const stream of streams) stream.on('error', () => {});

let uncaught = false;
process.on('exit', failEarlyExit);
// Node would exit with 1, which here means a failed gate, and write no reports.
process.on('uncaughtException', (error) => {
  uncaught = true;
  tell(`error: thrown in the background, probably by a strategy's timer or promise.\n${inspect(error)}`);
});

async function exit(exitCode: number): Promise<never> {
  // Node reports a stray rejection only once the event loop turns.
  await setImmediate();
  await Promise.all(streams.map((stream) => new Promise((flushed) => stream.write('', flushed))));
  process.off('exit', failEarlyExit);
  // A strategy may have left a timer or socket that would keep the process alive.
  process.exit(uncaught ? EXIT.errors : exitCode);
}

runProgram(process.argv).catch(explain).then(exit);

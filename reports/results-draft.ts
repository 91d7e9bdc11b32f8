import { openSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { GrowingFile, type Spooled } from '../harness/files/spool.ts';
import { isRunning } from '../harness/recording/fixture-lock.ts';
import type { Results } from '../harness/results/results.ts';
import { BETWEEN_PARTS, RESULTS_END, resultsStart } from '../harness/results/results-file.ts';

/** A run that was killed could not remove its own. */
function removeAbandoned(target: string): void {
  for (const name of readdirSync(dirname(target))) {
    const [, of, pid] = /^(.*)\.(\d+)\.draft$/.exec(name) ?? [];
    if (of === basename(target) && !isRunning(Number(pid)))
      rmSync(join(dirname(target), name), { force: true });
  }
}

/** results.json while the run goes on. It saves a large run from writing most of its bytes twice. */
export class ResultsDraft implements Disposable {
  readonly #target: string;
  readonly #path: string;
  readonly #file: GrowingFile;
  readonly #results: Results;
  readonly #remove = (): void => rmSync(this.#path, { force: true });
  /** How many scenarios it holds. */
  #added = 0;

  /** `results` are those of the run, still without conversations. */
  constructor(target: string, results: Results) {
    this.#target = target;
    this.#path = `${target}.${process.pid}.draft`;
    this.#file = new GrowingFile(() => {
      process.on('exit', this.#remove);
      return openSync(this.#path, 'w+');
    });
    removeAbandoned(target);
    this.#results = results;
  }

  /** Takes a scenario's parts if it is the next one, and the disk allows. */
  add(scenario: string, parts: Uint8Array): Spooled | undefined {
    if (scenario !== this.#results.scenarios[this.#added]?.name) return undefined;
    const before = this.#added === 0 ? resultsStart(this.#results) : BETWEEN_PARTS;
    const read = this.#file.append(Buffer.from(before)) && this.#file.append(parts);
    if (read) this.#added++;
    return read;
  }

  /** Puts the file in its place, if it holds every scenario. Otherwise it has to be written the slower way. */
  finish(): boolean {
    const isWhole = this.#added > 0 && this.#added === this.#results.scenarios.length;
    if (!isWhole || !this.#file.append(Buffer.from(RESULTS_END))) return false;
    renameSync(this.#path, this.#target);
    return true;
  }

  [Symbol.dispose](): void {
    this.#file[Symbol.dispose]();
    this.#remove();
    process.off('exit', this.#remove);
  }
}

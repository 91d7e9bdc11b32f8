import { openSync, renameSync, rmSync } from 'node:fs';
import { draftOf } from '../harness/files/replace-file.ts';
import { GrowingFile, type Spooled } from '../harness/files/spool.ts';
import type { Results } from '../harness/results/results.ts';
import { BETWEEN_PARTS, RESULTS_END, resultsStart } from '../harness/results/results-file.ts';

/** results.json while the run goes on. It saves a large run from writing most of its bytes twice. */
export class ResultsDraft implements Disposable {
  readonly #target: string;
  readonly #path: string;
  readonly #file: GrowingFile;
  readonly #results: Results;
  /** How many scenarios it holds. */
  #added = 0;

  /** `results` are those of the run, still without conversations. */
  constructor(target: string, results: Results) {
    this.#target = target;
    this.#path = draftOf(`${target}.run`);
    this.#file = new GrowingFile(() => openSync(this.#path, 'w+'));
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
    rmSync(this.#path, { force: true });
  }
}

import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect } from 'vitest';
import { Spool } from '../../harness/files/spool.ts';
import { documentOf } from '../../harness/input/document.ts';
import { wholeScenario } from '../../harness/scenario/stored-scenario.ts';
import { importScenarios } from '../../scenarios/importers/import.ts';

/**
 * Imports a suite entry from a folder that holds `files`. Anything but text is written as JSON.
 * It is also imported as a large file would be, a record at a time through the spool, which must give the same.
 */
export async function importFiles(entry, files) {
  const folder = mkdtempSync(join(tmpdir(), 'ctxbench-import-'));
  try {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(
        join(folder, name),
        typeof content === 'string' ? content : JSON.stringify(content, null, 1),
      );
    }
    const load = (bulk?) =>
      importScenarios(documentOf({ scenarios: [entry] }, 'suite'), ['scenarios', 0], folder, bulk);
    using spool = new Spool();
    const [small, large] = await Promise.allSettled([load(), load({ spool, largeBytes: 0 })]);
    const outcomeOf = ({ value, reason }) =>
      value ? { ...value, scenarios: value.scenarios.map(wholeScenario) } : reason.message;
    expect(outcomeOf(large), 'as a large import').toEqual(outcomeOf(small));
    if (small.status === 'rejected') throw small.reason;
    return small.value;
  } finally {
    rmSync(folder, { recursive: true });
  }
}

export const importData = (from, data, options = {}) =>
  importFiles({ from, file: 'data.json', ...options }, { 'data.json': data });

export const jsonLines = (records) => `${records.map((record) => JSON.stringify(record)).join('\n')}\n`;
export const messagesOf = (scenario) =>
  scenario.turns.filter((turn) => !turn.aside).flatMap((turn) => turn.messages);
export const probesOf = (scenario) => scenario.turns.flatMap((turn) => turn.probes);

import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { documentOf } from '../../harness/input/document.ts';
import { importScenarios } from '../../scenarios/importers/import.ts';

/** Imports a suite entry from a folder that holds `files`. Anything but text is written as JSON. */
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
    return await importScenarios(documentOf({ scenarios: [entry] }, 'suite'), ['scenarios', 0], folder);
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

import { readdirSync } from 'node:fs';
import { readDocument } from '../harness/input/document.ts';
import { packageFile } from '../harness/input/package-file.ts';
import type { Scenario } from '../harness/scenario/scenario.ts';
import { parseScenario } from './compile.ts';

const FOLDER = 'scenarios/library';

/** Each file is named after its scenario, so a suite reads only those that it names. */
export function builtInNames(): string[] {
  return readdirSync(packageFile(FOLDER))
    .filter((file) => file.endsWith('.yaml'))
    .map((file) => file.slice(0, -'.yaml'.length))
    .sort();
}

export function readBuiltIn(name: string): Scenario {
  return parseScenario(readDocument(packageFile(`${FOLDER}/${name}.yaml`)));
}

export function listBuiltIns(): Scenario[] {
  return builtInNames().map(readBuiltIn);
}

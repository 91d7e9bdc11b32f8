// Dry runs of long logs and long conversations, beside another built checkout. docs/speed.md has the options.
import { mkdirSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { readResults } from '../harness/results/results-file.ts';
import {
  agentLogs,
  historiesSuite,
  longHistories,
  probedChat,
  retrieveTurn,
  TWENTY,
  WINDOWS_ONLY,
  WITH_RETRIEVE,
  windowTurn,
} from './long-suites.ts';
import { COMMAND, medians, printTable, runNode } from './measure.ts';
import { scratch } from './workload.ts';

const { values: flags, positionals: wanted } = parseArgs({
  allowPositionals: true,
  options: {
    against: { type: 'string' },
    logs: { type: 'string' },
    longmemeval: { type: 'string' },
    keep: { type: 'string' },
  },
});
const other = flags.against && resolve(flags.against, 'dist/cli.js');
/** A workload is run three times unless it takes longer than this. */
const SLOW_SECONDS = 8;

async function prepared(name: string, write: (folder: string) => unknown) {
  const folder = flags.keep ? resolve(flags.keep, name) : scratch(name);
  mkdirSync(folder, { recursive: true });
  await write(folder);
  return folder;
}

async function timed(cwd: string, args: string[]) {
  const once = () => runNode(args, { cwd, exitCodes: [0, 1] });
  const first = await once();
  return first.seconds > SLOW_SECONDS ? first : medians([first, await once(), await once()]);
}

const dryRun = (command: string, ...more: string[]) => [command, 'run', '--dry-run', ...more];
const rows = [];

function addRow(workload: string, ours, theirs?) {
  const seconds = (value?: number) => value && `${value.toFixed(2)} s`;
  rows.push({
    Workload: workload,
    Time: seconds(ours.seconds),
    CPU: seconds(ours.cpuSeconds),
    MiB: Math.round(ours.mebibytes),
    'Other: time': seconds(theirs?.seconds),
    'Other: CPU': seconds(theirs?.cpuSeconds),
    'Other: MiB': theirs && Math.round(theirs.mebibytes),
    'Times as fast': theirs && (theirs.seconds / ours.seconds).toFixed(1),
  });
}

async function sideBySide(workload: string, folder: string) {
  const theirs = other && (await timed(folder, dryRun(other, '--out', 'other')));
  addRow(workload, await timed(folder, dryRun(COMMAND)), theirs);
}

const growing = (name: string, title: string, write, sizes: number[]) => async () => {
  for (const size of sizes) {
    const folder = await prepared(`${name}-${size}`, (into) => write(into, size));
    await sideBySide(title.replace('N', size.toLocaleString('en')), folder);
  }
};

const WORKLOADS = {
  async logs() {
    const folder = await prepared('logs', (into) => agentLogs(into, flags.logs));
    await sideBySide('18 agent logs × 11 strategies, automatic probes', folder);
  },
  async histories() {
    const folder = await prepared('histories', (into) =>
      longHistories(into, flags.longmemeval, WITH_RETRIEVE),
    );
    await sideBySide('500 chats of 115,000 tokens: `full`, a window and `retrieve`', folder);
    historiesSuite(folder, WINDOWS_ONLY);
    await sideBySide('The same chats: `full` and two windows', folder);
    const megabytes = Math.round(statSync(join(folder, 'results/results.json')).size / 1e6);
    addRow(
      `\`report\` on its ${megabytes} MB of results`,
      await timed(folder, [COMMAND, 'report', 'results']),
    );
  },
  retrieve: growing('retrieve', '`retrieve`, automatic probes, N tool rounds', retrieveTurn, [250, 2000]),
  window: growing('window', '`window`, one turn of N tool rounds', windowTurn, [500, 10_000]),
  async tune() {
    const folder = await prepared('tune', (into) => agentLogs(into, flags.logs, TWENTY));
    const theirs = other && (await timed(folder, dryRun(other, '--out', 'other')));
    const ours = await timed(folder, [COMMAND, 'tune', flags.logs ? resolve(flags.logs) : 'chats.jsonl']);
    const [settings] = /\d+ settings/.exec(readResults(join(folder, 'results/results.json')).note);
    addRow(`\`tune\` weighing ${settings}, beside a run of 20`, ours, theirs);
  },
  probes: growing('probes', 'A probe at each of N turns', probedChat, [200, 2000]),
};

const unknown = wanted.find((name) => !(name in WORKLOADS));
if (unknown) throw new Error(`No workload is called ${unknown}. Choose from ${Object.keys(WORKLOADS)}.`);
for (const name of wanted.length > 0 ? wanted : Object.keys(WORKLOADS)) await WORKLOADS[name]();
printTable(rows);

import { resolve } from 'node:path';
import { InputError } from '../../harness/errors/errors.ts';
import type { AnyScenario } from '../../harness/scenario/stored-scenario.ts';
import type { LoadedScenarios } from '../loaded.ts';
import { type Bulk, batchBytesOf, convertInTurn, keepScenario, spoolFor } from './bulk.ts';
import { stretchName } from './chat-scenario.ts';
import { compactionNotices } from './compactions.ts';
import { type ChatJob, type ImportedChat, importChat, type Lack } from './import-chat.ts';
import type { Fault, TranscriptSpec } from './import-spec.ts';
import { bytesIn } from './json-file.ts';
import { type ListedChat, portableChat } from './listed-chats.ts';
import { filesOf } from './log-files.ts';
import { addTally, countsOf, note, type Tally } from './notices.ts';
import { type NamedChat, readProbesFile } from './probes-file.ts';
import { readChats } from './read-chats.ts';
import { createRedactor, type Redactor } from './redact.ts';
import { sampleOf } from './sample.ts';

/** Where a `from:` entry stands in its suite. */
export interface ImportSite {
  readonly baseDir: string;
  readonly hasToolsFile: boolean;
  readonly fault: Fault;
  readonly bulk: Bulk;
}

type Named = ListedChat & NamedChat;

interface Imported extends ImportedChat<AnyScenario> {
  readonly chat: Named;
}

export async function importTranscripts(spec: TranscriptSpec, site: ImportSite): Promise<LoadedScenarios> {
  const { fault } = site;
  if (spec.score === 'next-step' && spec.probes !== 'auto') {
    throw fault(['score'], '"next-step" scores the automatic probes. Add "probes: auto".');
  }
  const redactor = await createRedactor(spec.redact, fault);
  // Notices and errors may quote the log.
  try {
    const { notices, ...loaded } = await readTranscripts(spec, site, redactor);
    return { ...loaded, notices: notices.map(redactor.label) };
  } catch (error) {
    throw error instanceof InputError ? new InputError(redactor.label(error.message)) : error;
  }
}

async function readTranscripts(
  spec: TranscriptSpec,
  { baseDir, hasToolsFile, fault, bulk }: ImportSite,
  redactor: Redactor,
): Promise<LoadedScenarios> {
  const [first = '', ...more] = [spec.file].flat();
  const label = more.length > 0 ? `${first} and ${more.length} more` : first;
  const tally: Tally = new Map();
  const files = await filesOf(spec, baseDir, fault);
  const bytes = files.keys().reduce((sum, path) => sum + bytesIn(path), 0);
  const spool = spoolFor(bulk, bytes);
  // A probes file words its errors with its own lines, which only this thread has.
  const convertAll = (spec.probesFile === undefined && (await bulk.converterFor?.(bytes))) || convertInTurn;
  const source = { files, baseDir, fault, spool, batchBytes: batchBytesOf(bulk) };
  const chats = nameChats(await readChats(spec, source, tally), tally);
  // Before sampling, so that a chat's name does not depend on the sample.
  for (const { name } of chats) redactor.label(name);
  const own =
    spec.probesFile === undefined
      ? undefined
      : readProbesFile(resolve(baseDir, spec.probesFile), chats.flatMap(stretchNames));

  const drawn = new Set(sampleOf(chats, spec));
  const { redact, probes, score } = spec;
  const form = spool ? 'packed' : 'scenario';
  const converted = await convertAll({
    task: 'importChat',
    jobs: chats.values().map(
      (chat): ChatJob => ({
        ...{ redact, probes, score, name: chat.name },
        chat: portableChat(chat),
        wanted: drawn.has(chat) ? form : 'check',
      }),
    ),
    convert: (job) => importChat(job, redactor, own),
    keep: (made) => ({ ...made, scenarios: made.scenarios.map((each) => keepScenario(each, spool)) }),
  });

  const imported: Imported[] = [];
  for (const [at, made] of converted.entries()) {
    const chat = chats[at] as Named;
    const scenarios = made.scenarios.map((each) => ({ ...each, name: redactor.label(each.name) }));
    const compactions = made.compactions.map((each) => ({ ...each, name: redactor.label(each.name) }));
    addTally(tally, made.tally);
    if (scenarios.length > 0) imported.push({ ...made, scenarios, compactions, chat });
    else if (drawn.has(chat)) note(tally, 'chats skipped because they hold no reply to a user message');
  }
  if (imported.length === 0) {
    throw fault(['file'], `no chat in ${label} holds a user message and a reply. Check "file" and "field".`);
  }

  const scenarios = grouped(imported, spec.groupBy, tally, fault);
  const changes = countsOf(tally);
  return {
    scenarios,
    unsampled: chats.flatMap((chat) =>
      drawn.has(chat) ? [] : stretchNames(chat).map(({ name }) => redactor.label(name)),
    ),
    notices: [
      `${label}: ${imported.length} of ${chats.length} chats${sizeOf(scenarios, imported, spec)}`,
      ...costWarnings(imported, hasToolsFile).map((warning) => `${label}: ${warning}`),
      ...(changes === '' ? [] : [`${label}: ${changes}.`]),
      ...compactionNotices(
        imported.flatMap(({ compactions }) => compactions),
        label,
      ),
    ],
  };
}

function sizeOf(
  scenarios: readonly AnyScenario[],
  imported: readonly Imported[],
  spec: TranscriptSpec,
): string {
  const chats = imported.length;
  const probes = imported.reduce((sum, each) => sum + each.probes, 0);
  const groups = new Set(scenarios.map(({ group, name }) => group ?? name)).size;
  const split = scenarios.length > chats ? `, split at compactions into ${scenarios.length}` : '';
  const independent = groups < chats ? `, in ${groups} independent ${groups === 1 ? 'group' : 'groups'}` : '';
  const advice = probes === 0 && spec.probes !== 'auto' ? ' To measure retention, add "probes: auto".' : '';
  return `${split}${independent}, ${probes} probes.${advice}`;
}

function costWarnings(chats: readonly Imported[], hasToolsFile: boolean): string[] {
  const lacking = (lack: Lack): number => chats.filter(({ lacks }) => lacks.includes(lack)).length;
  const [noTools, noUsage, noCache] = [
    hasToolsFile ? 0 : lacking('tools'),
    lacking('usage'),
    lacking('cache'),
  ];
  return [
    noTools > 0 &&
      `tool definitions are missing from ${noTools} of the chats, so tokens and cost are too low. Set "toolsFile".`,
    noUsage > 0 &&
      `usage is missing from ${noUsage} of the agents' logs. Their cost leaves out any unlogged prompt and hidden reasoning, and is typically over a third too low.`,
    noCache > 0 &&
      `the usage of ${noCache} of the chats has no cache figures. The logged cost counts no cache hits, and ours does. If your program uses no cache, set "cache: false" on a model.`,
  ].filter((warning) => warning !== false);
}

/** A chat is named by its file and its own id, or its position in the file. */
function nameChats(chats: readonly ListedChat[], tally: Tally): Named[] {
  const uses = new Map<string, number>();
  const use = (key: string): number => uses.set(key, (uses.get(key) ?? 0) + 1).get(key) as number;
  return chats.map((chat) => {
    const id = chat.id ?? String(chat.position);
    const count = use(`${chat.file}#${id}`);
    if (count > 1 && (chat.session ?? chat.trace) === undefined)
      note(tally, 'chats that repeat an earlier id, each counted as a conversation of its own');
    const shortName = count === 1 ? id : `${id} (${count})`;
    const name = `${chat.file}#${shortName}`;
    return { ...chat, name, shortName };
  });
}

const stretchNames = ({ name, shortName, compactions }: Named): NamedChat[] =>
  Array.from({ length: compactions + 1 }, (_, at) => ({
    name: stretchName(name, at),
    shortName: stretchName(shortName, at),
  }));

/** A group takes the name of its first scenario, so that no value from the log shows in a report. */
function grouped(
  chats: readonly Imported[],
  groupBy: string | undefined,
  tally: Tally,
  fault: Fault,
): AnyScenario[] {
  const groups = new Map<unknown, AnyScenario[]>();
  const byOpening = new Map<string | undefined, unknown>();
  let without = 0;
  const keyed = chats.flatMap(({ chat, scenarios }) => {
    const { group: value, firstReplyId: opening } = chat;
    if (value === undefined) without++;
    const session = chat.session ?? chat.trace;
    const own = byOpening.get(opening) ?? (session === undefined ? chat : `session ${session}`);
    if (opening !== undefined) byOpening.set(opening, own);
    const key =
      value === undefined ? own : `value ${typeof value === 'string' ? value : JSON.stringify(value)}`;
    const members = groups.get(key) ?? [];
    groups.set(key, members);
    return scenarios.map((scenario) => {
      members.push(scenario);
      return { scenario, members };
    });
  });
  if (groupBy !== undefined && without === chats.length)
    throw fault(
      ['groupBy'],
      `no chat has the field "${groupBy}". Write a key of the records, or a dotted path.`,
    );
  if (groupBy !== undefined && without > 0)
    note(tally, `chats with no "${groupBy}", each a group of its own`, without);
  return keyed.map(({ scenario, members }) =>
    members.length > 1 ? { ...scenario, group: members[0]?.name } : scenario,
  );
}

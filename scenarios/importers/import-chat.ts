// All that an import does to one chat. Chats do not depend on one another here, so threads can share them.
import type { Scenario } from '../../harness/scenario/scenario.ts';
import { type PackedScenario, packScenario } from '../../harness/scenario/stored-scenario.ts';
import { withAutoProbes } from './auto-probes.ts';
import { type Chat, isEntry } from './chat.ts';
import { chatScenarios } from './chat-scenario.ts';
import { type CompactionReport, reportCompaction } from './compactions.ts';
import type { TranscriptSpec } from './import-spec.ts';
import { type FiledChat, wholeChat } from './listed-chats.ts';
import type { Tally } from './notices.ts';
import { type ProbesFile, withOwnProbes } from './probes-file.ts';
import type { Redactor } from './redact.ts';

/** Most providers cache no shorter request. */
const CACHEABLE = 1024;

export interface ChatJob extends Pick<TranscriptSpec, 'redact' | 'probes' | 'score'> {
  readonly chat: FiledChat | Uint8Array;
  readonly name: string;
  /** A chat that a sample leaves out is only checked. */
  readonly wanted: 'check' | 'scenario' | 'packed';
}

/** What a chat lacks for a right cost. */
export type Lack = 'tools' | 'usage' | 'cache';

export interface ImportedChat<Each = Scenario | PackedScenario> {
  /** Its stretches between compactions that hold a request. Their names are not yet redacted. */
  readonly scenarios: readonly Each[];
  /** Nor are the names in these. */
  readonly compactions: readonly CompactionReport[];
  readonly probes: number;
  readonly lacks: readonly Lack[];
  readonly tally: Tally;
}

export function importChat(job: ChatJob, redactor: Redactor, own?: ProbesFile): ImportedChat {
  const chat = wholeChat(job.chat);
  const tally: Tally = new Map();
  let stretches = chatScenarios(chat, job.name, tally);
  if (job.wanted === 'check') return { scenarios: [], probes: 0, compactions: [], lacks: [], tally };
  if (own) stretches = stretches.map((scenario) => withOwnProbes(scenario, own));
  stretches = redactor.chat(stretches, tally);
  if (job.probes === 'auto') stretches = stretches.map((scenario) => withAutoProbes(scenario, job.score));
  const scenarios = stretches.filter(hasRequest);
  return {
    scenarios: job.wanted === 'packed' ? scenarios.map(packScenario) : scenarios,
    probes: scenarios.reduce((sum, scenario) => sum + probesIn(scenario), 0),
    compactions: reportsOf(chat, stretches),
    lacks: lacksOf(chat, stretches),
    tally,
  };
}

const probesIn = ({ turns, steps }: Scenario): number =>
  turns.filter((turn) => turn.aside).length + Object.keys(steps?.byReply ?? {}).length;

/** The report of each compaction that a request followed. */
function reportsOf({ events }: Chat, stretches: readonly Scenario[]): CompactionReport[] {
  return events
    .flatMap((event) => (isEntry(event) ? [] : event))
    .flatMap(({ hiddenSummary = false }, at) => {
      const [before, after] = [stretches[at], stretches[at + 1]] as [Scenario, Scenario];
      return hasRequest(before) && hasRequest(after) ? reportCompaction(before, after, hiddenSummary) : [];
    });
}

function lacksOf({ format, readyMade }: Chat, stretches: readonly Scenario[]): Lack[] {
  const usages = stretches.flatMap(({ log }) =>
    Object.values(log?.requests ?? {}).flatMap(({ usage }) => usage ?? []),
  );
  // Logged usage counts the prompt and the definitions even where the log does not show them.
  if (usages.length > 0) {
    const isUncached = usages.every(({ cached }) => cached === undefined);
    return isUncached && usages.some(({ input }) => input > CACHEABLE) ? ['cache'] : [];
  }
  // That agent's prompt describes its one tool.
  if (format === 'mini-swe-agent') return ['usage'];
  const lacks: Lack[] = readyMade ? ['usage'] : [];
  return stretches.some(lacksTools) ? [...lacks, 'tools'] : lacks;
}

const lacksTools = ({ tools, turns }: Scenario): boolean =>
  tools.length === 0 && turns.some(({ messages }) => messages.some(({ toolCalls }) => toolCalls));

function hasRequest({ turns, log }: Scenario): boolean {
  const roles = turns.flatMap((turn) => turn.messages.map((message) => message.role));
  const asked = roles.findIndex((role) => role === 'user' || role === 'tool');
  return (
    turns.some((turn) => turn.live) ||
    (asked !== -1 && roles.includes('assistant', Math.max(asked, log?.carried ?? 0)))
  );
}

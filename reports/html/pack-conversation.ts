import type { Message } from '../../harness/messages/message.ts';
import type { Conversation } from '../../harness/results/results.ts';
import {
  type CallRow,
  type EntryRow,
  type FindingRow,
  ORIGINS,
  type PageConversation,
  type ProbeRow,
  PURPOSES,
  ROLES,
  SOURCES,
  type TextId,
} from './page-data.ts';
import type { TextTable } from './text-table.ts';

function trimmed<Row extends readonly unknown[]>(row: Row): Row {
  return row.slice(0, row.findLastIndex((item) => item !== undefined) + 1) as unknown as Row;
}

function shownText({ content, toolCalls = [], native }: Message): string {
  if (toolCalls.length === 0 && !native) return content;
  const reasoning = native?.reasoning === undefined ? '' : `[reasoning] ${native.reasoning || '(encrypted)'}`;
  const calls = toolCalls.map(({ name, input }) => `[tool call] ${name} ${JSON.stringify(input)}`);
  return [reasoning, content, ...calls].filter(Boolean).join('\n');
}

export function packConversation(conversation: Conversation, id: number, texts: TextTable): PageConversation {
  const { scenario, model, strategy, repeat, outcome, entries, calls, probes, findings } = conversation;
  const optional = (text: string | undefined): TextId | undefined =>
    text === undefined ? undefined : texts.add(text);
  const expectedIn = new Map<number, string>();
  for (const probe of probes)
    for (const entry of probe.evidenceEntries) expectedIn.set(entry, probe.expected);
  return {
    id,
    scenario,
    model,
    strategy,
    repeat,
    outcome: outcome.kind === 'finished' ? undefined : outcome,
    entries: entries.map((entry, at) =>
      trimmed<EntryRow>([
        texts.add(shownText(entry.message), expectedIn.get(at)),
        ROLES.indexOf(entry.message.role),
        ORIGINS.indexOf(entry.origin),
        entry.turn,
        entry.tokens,
        entry.aside && 1,
        entry.edits,
        optional(entry.message.toolName),
        entry.covers,
      ]),
    ),
    calls: calls.map((call) =>
      trimmed<CallRow>([
        call.turn,
        PURPOSES.indexOf(call.purpose),
        SOURCES.indexOf(call.source),
        call.request.keep,
        call.request.add,
        call.inputTokens ?? call.countedTokens,
        call.reply,
        call.brokePrefixAt,
        call.firedAtTokens,
        call.aside && 1,
        optional(call.failure),
      ]),
    ),
    probes: probes.map((probe) =>
      trimmed<ProbeRow>([
        probe.turn,
        texts.add(probe.question),
        texts.add(probe.expected),
        probe.evidenceEntries,
        probe.call,
        probe.evidence,
        probe.lostAtTurn,
        optional(probe.answer),
        probe.recalled,
        optional(probe.reason),
        probe.cause,
      ]),
    ),
    findings: findings.map(({ kind, detail, turn }) => trimmed<FindingRow>([kind, texts.add(detail), turn])),
  };
}

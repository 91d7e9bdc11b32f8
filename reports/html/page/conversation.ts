import type { Role } from '../../../harness/messages/message.ts';
import { readRequests } from '../../../harness/results/requests.ts';
import type { Call, Entry, EvidenceState } from '../../../harness/results/results.ts';
import {
  ORIGINS,
  type PageConversation,
  type ProbeRow,
  PURPOSES,
  ROLES,
  SOURCES,
  type TextId,
  type Verdict,
  verdictOf,
} from '../page-data.ts';

export interface ShownEntry extends Omit<Entry, 'message'> {
  readonly text: TextId;
  readonly role: Role;
  readonly toolName?: TextId;
}

export interface ShownCall
  extends Pick<
    Call,
    'turn' | 'purpose' | 'source' | 'request' | 'reply' | 'brokePrefixAt' | 'firedAtTokens' | 'aside'
  > {
  /** Its place in the conversation's calls. */
  readonly index: number;
  readonly tokens: number;
  readonly failure?: TextId;
}

export interface ShownProbe {
  readonly conversation: PageConversation;
  readonly turn: number;
  readonly question: TextId;
  readonly expected: TextId;
  readonly evidenceEntries: readonly number[];
  readonly verdict: Verdict;
  readonly call?: number;
  readonly evidence?: EvidenceState;
  readonly lostAtTurn?: number;
  readonly answer?: TextId;
  readonly reason?: TextId;
}

export const entriesOf = ({ entries }: PageConversation): ShownEntry[] =>
  entries.map(([text, role, origin, turn, tokens, aside, edits, toolName, covers]) => ({
    text,
    role: ROLES[role] as Role,
    origin: ORIGINS[origin] as Entry['origin'],
    turn,
    tokens,
    aside: aside ? true : undefined,
    edits: edits ?? undefined,
    toolName: toolName ?? undefined,
    covers: covers ?? undefined,
  }));

export const callsOf = ({ calls }: PageConversation): ShownCall[] =>
  calls.map(([turn, purpose, source, keep, add, tokens, reply, broke, fired, aside, failure], index) => ({
    index,
    turn,
    purpose: PURPOSES[purpose] as Call['purpose'],
    source: SOURCES[source] as Call['source'],
    request: { keep, add },
    tokens,
    reply: reply ?? undefined,
    brokePrefixAt: broke ?? undefined,
    firedAtTokens: fired ?? undefined,
    aside: aside ? true : undefined,
    failure: failure ?? undefined,
  }));

function shownProbe(conversation: PageConversation, row: ProbeRow): ShownProbe {
  const [
    turn,
    question,
    expected,
    evidenceEntries,
    call,
    state,
    lostAtTurn,
    answer,
    recalled,
    reason,
    cause,
  ] = row;
  const evidence = state ?? undefined;
  return {
    conversation,
    turn,
    question,
    expected,
    evidenceEntries,
    evidence,
    verdict: verdictOf({ evidence, recalled: recalled ?? undefined, cause: cause ?? undefined }),
    call: call ?? undefined,
    lostAtTurn: lostAtTurn ?? undefined,
    answer: answer ?? undefined,
    reason: reason ?? undefined,
  };
}

export const probesOf = (conversation: PageConversation): ShownProbe[] =>
  conversation.probes.map((row) => shownProbe(conversation, row));

/** The entries that one call sent. */
export function requestOf(calls: readonly ShownCall[], index: number): readonly number[] {
  let at = 0;
  for (const request of readRequests(calls)) if (at++ === index) return request;
  return [];
}

export const placeOf = ({ scenario, repeat }: PageConversation): string =>
  repeat > 1 ? `${scenario} (repeat ${repeat})` : scenario;

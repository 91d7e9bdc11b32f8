import { commit } from '../context/driver.ts';
import type { LedgerEntry } from '../context/ledger.ts';
import { append, factsOf, fork, startThread } from '../context/thread.ts';
import { ratesOf, type TokenScale } from '../cost/token-scale.ts';
import type { Message, MessageDraft } from '../messages/message.ts';
import type { Model } from '../providers/model.ts';
import type { Reply } from '../providers/provider.ts';
import type { ConversationOutcome } from '../results/results.ts';
import { type Probe, type Scenario, systemMessage, type Turn } from '../scenario/scenario.ts';
import { unlessRefused } from '../scoring/refusal.ts';
import { judgeCriterion, type Verdict } from '../scoring/score-answer.ts';
import type { ModelCall } from '../strategy/strategy.ts';
import type { CountTokens } from '../tokens/counter.ts';
import { askJudge } from './ask-judge.ts';
import { type Answer, type AskRecorder, type Branch, Caller, type Question } from './caller.ts';
import { placeholder, sidePlaceholder } from './placeholder.ts';
import type { Trace } from './trace.ts';
import { type AnsweredSideCall, type SentRequest, TraceWriter } from './trace-writer.ts';

/** What a suite says of how its conversations are played. */
export interface PlaySettings {
  /** All of the suite's models, filtered out or not: a strategy may call one by name. */
  readonly namedModels: readonly Model[];
  /** Needed for `judge` expectations. */
  readonly judge?: Model;
  /** The size of an unscripted reply that is not asked for. */
  readonly replyTokens: number;
  /** The time between turns that have no timestamps. */
  readonly turnGapSeconds: number;
}

/** What one conversation is played with. */
export interface Setup {
  readonly scenario: Scenario;
  readonly model: Model;
  readonly repeat: number;
  readonly settings: PlaySettings;
  readonly countTokens: CountTokens;
  readonly toolTokens: number;
  readonly scale: TokenScale;
  /** The digests of the settings that the scenario's requests have been answered under, in any of its conversations. */
  readonly acceptedSettings: Set<string>;
  /** Missing in a dry run. */
  readonly ask: AskRecorder | undefined;
  /** Whether the model is asked for replies at all. */
  readonly answers: boolean;
  /** Whether it is asked one test question: an aside, named as in `turn 7`, or a step, named by its reply's id. */
  readonly asks: (question: string) => boolean;
  /** The model that a strategy's call names. */
  readonly modelFor: (call: Omit<ModelCall, 'messages'>, own: Model) => Model;
  /** Called before each turn and step; throws if the run is to stop. */
  readonly pause: () => Promise<void> | undefined;
  readonly onTurn?: () => void;
}

/** A request with its outcome. */
export interface Exchange {
  readonly call: number;
  /** Missing where nothing was asked or the provider refused. */
  readonly reply: Reply | undefined;
  readonly entry: LedgerEntry;
  readonly latencyMs: number | undefined;
}

/** A turn under way. */
export interface OpenTurn {
  readonly branch: Branch;
  readonly place: number;
  readonly firstCall: number;
  readonly firstMessage: number;
}

export interface TurnEnd {
  /** The requests that the model was to answer. */
  readonly live?: readonly Exchange[];
  readonly probes?: readonly Probe[];
  /** How long the user waited for calls beside those requests. */
  readonly waitMs?: number;
  /** What the user read, where it is not the last reply itself. */
  readonly text?: string;
  readonly step?: string;
}

export interface SideQuestion extends Pick<Question, 'model' | 'tolerates' | 'accepts'> {
  readonly kind: AnsweredSideCall['kind'];
  readonly messages: readonly MessageDraft[];
  readonly maxOutputTokens?: number;
}

/** A side call as strategies and checks see it. `standIn` is its text if no model was asked. */
export function sideCallOf(
  call: Pick<AnsweredSideCall, 'kind' | 'key' | 'called' | 'messages' | 'answer' | 'maxOutputTokens'>,
  standIn: () => string,
): AnsweredSideCall {
  const { answer } = call;
  const named = { ...call, model: call.called.name };
  if (answer.failure) return { ...named, text: '', end: 'failure', failure: answer.failure };
  if (!answer.reply) return { ...named, text: standIn(), end: 'placeholder' };
  const { content, stop } = answer.reply;
  return {
    ...named,
    ...unlessRefused(content, stop === 'paused' ? 'end' : stop),
    latencyMs: answer.latencyMs,
  };
}

function replyMessage(id: string, { content, toolCalls, native }: Reply): Message {
  return {
    id,
    role: 'assistant',
    content,
    ...(toolCalls.length > 0 && { toolCalls }),
    ...(native && { native }),
  };
}

/** The steps that playing a function and playing an agent have in common: the clock, the calls and the trace. */
export class Stage {
  readonly setup: Setup;
  readonly caller: Caller;
  readonly writer = new TraceWriter();
  readonly main: Branch;
  /** The turn under way, for an error to name. */
  turn = 1;

  constructor(setup: Setup) {
    this.setup = setup;
    this.caller = new Caller(setup.ask, setup.repeat);
    const thread = startThread(setup);
    thread.toolTokens = setup.toolTokens;
    this.main = {
      thread,
      parent: undefined,
      occurrences: new Map(),
      served: new Map(),
      answers: setup.answers,
      refused: false,
    };
    const system = systemMessage(setup.scenario);
    if (system) append(thread, system, { turn: 0, origin: 'script', aside: false });
  }

  /** A fork of the conversation, for an aside or for the question about a step. */
  fork(question: string): Branch {
    const { thread, served, answers, refused } = this.main;
    const asked = answers && this.setup.asks(question);
    return {
      thread: fork(thread),
      parent: this.main,
      occurrences: new Map(),
      served: new Map(served),
      answers: asked,
      refused,
    };
  }

  /** Moves the branch's clock to a turn of the scenario. */
  async beginTurn(branch: Branch, place: number): Promise<OpenTurn> {
    const { thread } = branch;
    const { number, at } = this.setup.scenario.turns[place] as Turn;
    if (at !== undefined) thread.now = Math.max(thread.now, at);
    else if (number !== thread.turn) thread.now += this.setup.settings.turnGapSeconds * 1000;
    thread.turn = number;
    this.turn = number;
    this.setup.onTurn?.();
    await this.setup.pause();
    return this.open(branch, place);
  }

  /** Opens a further part of a turn, or an aside within it, at the same time. */
  open(branch: Branch, place: number): OpenTurn {
    return { branch, place, firstCall: this.writer.calls.length, firstMessage: branch.thread.history.length };
  }

  /** Moves the branch past a request, and adds its reply: the model's, the script's, or a placeholder. */
  settle(branch: Branch, request: SentRequest, answer: Answer, scripted?: Message): Exchange {
    const { thread } = branch;
    const { reply } = answer;
    const id = scripted?.id ?? `reply.${thread.turn}.${this.writer.calls.length}`;
    const view = commit(thread, request, reply, id);
    const message =
      scripted ??
      (reply
        ? replyMessage(id, reply)
        : { id, role: 'assistant', content: placeholder(this.setup.settings.replyTokens) });
    const entry = append(
      thread,
      message,
      factsOf(thread, scripted ? 'script' : reply ? 'model' : 'placeholder'),
    );
    const call = this.writer.addRequest(thread, request, view, answer, entry);
    if (answer.failure) branch.refused = true;
    return { call, reply, entry, latencyMs: reply && request.waitMs + answer.latencyMs };
  }

  /** Writes the turn down, with the judge's verdicts on its answer. */
  async endTurn(
    open: OpenTurn,
    { live = [], probes = [], waitMs = 0, text, step }: TurnEnd = {},
  ): Promise<void> {
    const { branch, place, firstCall, firstMessage } = open;
    const { history, aside, shared } = branch.thread;
    const last = live.at(-1);
    const said = last?.reply && (text ?? last.reply.content);
    const verdicts: (Verdict | undefined)[] = [];
    const answered = last && live.every(({ latencyMs }) => latencyMs !== undefined);
    const turn = {
      place,
      aside,
      firstCall,
      step,
      added: history.slice(firstMessage).map((message) => shared.ledger.of(message).index),
      latencyMs: answered ? live.reduce((sum, { latencyMs = 0 }) => sum + latencyMs, waitMs) : undefined,
      answer: undefined,
    };
    // Written first with no answer, so that the turn is kept if the judge fails.
    const at = this.writer.turns.push(turn) - 1;
    if (!last) return;
    const calls = live.map(({ call }) => call);
    const toolCalls = live.map(({ reply }) => reply?.toolCalls ?? []);
    const hasJudge = this.setup.settings.judge !== undefined && last.reply?.stop !== 'refusal';
    for (const probe of hasJudge ? probes : []) {
      // A placeholder goes to a `judge` expectation too, so that a forecast counts those calls.
      const criterion =
        said === undefined
          ? probe.expect.judge
          : judgeCriterion(probe.expect, { text: said, toolCalls: toolCalls.flat() });
      verdicts.push(await askJudge(this, branch, probe, criterion, said ?? last.entry.message.content));
    }
    this.writer.turns[at] = { ...turn, answer: { calls, text: said, toolCalls, verdicts } };
  }

  async askOnTheSide(branch: Branch, question: SideQuestion): Promise<AnsweredSideCall> {
    const { model, kind, messages, maxOutputTokens } = question;
    const { countTokens, settings } = this.setup;
    const request = this.caller.request(model, kind, messages as readonly Message[], {
      tools: [],
      maxOutputTokens,
    });
    const estimate = {
      input: Math.round(countTokens(messages) * ratesOf(model.id).code),
      output: maxOutputTokens ?? settings.replyTokens,
    };
    const { key, answer } = this.caller.ask(branch, { ...question, purpose: kind, request, estimate });
    const call = { kind, key, called: model, messages, maxOutputTokens, answer: await answer };
    return sideCallOf(call, () => sidePlaceholder(estimate.output));
  }

  finish(outcome: ConversationOutcome): Trace {
    const { calls, turns } = this.writer;
    const { recordings, answeredBy } = this.caller;
    const { entries } = this.main.thread.shared.ledger;
    return { outcome, entries, calls, turns, recordings, answeredBy: [...answeredBy] };
  }
}

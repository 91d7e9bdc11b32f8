import { isDeepStrictEqual } from 'node:util';
import { type Answer, ESTIMATE } from '../conversation/caller.ts';
import type { Cell } from '../conversation/cell.ts';
import type { Line } from '../conversation/line.ts';
import { placeholder } from '../conversation/placeholder.ts';
import { answerToolCall } from '../conversation/scripted-tools.ts';
import { earnsRejection } from '../findings/request-checks.ts';
import type { Json, Message, MessageDraft, ToolCall } from '../messages/message.ts';
import type { Model } from '../providers/model.ts';
import type { Failure } from '../providers/provider.ts';
import type { Turn } from '../scenario/scenario.ts';
import type { AgentStrategy } from '../strategy/strategy.ts';
import { countToolTokens } from '../tokens/counter.ts';
import type { Responder, ToolResult } from './endpoint.ts';
import type { Mask } from './mask.ts';
import { type Habit, habitOf, looksMain, type SeenCall } from './purpose.ts';
import type { AgentRequest, Served } from './request.ts';
import { forwardedBody, keyedRequest, modelOf, outputCap } from './route.ts';
import { NotApplicable, type Script, type ScriptStep } from './script.ts';
import { type TapedTurn, toolCallKey } from './tape.ts';
import { unsentReply, wantsJson } from './unsent-reply.ts';

/** Beyond a turn's script and `maxSteps`: more than any agent needs, and an end to one that loops. */
const SPARE_REQUESTS = 100;

export interface TurnSetup {
  readonly cell: Cell;
  readonly line: Line;
  readonly strategy: AgentStrategy;
  readonly turn: Turn;
  readonly script: Script;
  readonly habit: Habit | undefined;
  /** How many of each tool's results have gone out in order. */
  readonly served: Map<string, number>;
  readonly mask: Mask;
}

/** A tool call that the agent has been handed. */
interface Handed {
  readonly call: ToolCall;
  readonly scripted: Message | undefined;
}

interface Attempt {
  readonly served: Promise<Served>;
  left: () => boolean;
  failed: boolean;
}

/** A placeholder that no other resembles, so that it can be followed into later requests. */
function markedPlaceholder(tokens: number, key: string): string {
  const mark = [...key.slice(0, 6)].map((digit) => '.,:;!?-+*/=~^%#&'[Number.parseInt(digit, 16)]).join('');
  return ` (${mark})${placeholder(Math.max(0, tokens - mark.length))}`;
}

/** Answers the requests of one turn: from the script, the recordings or a provider, or with placeholders. */
export class TurnResponder implements Responder {
  /** In the order of asking. */
  readonly calls: SeenCall[] = [];
  /** What each tool call was answered with, if the agent fetched its result. */
  readonly results = new Map<ToolCall, Omit<Message, 'id'>>();
  readonly taped: TapedTurn;
  /** A failure that the agent was told of, but that is no result. */
  error: unknown;
  readonly #setup: TurnSetup;
  readonly #steps: ScriptStep[];
  readonly #handed: Handed[] = [];
  readonly #attempts = new Map<string, Attempt>();
  #habit: Habit | undefined;
  #asked = 0;

  constructor(setup: TurnSetup) {
    const { turn, script, cell } = setup;
    this.#setup = setup;
    this.#steps = [...script.steps];
    this.#habit = setup.habit;
    const maxRequests = turn.messages.length + 2 * (cell.scenario.maxSteps ?? 0) + SPARE_REQUESTS;
    this.taped = {
      number: turn.number,
      user: script.question.content,
      maxRequests,
      replies: [],
      results: [],
    };
  }

  /** A retry gets what the first try got, or it would be another sample and another charge. */
  async model(request: AgentRequest, left: () => boolean): Promise<Served> {
    const earlier = this.#attempts.get(request.digest);
    if (earlier && (earlier.failed || earlier.left())) {
      earlier.left = left;
      return earlier.served;
    }
    if (this.error) throw this.error;
    const attempt: Attempt = { served: this.#answer(request), left, failed: false };
    this.#attempts.set(request.digest, attempt);
    const served = await attempt.served;
    attempt.failed = served.failure !== undefined;
    this.taped.replies.push([request.digest, served]);
    return served;
  }

  async tool(name: string, input: Json): Promise<ToolResult> {
    const { cell, served, mask } = this.#setup;
    const open = this.#handed.filter(({ call }) => call.name === name && !this.results.has(call));
    const { call = { id: '', name, input }, scripted } =
      open.find((each) => isDeepStrictEqual(each.call.input, input)) ?? open[0] ?? {};
    const message = scripted ?? answerToolCall(cell.scenario.tools, served, call);
    this.results.set(call, message);
    const result = { content: message.content, isError: message.isError ?? false };
    this.taped.results.push([toolCallKey(name, input, mask), result]);
    return result;
  }

  async #answer(request: AgentRequest): Promise<Served> {
    const { cell, strategy, script } = this.#setup;
    const lookedMain = looksMain(request, script.question, this.#habit, cell.scenario.system);
    const model = modelOf(cell, strategy, request, lookedMain);
    const isOwn = lookedMain && model.name === cell.model.name;
    if (isOwn) this.#habit ??= habitOf(request, script.question);
    const input = cell.countTokens(request.messages) + countToolTokens(request.tools, cell.countTokens);
    const step = isOwn ? this.#steps.shift() : undefined;
    const place = this.#asked++;
    const unsent = (reply: MessageDraft): Served => ({
      body: unsentReply(request, reply, { input, output: cell.countTokens(reply) }),
    });

    if (step) {
      this.#handScripted(request, step);
      this.calls[place] = {
        request,
        model,
        key: '',
        answer: ESTIMATE,
        text: step.reply.content,
        step,
        lookedMain,
      };
      return unsent(step.reply);
    }
    const { key, answer, text } = await this.#ask(request, model, lookedMain, input);
    this.calls[place] = { request, model, key, answer, text, step, lookedMain };
    if (answer.source === 'estimate') return unsent({ role: 'assistant', content: text });
    for (const call of answer.reply?.toolCalls ?? []) this.#handed.push({ call, scripted: undefined });
    return answer.failure ? { failure: answer.failure } : { body: answer.body };
  }

  #handScripted({ tools }: AgentRequest, { reply, results }: ScriptStep): void {
    for (const [at, call] of (reply.toolCalls ?? []).entries()) {
      if (!tools.some(({ name }) => name === call.name)) {
        throw new NotApplicable(
          `turn ${this.#setup.turn.number} scripts a call to ${call.name}, and the agent offers the model no such tool`,
        );
      }
      this.#handed.push({
        call,
        scripted: results.find(({ toolCallId }) => toolCallId === call.id) ?? results[at],
      });
    }
  }

  async #ask(
    request: AgentRequest,
    model: Model,
    lookedMain: boolean,
    input: number,
  ): Promise<Pick<SeenCall, 'key' | 'answer' | 'text'>> {
    const { cell, line } = this.#setup;
    const { replyTokens } = cell.plan;
    if (!cell.ask && wantsJson(request)) {
      throw new NotApplicable('the agent asks the model for JSON, for which a dry run has no placeholder');
    }
    const keyed = keyedRequest(request, model);
    const output = lookedMain ? replyTokens : (outputCap(keyed) ?? replyTokens);
    let failure: Failure | undefined;
    const { key, answer: pending } = cell.caller.ask(line, {
      model,
      purpose: lookedMain ? 'reply' : 'strategy',
      request: keyed,
      estimate: { input, output },
      body: () => forwardedBody(request, model),
      tolerates: (each) => {
        failure = each;
        if (!lookedMain) return each.reason !== 'fatal';
        const messages = request.messages.map((message, at) => ({ ...message, id: String(at) }));
        return each.reason === 'overflow' || (each.reason === 'rejected' && earnsRejection(cell, messages));
      },
    });
    const answer = await pending.catch((error): Answer => {
      if (!failure) throw error;
      this.error ??= error;
      return { source: 'live', failure };
    });
    if (answer.source !== 'estimate') return { key, answer, text: answer.reply?.content ?? '' };
    return { key, answer, text: lookedMain ? placeholder(output) : markedPlaceholder(output, key) };
  }
}

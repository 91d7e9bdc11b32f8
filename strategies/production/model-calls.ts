import { hash } from 'node:crypto';
import type { SideCall } from '../../harness/context/summary-checks.ts';
import { InputError, messageOf } from '../../harness/errors/errors.ts';
import type { Model } from '../../harness/providers/model.ts';
import { chatWire } from '../../harness/providers/openai-chat/wire.ts';
import { reasoningRoom, withoutReasoning } from '../../harness/providers/reasoning.ts';
import { isOverflow } from '../../harness/providers/transport/faults.ts';
import { unlessRefused } from '../../harness/scoring/refusal.ts';
import type { ModelCall } from '../../harness/strategy/strategy.ts';

export interface SummaryCall extends Omit<ModelCall, 'messages'> {
  readonly messages: { role: 'system' | 'user' | 'assistant'; content: string }[];
}

/** The model's text, alone or with how it ended. */
export type SummaryAnswer =
  | string
  | {
      readonly text: string | null | undefined;
      /** The output cap ended the text. */
      readonly cutOff?: boolean;
      /** The model declined, so the text is no summary. */
      readonly refused?: boolean;
    };

export type CallModel = (call: SummaryCall) => SummaryAnswer | PromiseLike<SummaryAnswer>;

/** What a model call gave. */
export type Answer = Pick<SideCall, 'text' | 'end' | 'failure'>;

export const promptKey = ({ messages, model, maxOutputTokens }: ModelCall): string =>
  hash('sha256', JSON.stringify([messages.map(chatWire.item), model, maxOutputTokens]), 'base64url');

function readAnswer(answer: SummaryAnswer | null | undefined): Answer {
  if (answer && typeof answer === 'object' && !('text' in answer))
    throw new InputError(
      "callModel: it resolved to an object with no text. Return the model's text, or { text, cutOff, refused }.",
    );
  const { text, cutOff, refused } =
    answer && typeof answer === 'object' ? answer : { text: answer, cutOff: false, refused: false };
  const end = cutOff ? 'cut-off' : 'end';
  return unlessRefused(withoutReasoning(text ?? ''), refused ? 'refusal' : end);
}

/** Makes a strategy's model call with the caller's function. As in the benchmark, reasoning comes on top of the cap. */
export async function ask(callModel: CallModel, call: ModelCall, model: Model | undefined): Promise<Answer> {
  const messages = call.messages.map(chatWire.item) as SummaryCall['messages'];
  const cap = call.maxOutputTokens;
  let answer: SummaryAnswer;
  try {
    answer = await callModel({
      ...call,
      messages,
      ...(cap && model && { maxOutputTokens: cap + reasoningRoom(model) }),
    });
  } catch (error) {
    if (error instanceof InputError) throw error;
    const message = messageOf(error);
    return {
      text: '',
      end: 'failure',
      failure: { reason: isOverflow(message) ? 'overflow' : 'unavailable', message },
    };
  }
  return readAnswer(answer);
}

import type { JsonObject } from '../../messages/message.ts';
import { defined, isObject } from '../convert/json.ts';
import type { Outcome } from '../provider.ts';
import { PlainAnswer } from './connection.ts';
import { causesOf, errorIn, type Fault, faultOf, faultOfAnswer, faultOfThrown, parseBody } from './faults.ts';
import { type Client, NO_TIMEOUT_MS, type Transport } from './transport.ts';

export type Answered = Extract<Outcome, { kind: 'reply' }>;

interface Attempt {
  readonly transport: Transport;
  readonly client: Client;
  readonly body: JsonObject;
  readonly timeoutSeconds: number;
  readonly signal: AbortSignal | undefined;
}

async function exchange(
  { transport, client, body }: Attempt,
  signal: AbortSignal,
): Promise<Answered | Fault> {
  const start = performance.now();
  const elapsed = (): number => Math.round((performance.now() - start) * 10) / 10;
  try {
    const events: JsonObject[] = [];
    let firstTokenMs: number | undefined;
    for await (const event of await client(body, signal)) {
      if (!isObject(event)) continue;
      const error = errorIn(event);
      if (error) return faultOf(error);
      if (firstTokenMs === undefined && transport.isToken(event)) firstTokenMs = elapsed();
      events.push(event);
    }
    const latencyMs = elapsed();
    // Two of the SDKs end an aborted stream as if it were whole.
    const reply = signal.aborted ? undefined : transport.assemble(events, body);
    if (!reply) return faultOf('The stream ended before the reply was complete.');
    return defined<Answered>({ kind: 'reply', reply, latencyMs, firstTokenMs });
  } catch (thrown) {
    const answer = causesOf(thrown).find((cause) => cause instanceof PlainAnswer);
    if (!answer) return faultOfThrown(thrown);
    const reply = parseBody(answer.text);
    const whole = answer.status < 300 && isObject(reply) && !errorIn(reply) && transport.isReply(reply);
    return whole ? { kind: 'reply', reply, latencyMs: elapsed() } : faultOfAnswer(answer);
  }
}

/** One try at a call. The timeout covers it from the request to the end of the stream. */
export async function attempt(call: Attempt): Promise<Answered | Fault> {
  const { signal, timeoutSeconds } = call;
  signal?.throwIfAborted();
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), Math.min(timeoutSeconds * 1000, NO_TIMEOUT_MS));
  const result = await exchange(call, signal ? AbortSignal.any([signal, deadline.signal]) : deadline.signal);
  clearTimeout(timer);
  // A reply that is whole has been paid for, so it is kept even after an abort.
  if ('reply' in result) return result;
  signal?.throwIfAborted();
  if (!deadline.signal.aborted) return result;
  const message = `No complete reply within ${timeoutSeconds} s. If the model is slow, raise its \`timeout\`.`;
  return { reason: 'unavailable', message, timedOut: true };
}

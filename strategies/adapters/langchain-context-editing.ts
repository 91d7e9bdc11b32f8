import type { BaseMessage, ToolMessage } from '@langchain/core/messages';
import * as z from 'zod';
import type { Message } from '../../harness/messages/message.ts';
import { defineBuiltIn } from '../built-in.ts';
import { splitPrompt } from './edited.ts';
import {
  fromLangChain,
  keepSchema,
  LANGCHAIN_PACKAGES,
  toLangChain,
  triggerSchema,
  usesFraction,
} from './langchain-messages.ts';
import { importPeer } from './peer.ts';

/** The part of the hook's contract that the middleware uses. */
interface Request {
  readonly messages: BaseMessage[];
  readonly model: { readonly profile: { readonly maxInputTokens?: number } };
}
type WrapModelCall = (request: Request, send: (request: Request) => Request) => Promise<Request>;

/** A cleared result comes back without its id, so it is matched by its call, in order. */
function toOurs(returned: readonly BaseMessage[], state: readonly Message[]): Message[] {
  let at = -1;
  return returned.map((message) => {
    if (message.id === undefined) {
      const call = (message as ToolMessage).tool_call_id;
      do at++;
      while (at < state.length && state[at]?.toolCallId !== call);
    } else at = Number(message.id);
    const ours = fromLangChain(message, state[at] as Message);
    return ours === state[at] ? ours : { ...ours, meta: { ...ours.meta, cleared: true } };
  });
}

export const langchainContextEditing = defineBuiltIn({
  use: 'langchain-context-editing',
  description: "Runs LangChain.js's contextEditingMiddleware with one ClearToolUsesEdit.",
  options: z.strictObject({
    trigger: triggerSchema.optional(),
    keep: keepSchema.optional().describe('The newest tool results, which stay. Default: 3 messages.'),
    clearToolInputs: z.boolean().optional().describe("Clear the calls' inputs too."),
    excludeTools: z.array(z.string()).optional().describe('Tools whose results are never cleared.'),
    placeholder: z.string().optional().describe('What stands in for a cleared result.'),
  }),
  async create(options, site) {
    const langchain = await importPeer(() => import('langchain'), LANGCHAIN_PACKAGES, site);
    const middleware = langchain.contextEditingMiddleware({
      edits: [new langchain.ClearToolUsesEdit(options)],
    });
    const wrapModelCall = middleware.wrapModelCall as unknown as WrapModelCall;
    return {
      needsWindow: usesFraction(options),
      // The middleware edits the agent's state in place, so what it has cleared stays cleared.
      async run(messages, env) {
        const [prompt, state] = splitPrompt(messages);
        const model = { profile: { maxInputTokens: env.contextWindow } };
        const sent = await wrapModelCall(
          { messages: toLangChain(state, langchain), model },
          (request) => request,
        );
        return [...prompt, ...toOurs(sent.messages, state)];
      },
    };
  },
});

import Anthropic from '@anthropic-ai/sdk';
import { GoogleGenAI } from '@google/genai';
import OpenAI from 'openai';
import { onTestFinished } from 'vitest';
import { MOCK_KEY, type Respond, startMockServer } from '../support/mock-server.ts';

export const PROVIDERS = ['anthropic', 'openai', 'openai-chat', 'gemini'] as const;

/** Each reply is numbered, so a test can tell which request it came from. */
export async function serve(respond: Respond = ({ index }) => `réponse ${index} 🙂`) {
  const server = await startMockServer(respond);
  onTestFinished(() => server.close());
  return server;
}

async function joined(stream, textOf) {
  let text = '';
  for await (const event of await stream) text += textOf(event) ?? '';
  return text;
}

/** Builds a provider's real client now, and gives a function that asks it one question. */
export function clientOf(
  provider,
  url: string,
  { apiKey = MOCK_KEY, ...options } = {} as Record<string, unknown>,
) {
  const model = 'mock';
  const said = (content) => [{ role: 'user' as const, content }];
  if (provider === 'gemini') {
    const { models } = new GoogleGenAI({ apiKey, httpOptions: { baseUrl: url } });
    return async (contents: string, stream = false) =>
      stream
        ? joined(models.generateContentStream({ model, contents }), (chunk) => chunk.text)
        : (await models.generateContent({ model, contents })).text;
  }
  if (provider === 'anthropic') {
    const { messages } = new Anthropic({ apiKey, baseURL: url, ...options });
    return async (text: string, stream = false) => {
      const body = { model, max_tokens: 100, messages: said(text) };
      return (await (stream ? messages.stream(body).finalMessage() : messages.create(body))).content[0].text;
    };
  }
  const { responses, chat } = new OpenAI({ apiKey, baseURL: `${url}/v1`, ...options });
  if (provider === 'openai') {
    return async (input: string, stream = false) =>
      stream
        ? joined(responses.create({ model, input, stream }), (event) => event.delta)
        : (await responses.create({ model, input })).output_text;
  }
  return async (text: string, stream = false) => {
    const body = { model, messages: said(text) };
    return stream
      ? joined(chat.completions.create({ ...body, stream }), (chunk) => chunk.choices[0]?.delta.content)
      : (await chat.completions.create(body)).choices[0].message.content;
  };
}

import type { OpenAI } from 'openai';
import { type Connection, NO_TIMEOUT_MS, withoutProcessEnv } from './transport.ts';

export async function openaiSdk({ baseUrl, apiKey, fetch }: Connection): Promise<OpenAI> {
  const { OpenAI } = await import('openai');
  return withoutProcessEnv(
    () =>
      new OpenAI({ baseURL: baseUrl, apiKey, fetch, logLevel: 'off', maxRetries: 0, timeout: NO_TIMEOUT_MS }),
  );
}

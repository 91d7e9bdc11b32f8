import { expect } from 'vitest';
import { packageFile } from '../../../harness/input/package-file.ts';
import { textOf } from '../../../harness/messages/message.ts';
import type { MockRequest, Respond } from '../../support/mock-server.ts';
import { record, serve } from '../../support/play.ts';
import { errorOf } from '../support.ts';

export const pythonAgent = (file: string, options = {}) => ({
  use: 'agent',
  command: [packageFile('examples/frameworks/.venv/bin/python'), packageFile(`examples/frameworks/${file}`)],
  options,
});

/** Plays one strategy against a server of its own, which then holds every request that it made. */
export async function playAlone(
  scenario,
  strategy,
  respond: Respond,
  provider = 'openai-chat',
  settings = {},
) {
  const { model, requests } = await serve(respond);
  const [conversation] = await record({
    scenarios: [scenario],
    models: [model(provider, settings)],
    strategies: [strategy],
  });
  expect(errorOf(conversation)).toBe('finished');
  return { conversation, requests };
}

export const lines = ({ drafts }: MockRequest) => drafts.map((draft) => `${draft.role}: ${textOf(draft)}`);

export const lookup = (results: number) => ({
  name: 'lookup',
  description: 'Looks a step up',
  parameters: { type: 'object', properties: { step: { type: 'string' } }, required: ['step'] },
  results: Array.from({ length: results }, (_, at) => `result ${at + 1}`),
});

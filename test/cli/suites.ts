import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import type { Project } from '../support/cli.ts';
import { type MockRequest, type Respond, startMockServer } from '../support/mock-server.ts';

export const PRICE = { input: 1, output: 2 };

/** A model that knows the colour only while it can see it, and never repeats it unasked. */
export function remembers({ messages }: MockRequest): string {
  const colour = /(\w+) is the colour I like/.exec(messages.map(({ content }) => content).join('\n'))?.[1];
  if (!messages.at(-1)?.content.includes('Which colour')) return `Noted (${messages.length}).`;
  return colour ? `You like ${colour}.` : 'I do not know.';
}

export async function serve(respond: Respond = remembers) {
  const server = await startMockServer(respond);
  onTestFinished(server.close);
  return { server, model: { id: 'mock', baseUrl: server.baseUrl('openai-chat'), price: PRICE } };
}

/** Five live turns; the last asks for the colour in the first. */
export function chat(name: string, colour: string, extra = {}) {
  const facts = ['I teach', 'I cycle', 'I bake'].map((fact) => ({ user: `${fact}, as said in ${name}.` }));
  const turns = [
    { user: `${colour} is the colour I like.` },
    ...facts,
    { user: 'Which colour?', expect: colour },
  ];
  return { name, turns, ...extra };
}

export const windowOf = (maxUserTurns: number) => ({ use: 'window', name: 'recent', maxUserTurns });

export const has = ({ dir }: Project, file: string) => existsSync(join(dir, file));

/** The terminal wraps long lines. */
export const unwrapped = (text: string) => text.replace(/\s+/g, ' ');

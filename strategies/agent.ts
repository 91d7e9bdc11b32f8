import { resolve } from 'node:path';
import * as z from 'zod';
import { messageOf } from '../harness/errors/errors.ts';
import { toSeconds } from '../harness/providers/model-spec.ts';
import type { AgentStrategy } from '../harness/strategy/strategy.ts';
import type { Site } from './built-in.ts';
import { timeoutOption } from './custom/custom.ts';

export const agent = {
  use: 'agent',
  description: 'Runs your whole agent, in any language, and measures what it sends to the model.',
  options: z.strictObject({
    command: z.array(z.string()).min(1).describe('The program and its arguments; no shell is involved.'),
    mask: z
      .array(z.string().min(1))
      .default([])
      .describe('Patterns for ids and timestamps that change between runs.'),
    timeout: timeoutOption
      .default(60)
      .describe('How long it may stay silent while no model call is under way.'),
  }),
} as const;

export function createAgent(
  { command, mask, timeout }: z.output<typeof agent.options>,
  site: Site,
): Pick<AgentStrategy, 'command' | 'cwd' | 'mask' | 'timeoutSeconds'> {
  if (command[0] === '') throw site.error('the first item is empty. Name the program.', 'command');
  for (const pattern of mask) {
    try {
      new RegExp(pattern);
    } catch (error) {
      throw site.error(`${messageOf(error)}. Fix the pattern.`, 'mask');
    }
  }
  return { command, mask, cwd: resolve(site.baseDir), timeoutSeconds: toSeconds(timeout) };
}

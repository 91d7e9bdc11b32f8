import * as z from 'zod';
import { CONTROL } from '../harness/strategy/strategy.ts';
import { defineBuiltIn, type Runnable } from './built-in.ts';

export const sendEverything: Runnable = { run: (messages) => messages };

export const full = defineBuiltIn({
  use: CONTROL,
  description: 'Sends the whole history. The control that every other strategy is compared with.',
  options: z.strictObject({}),
  create: () => sendEverything,
});

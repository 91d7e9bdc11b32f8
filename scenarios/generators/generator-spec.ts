import * as z from 'zod';
import { MAX_TURNS } from '../schema.ts';

/** For one suite entry: `turns` times `count`. */
export const MAX_GENERATED_TURNS = 1_000_000;
export const SOURCES = ['user', 'assistant', 'tool'] as const;

const oneOrSeveral = <Schema extends z.ZodType>(schema: Schema) => z.union([schema, z.array(schema).min(1)]);

export const generatorSpecSchema = z
  .strictObject({
    generate: z
      .enum(['needle'])
      .describe('needle: one fact among unrelated turns, asked for in the last turn.'),
    name: z
      .string()
      .min(1)
      .optional()
      .describe("Starts each scenario's name. Default: made from the settings."),
    turns: z
      .int()
      .min(2)
      .max(MAX_TURNS)
      .default(40)
      .describe('The turns in each scenario, the question included.'),
    count: z.int().min(1).max(10_000).default(10).describe('How many scenarios.'),
    seed: z
      .union([z.int(), z.string()])
      .default(1)
      .describe('The same seed and settings give the same scenarios.'),
    depth: oneOrSeveral(z.number().min(0).max(1))
      .optional()
      .describe(
        'Where the fact stands: 0 is the first turn, 1 the turn before the question. Default: spread evenly.',
      ),
    source: oneOrSeveral(z.enum(SOURCES)).optional().describe('Who states the fact. Default: each in turn.'),
    distractors: oneOrSeveral(z.int().min(0).max(20))
      .optional()
      .describe('Look-alike facts about other things. Default: 0 or 2.'),
    updates: oneOrSeveral(z.int().min(0).max(20))
      .optional()
      .describe('How often the fact changed before it took its final value. Default: 0 or 1.'),
    live: z
      .boolean()
      .default(false)
      .describe('Let the model answer the filler turns too. Default: only the question.'),
  })
  .describe('Seeded synthetic scenarios. A list of values is spread over the scenarios.');

export type GeneratorSpec = z.output<typeof generatorSpecSchema>;

import * as z from 'zod';
import { scenarioEntrySchema, scenarioFileSchema } from '../../scenarios/load.ts';
import { strategyEntrySchema } from '../../strategies/resolve.ts';
import { suiteSchema } from './schema.ts';

/** JSON Schemas for editors, by file name. */
export function jsonSchemas(): Record<string, string> {
  const suite = suiteSchema.extend({
    scenarios: z.array(scenarioEntrySchema).min(1),
    strategies: z.array(strategyEntrySchema).nullish().describe('The control, `full`, always runs.'),
  });
  // Draft 7 is the newest that editors' YAML plug-ins read in full.
  const write = (schema: z.ZodType): string =>
    `${JSON.stringify(z.toJSONSchema(schema, { io: 'input', target: 'draft-7', unrepresentable: 'any', reused: 'ref' }), null, 2)}\n`;
  return { 'suite.schema.json': write(suite), 'scenario.schema.json': write(scenarioFileSchema) };
}

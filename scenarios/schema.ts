import * as z from 'zod';

export const MAX_TURNS = 50_000;

const text = z.string().regex(/\S/, 'is empty. Write some text; in YAML, quote a text that starts with "#".');
const textOrList = z.union([text, z.array(text).min(1)]);
const mapping = z.record(z.string(), z.json());

const toolName = z
  .string()
  .regex(
    /^[A-Za-z_][\w-]{0,63}$/,
    'providers refuse this tool name. Use up to 64 letters, digits, "_" and "-", starting with a letter.',
  );

const checksSchema = z.strictObject({
  all: z
    .union([text, z.array(textOrList).min(1)])
    .optional()
    .describe('Each must appear in the reply. An inner list gives other spellings of one entry.'),
  any: textOrList.optional().describe('At least one must appear in the reply.'),
  none: textOrList.optional().describe('None may appear in the reply, such as an outdated value.'),
  regex: text.optional().describe('A JavaScript pattern that the reply must match, with the flags i and u.'),
  abstain: z
    .boolean()
    .optional()
    .describe('The model must say that it does not know; with false, it must not.'),
  noCall: z
    .union([z.boolean(), textOrList])
    .optional()
    .describe('Tools that the model must not call in this turn; true means any.'),
  f1: text.optional().describe('A free-form answer, compared with the reply by token F1.'),
  judge: text.optional().describe("What a correct reply says or does, for the suite's judge model to check."),
});

const expectSchema = z
  .union([text, checksSchema], {
    error: ({ input }) =>
      Array.isArray(input) ? 'a bare list is ambiguous. Write { all: [...] } or { any: [...] }.' : undefined,
  })
  .describe('Text that the reply must hold as whole words, or checks that must all pass.');

const probeSchema = z.strictObject({
  expect: expectSchema,
  evidence: z
    .union([text, z.array(text)])
    .optional()
    .describe(
      'The ids of the turns and calls that the answer needs, all of them. Default: any one earlier scripted message or tool result that holds the expected text.',
    ),
  category: text.optional().describe('A label that results are broken down by.'),
});

const resultSchema = z
  .union([z.string(), mapping, z.array(z.json())])
  .describe('What the tool returns: text, or data that is sent as JSON.');

export const matchedResultSchema = z.strictObject({
  when: mapping.describe('Goes to any call whose input has these values.'),
  result: resultSchema,
});

const toolSchema = z.strictObject({
  name: toolName,
  description: z.string().optional(),
  parameters: mapping.optional().describe('JSON Schema for the input.'),
  results: z
    .array(z.union([matchedResultSchema, resultSchema]))
    .optional()
    .describe('Answers to calls that the model makes itself. Those without `when` go out in order.'),
});

const callSchema = z.strictObject({
  tool: toolName.describe('Need not be declared under `tools`.'),
  input: mapping.optional().describe('The arguments.'),
  result: resultSchema,
  isError: z.boolean().optional().describe('Marks the result as a failure.'),
  id: text.optional().describe('Names this call for `evidence`. Never sent.'),
});

const turnSchema = z.strictObject({
  user: text.describe('What the user says.'),
  id: text.optional().describe('Names this turn for `evidence`. Never sent.'),
  calls: z
    .array(z.union([callSchema, z.array(callSchema).min(1)]))
    .optional()
    .describe('Scripted tool rounds, one after the other. A nested list is one round of parallel calls.'),
  assistant: text
    .optional()
    .describe('A scripted reply: the strategy runs and the request is counted, but nothing is sent.'),
  ...probeSchema.partial().shape,
  probes: z.array(probeSchema).min(1).optional().describe('Several checks of one reply, each scored apart.'),
  aside: z
    .boolean()
    .optional()
    .describe('Asked on a fork: question and answer leave no trace in the history.'),
  show: z
    .boolean()
    .optional()
    .describe('With false, the turn counts but is left out of the Markdown report.'),
});

export const scenarioFileSchema = z
  .strictObject({
    $schema: z.string().optional().describe('For editors; ignored.'),
    name: text.describe('The `scenario` column. Unique in a suite.'),
    description: z.string().optional(),
    tags: z.array(text).optional(),
    system: z.string().optional().describe('The system prompt.'),
    tools: z.array(toolSchema).optional().describe('The tools that the model is offered.'),
    maxSteps: z
      .int()
      .min(1)
      .max(1000)
      .optional()
      .describe('The most requests that the model may take for one turn. Default 8.'),
    turns: z.array(turnSchema).min(1).max(MAX_TURNS),
  })
  .describe('A conversation, with probes that check what the model still knows.');

export type ScenarioFile = z.output<typeof scenarioFileSchema>;
export type ToolSpec = z.output<typeof toolSchema>;
export type TurnSpec = z.output<typeof turnSchema>;
export type CallSpec = z.output<typeof callSchema>;
export type ProbeSpec = z.output<typeof probeSchema>;

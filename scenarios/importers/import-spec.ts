import * as z from 'zod';
import type { Path } from '../../harness/input/path.ts';

const sampling = {
  sample: z.int().positive().optional().describe('Keep this many conversations, drawn at random.'),
  seed: z.int().default(1).describe('Decides which conversations `sample` draws.'),
};

const benchmark = {
  file: z.string().min(1).describe("The benchmark's JSON file, relative to the suite."),
  score: z
    .enum(['f1', 'judge'])
    .default('f1')
    .describe("How answers are scored: by token F1, or by the suite's judge model."),
  ...sampling,
};

const redactionSchema = z.strictObject({
  emails: z.boolean().default(true).describe('Swap email addresses.'),
  phones: z.boolean().default(true).describe('Swap phone numbers.'),
  cards: z.boolean().default(true).describe('Swap payment card numbers.'),
  patterns: z.array(z.string().min(1)).default([]).describe('Regular expressions for other text to swap.'),
  salt: z
    .string()
    .optional()
    .describe(
      'Makes each stand-in a hash of this and the original, the same in every chat. Default: numbered.',
    ),
});

/** Listed apart from the readers, so that a suite with no import does not load them. */
export const FORMAT_NAMES = [
  ...(['claude-code', 'codex', 'pi', 'mini-swe-agent', 'langfuse', 'otel'] as const),
  ...(['ai-sdk', 'langchain', 'gemini', 'openai-responses', 'anthropic', 'openai-chat'] as const),
] as const;

const scalar = z.union([z.string(), z.number(), z.boolean(), z.null()]);

const transcriptSchema = z.strictObject({
  from: z.literal('transcript').describe('Your own chats, agent logs or traces, as JSON or JSON Lines.'),
  file: z
    .union([z.string().min(1), z.array(z.string().min(1)).min(1)])
    .describe('A file, a folder, a glob or a list of them, relative to the suite.'),
  format: z
    .enum(FORMAT_NAMES)
    .optional()
    .describe('The format of the files. Default: each file is recognised by its content.'),
  map: z
    .string()
    .min(1)
    .optional()
    .describe('A TypeScript or JavaScript file whose default export turns one record into messages.'),
  where: z
    .record(z.string(), z.union([scalar, z.array(scalar)]))
    .optional()
    .describe('Keep the records whose fields have these values. A list allows any of its values.'),
  groupBy: z
    .string()
    .min(1)
    .optional()
    .describe('A field. Chats that share its value count as one unit of evidence.'),
  field: z
    .string()
    .min(1)
    .optional()
    .describe(
      'The key that holds the messages of a chat, such as `request.messages`. Default: `messages`, or the only list of messages.',
    ),
  probes: z
    .enum(['auto', 'none'])
    .default('none')
    .describe('`auto` checks at each tool call that the ids, paths and lines that it used are in view.'),
  score: z
    .enum(['question', 'next-step'])
    .default('question')
    .describe("How automatic probes test a model: by a question, or by the model's own next tool call."),
  probesFile: z
    .string()
    .min(1)
    .optional()
    .describe('A YAML or JSON file of your own probes, by chat and turn.'),
  redact: z
    .union([z.boolean(), redactionSchema])
    .default(true)
    .describe(
      'Swap emails, phone numbers, card numbers and your own patterns for stand-ins. Credentials are always swapped.',
    ),
  ...sampling,
});

export const importSpecSchema = z.discriminatedUnion('from', [
  z.strictObject({ from: z.literal('locomo').describe('The LoCoMo benchmark.'), ...benchmark }),
  z.strictObject({ from: z.literal('longmemeval').describe('The LongMemEval benchmark.'), ...benchmark }),
  transcriptSchema,
]);

export type ImportSpec = z.output<typeof importSpecSchema>;
export type BenchmarkSpec = Exclude<ImportSpec, { from: 'transcript' }>;
export type TranscriptSpec = z.output<typeof transcriptSchema>;
export type Redaction = z.output<typeof redactionSchema>;

/** An error at a key of the suite entry. */
export type Fault = (path: Path, message: string) => Error;

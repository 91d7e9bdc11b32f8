// A terminal chat that runs a benchmarked strategy. Usage: node examples/production/chat.mjs MODEL
// The OpenAI SDK reads OPENAI_API_KEY, and OPENAI_BASE_URL for any other compatible server.
import { createInterface } from 'node:readline';
import { createContext } from 'ctxbench/strategies';
import OpenAI from 'openai';

const model = process.argv[2];
if (!model) {
  console.error('Name a model: node examples/production/chat.mjs MODEL');
  process.exit(2);
}
const openai = new OpenAI();

// The entry is the one from the suite file. Make one context for each conversation.
const context = createContext(
  { use: 'summary', maxMessages: 6, keepRecent: 4 },
  {
    async callModel({ messages, maxOutputTokens }) {
      const reply = await openai.chat.completions.create({
        model,
        messages,
        max_completion_tokens: maxOutputTokens,
      });
      return reply.choices[0].message.content ?? '';
    },
  },
);

// Keep the whole history; the context decides what is sent.
const history = [{ role: 'system', content: 'Answer briefly.' }];
let lastInputTokens;

for await (const line of createInterface({ input: process.stdin })) {
  history.push({ role: 'user', content: line });
  const { messages, findings } = await context.prepare(history, { lastInputTokens });
  for (const { kind, detail } of findings) console.warn(`${kind}: ${detail}`);

  const reply = await openai.chat.completions.create({ model, messages });
  history.push(reply.choices[0].message);
  lastInputTokens = reply.usage?.prompt_tokens;
  console.log(
    `${reply.choices[0].message.content}\n(sent ${messages.length} of ${history.length - 1} messages)`,
  );
}

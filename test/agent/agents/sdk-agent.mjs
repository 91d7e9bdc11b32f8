// A chat agent with a tool loop, on the official SDK of the cell's provider.
import { createInterface } from 'node:readline';

const { env } = process;
const { stream = false, provider = env.CTXBENCH_PROVIDER, edits } = JSON.parse(env.CTXBENCH_OPTIONS);
const [model, system, tools] = [env.CTXBENCH_MODEL, env.CTXBENCH_SYSTEM, JSON.parse(env.CTXBENCH_TOOLS)];
const unlessEmpty = (list) => (list.length > 0 ? list : undefined);

async function runTool(name, input) {
  const headers = { authorization: `Bearer ${env.CTXBENCH_TOKEN}` };
  const body = JSON.stringify({ name, input });
  return (await (await fetch(env.CTXBENCH_TOOL_URL, { method: 'POST', headers, body })).json()).content;
}

/** Each gives a function that takes one step: it returns the answer, or nothing if it ran tools. */
const STEPS = {
  async anthropic(history) {
    const { messages } = new (await import('@anthropic-ai/sdk')).Anthropic().beta;
    const defined = tools.map(({ parameters, ...tool }) => ({ ...tool, input_schema: parameters }));
    const editing = edits && { betas: ['context-management-2025-06-27'], context_management: { edits } };
    return async () => {
      const body = {
        model,
        system,
        max_tokens: 500,
        messages: history,
        tools: unlessEmpty(defined),
        ...editing,
      };
      const { content } = await (stream ? messages.stream(body).finalMessage() : messages.create(body));
      history.push({ role: 'assistant', content });
      const results = [];
      for (const { id, name, input } of content.filter(({ type }) => type === 'tool_use'))
        results.push({ type: 'tool_result', tool_use_id: id, content: await runTool(name, input) });
      if (results.length === 0) return content.at(-1).text;
      history.push({ role: 'user', content: results });
    };
  },
  async openai(history) {
    const { responses } = new (await import('openai')).OpenAI();
    const defined = unlessEmpty(tools.map((tool) => ({ type: 'function', ...tool })));
    return async () => {
      const body = { model, instructions: system, input: history, tools: defined };
      const { output } = await (stream ? responses.stream(body).finalResponse() : responses.create(body));
      history.push(...output);
      const calls = output.filter(({ type }) => type === 'function_call');
      for (const { call_id, name, arguments: input } of calls)
        history.push({
          type: 'function_call_output',
          call_id,
          output: await runTool(name, JSON.parse(input)),
        });
      return calls.length === 0 ? output.at(-1).content[0].text : undefined;
    };
  },
  async 'openai-chat'(history) {
    const { completions } = new (await import('openai')).OpenAI().chat;
    const defined = unlessEmpty(tools.map((tool) => ({ type: 'function', function: tool })));
    return async () => {
      const body = { model, messages: [{ role: 'system', content: system }, ...history], tools: defined };
      const { choices } = await (stream
        ? completions.stream(body).finalChatCompletion()
        : completions.create(body));
      const { message } = choices[0];
      history.push(message);
      for (const { id, function: call } of message.tool_calls ?? [])
        history.push({
          role: 'tool',
          tool_call_id: id,
          content: await runTool(call.name, JSON.parse(call.arguments)),
        });
      return message.tool_calls?.length ? undefined : message.content;
    };
  },
  async gemini(history) {
    const { models } = new (await import('@google/genai')).GoogleGenAI({});
    const functionDeclarations = tools.map(({ parameters, ...tool }) => ({
      ...tool,
      parametersJsonSchema: parameters,
    }));
    const config = {
      systemInstruction: system,
      tools: tools.length > 0 ? [{ functionDeclarations }] : undefined,
    };
    return async () => {
      const contents = history.map((each) =>
        each.parts ? each : { role: 'user', parts: [{ text: each.content }] },
      );
      const body = { model, contents, config };
      const parts = [];
      for await (const { candidates } of stream
        ? await models.generateContentStream(body)
        : [await models.generateContent(body)])
        parts.push(...candidates[0].content.parts);
      history.push({ role: 'model', parts });
      const results = [];
      for (const { id, name, args } of parts.flatMap(({ functionCall }) => functionCall ?? []))
        results.push({ functionResponse: { id, name, response: { output: await runTool(name, args) } } });
      if (results.length === 0) return parts.at(-1).text;
      history.push({ role: 'user', parts: results });
    };
  },
};

const history = [];
const step = await STEPS[provider](history);
for await (const line of createInterface({ input: process.stdin })) {
  history.push({ role: 'user', content: JSON.parse(line).user });
  let reply;
  while (reply === undefined) reply = await step();
  console.log(JSON.stringify({ reply }));
}

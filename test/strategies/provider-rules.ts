// What each API demands of a request body, written from its documentation and apart from the product's checks.

const same = (a, b) => JSON.stringify(a.toSorted()) === JSON.stringify(b.toSorted());

function anthropic({ messages }) {
  const faults = [];
  const blocksOf = (message) =>
    typeof message?.content === 'string'
      ? [{ type: 'text', text: message.content }]
      : (message?.content ?? []);
  const callsOf = (message) =>
    blocksOf(message).flatMap((block) => (block.type === 'tool_use' ? block.id : []));
  for (const [at, message] of messages.entries()) {
    const blocks = blocksOf(message);
    const results = blocks.filter((block) => block.type === 'tool_result');
    if (!['user', 'assistant'].includes(message.role)) faults.push(`${at}: role ${message.role}`);
    if (blocks.length === 0 || blocks.some((block) => block.text?.trim() === '')) faults.push(`${at}: empty`);
    if (results.some((block, place) => blocks[place] !== block)) faults.push(`${at}: text before a result`);
    const answered = results.map((block) => block.tool_use_id);
    if (!same(answered, callsOf(messages[at - 1]))) faults.push(`${at}: results do not match the calls`);
  }
  const ids = messages.flatMap(callsOf);
  if (new Set(ids).size < ids.length) faults.push('a tool_use id is repeated');
  if (messages.at(-1)?.role !== 'user') faults.push('does not end on a user message');
  return faults;
}

function chat({ messages }) {
  const faults = [];
  let waiting = [];
  for (const [at, message] of messages.entries()) {
    if (message.role === 'tool') {
      if (!waiting.includes(message.tool_call_id)) faults.push(`${at}: a result without a call`);
      waiting = waiting.filter((id) => id !== message.tool_call_id);
      continue;
    }
    if (waiting.length > 0) faults.push(`${at}: a call without a result`);
    waiting = message.tool_calls?.map(({ id }) => id) ?? [];
    if (message.tool_calls?.length === 0) faults.push(`${at}: an empty list of calls`);
    if (waiting.length === 0 && typeof message.content !== 'string') faults.push(`${at}: no content`);
  }
  if (waiting.length > 0) faults.push('ends on a call without a result');
  if (messages.length === 0) faults.push('no messages');
  return faults;
}

function responses({ input }) {
  const faults = [];
  const waiting = new Set();
  for (const [at, item] of input.entries()) {
    if (item.type === 'function_call') waiting.add(item.call_id);
    if (item.type === 'function_call_output' && !waiting.delete(item.call_id))
      faults.push(`${at}: an output without a call`);
    if (item.type === 'reasoning' && (!input[at + 1] || input[at + 1].role === 'user')) {
      faults.push(`${at}: reasoning without its follower`);
    }
  }
  if (waiting.size > 0) faults.push('a call without an output');
  if (input.length === 0) faults.push('no input');
  return faults;
}

function gemini({ contents }) {
  const faults = [];
  const named = (content, kind) =>
    content?.parts.flatMap((part) => (part[kind] ? `${part[kind].name} ${part[kind].id}` : [])) ?? [];
  for (const [at, content] of contents.entries()) {
    const before = contents[at - 1];
    if (!['user', 'model'].includes(content.role)) faults.push(`${at}: role ${content.role}`);
    if (content.parts.length === 0) faults.push(`${at}: no parts`);
    if (named(content, 'functionCall').length > 0 && before?.role !== 'user')
      faults.push(`${at}: a call that follows no user turn`);
    if (!same(named(content, 'functionResponse'), named(before, 'functionCall')))
      faults.push(`${at}: responses do not match the calls`);
  }
  if (contents.at(-1)?.role !== 'user') faults.push('does not end on a user turn');
  return faults;
}

/** For each provider, the reasons for which it would refuse a body. */
export const REFUSALS = { anthropic, 'openai-chat': chat, openai: responses, gemini };

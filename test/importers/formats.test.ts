import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  AIMessage,
  HumanMessage,
  mapChatMessagesToStoredMessages,
  ToolMessage,
} from '@langchain/core/messages';
import { convertToModelMessages } from 'ai';
import { describe, expect, it } from 'vitest';
import { LOG_FORMATS } from '../../scenarios/importers/formats/formats.ts';
import { MESSAGE_FORMATS } from '../../scenarios/importers/formats/messages.ts';
import { FORMAT_NAMES } from '../../scenarios/importers/import-spec.ts';
import { png } from '../support/images.ts';
import { scratchFolder } from '../support/play.ts';
import { importData, importFiles, jsonLines, messagesOf } from './files.ts';
import * as logs from './logs.ts';
import { assistant, user } from './samples.ts';

const {
  CHAT,
  claudeLog,
  claudeReply,
  claudeUser,
  item,
  OUTLINE,
  piMessage,
  said,
  T0,
  text,
  tokenCount,
  toolResult,
  toolUse,
} = logs;
const load = (data, options = {}) => importData('transcript', data, options);
const outlineOf = (scenario) =>
  messagesOf(scenario).map(({ role, content, toolCalls = [] }) =>
    [`${role}:`, content || [], toolCalls.map(({ name, input }) => name + JSON.stringify(input))]
      .flat()
      .join(' '),
  );
const requestsOf = ({ log }) => Object.values(log.requests);
const LANGCHAIN_OBJECTS = logs.LANGCHAIN.map(
  ({ type, ...fields }) => new ({ human: HumanMessage, ai: AIMessage, tool: ToolMessage })[type](fields),
);

describe('formats', () => {
  it.each([
    ['claude-code', jsonLines(logs.CLAUDE_CODE)],
    ['codex', jsonLines(logs.CODEX)],
    ['pi', jsonLines(logs.PI)],
    ['ai-sdk', logs.AI_SDK_UI],
    [
      'pi',
      jsonLines(logs.PI.map((record) => (record.message ? { ...record, type: 'message_end' } : record))),
    ],
    ['ai-sdk', logs.AI_SDK_4],
    ['ai-sdk', logs.AI_SDK_UI.map((row) => ({ ...row, parts: JSON.stringify(row.parts) }))],
    ['ai-sdk', convertToModelMessages(logs.AI_SDK_UI)],
    ['langchain', { values: { messages: logs.LANGCHAIN }, tasks: [{ messages: logs.LANGCHAIN.slice(-1) }] }],
    ['langchain', LANGCHAIN_OBJECTS],
    ['langchain', mapChatMessagesToStoredMessages(LANGCHAIN_OBJECTS)],
    ['otel', logs.OTEL_MESSAGES],
    ['gemini', logs.GEMINI],
    ['gemini', [...logs.GEMINI.contents.slice(0, -1), { role: 'model', parts: [CHAT.at(-1).content] }]],
    ['openai-responses', logs.RESPONSES],
    ['openai-chat', [{ reward: 1, traj: CHAT }]],
  ])('recognises %s (%#), and reads it when named', async (format, data) => {
    for (const options of [{}, { format }]) {
      const { scenarios } = await load(await data, options);
      expect(scenarios.map(outlineOf)).toEqual([OUTLINE]);
      expect(scenarios[0].log.format).toBe(format);
    }
  });

  it('reads the AI SDK’s images and files as notes, and leaves out reasoning files', async () => {
    const data = png(320, 320);
    const image = { type: 'file', mediaType: 'image', data: { type: 'data', data } };
    const call = { toolCallId: 'c1', toolName: 'look' };
    const value = [
      text('Seen'),
      image,
      { type: 'file-data', mediaType: 'application/pdf', data },
      { type: 'custom' },
    ];
    const { scenarios } = await load([
      { role: 'user', content: [text('Look'), image] },
      {
        role: 'assistant',
        content: [
          { ...image, type: 'reasoning-file' },
          { type: 'tool-call', ...call, input: {} },
        ],
      },
      { role: 'tool', content: [{ type: 'tool-result', ...call, output: { type: 'content', value } }] },
      assistant('Done'),
    ]);
    expect(messagesOf(scenarios[0]).map(({ content, imageTokens }) => [content, imageTokens])).toEqual([
      ['Look\n[image]', 120],
      ['', undefined],
      ['Seen\n[image]\n[file]', 120],
      ['Done', undefined],
    ]);
  });

  it('offers every format by name', () => {
    expect(new Set(FORMAT_NAMES)).toEqual(
      new Set([...LOG_FORMATS, ...MESSAGE_FORMATS].map(({ name }) => name)),
    );
  });

  it.each(Object.entries(logs.TRACES))(
    'folds %s into one chat with each request’s usage',
    async (_, data) => {
      const { scenarios } = await load(data);
      expect(scenarios.map(outlineOf)).toEqual([OUTLINE]);
      expect(scenarios[0].log.model).toBe('gpt-4o');
      expect(requestsOf(scenarios[0])).toMatchObject([
        { at: T0 + 1000, usage: { input: 100, output: 20 } },
        { at: T0 + 2000, usage: { input: 200, output: 20 } },
      ]);
    },
  );

  it('reads indented objects one after another, and names the line of a fault in a later one', async () => {
    const spans = logs.TRACES['span events'].map((span) => `${JSON.stringify(span, null, 4)}\n`);
    expect((await load(spans.join(''))).scenarios.map(outlineOf)).toEqual([OUTLINE]);
    await expect(load('{\n "a": 1\n}\n{\n "a": 1,\n}')).rejects.toThrow(/data\.json:6: not valid JSON/);
  });

  it('says what it saw in an unknown format, and shows map', async () => {
    await expect(load(jsonLines([{ q: 'Hi', a: 'Hello' }, { q: 'Bye' }]))).rejects.toThrow(
      /data\.json: the format is not known. It holds 2 records with the keys q, a\..*map: .*export default/s,
    );
    await expect(load(CHAT, { format: 'codex' })).rejects.toThrow(/no chat in the format "codex"/);
  });
});

describe('Claude Code', () => {
  it('counts a reply’s usage once, at the time of the message before it', async () => {
    const [scenario] = (await load(jsonLines(logs.CLAUDE_CODE))).scenarios;
    expect(scenario.log).toEqual({
      format: 'claude-code',
      model: 'claude-opus-4-6',
      readyMade: true,
      requests: {
        m2: {
          at: T0,
          usage: { input: 103, cached: 0, cacheWrite: 100, output: 40 },
          cacheLifetimeSeconds: 3600,
        },
        m5: {
          at: T0 + 5000,
          usage: { input: 206, cached: 103, cacheWrite: 100, output: 5 },
          cacheLifetimeSeconds: 3600,
        },
      },
    });
    expect(JSON.stringify(scenario)).not.toContain('Two cities');
  });

  it('leaves out side chains, rewound replies and damaged lines, and answers an aborted call', async () => {
    const records = claudeLog([
      claudeUser('One'),
      claudeReply('msg_1', text('1')),
      claudeUser('Wrong'),
      claudeReply('msg_2', text('Oops')),
      claudeUser('Two', { parentUuid: 'u1' }),
      claudeReply('msg_3', toolUse('a', {})),
      claudeUser('Look', { isSidechain: true }),
      claudeUser('Stop'),
      claudeReply('msg_4', text('Stopped')),
    ]);
    const { scenarios, notices } = await load(`{"type":"us\n${jsonLines(records)}\0\0`);
    expect(outlineOf(scenarios[0])).toEqual([
      'user: One',
      'assistant: 1',
      'user: Two',
      'assistant: weather{}',
      'tool: [no result was logged]',
      'user: Stop',
      'assistant: Stopped',
    ]);
    expect(notices[1]).toMatch(
      /damaged lines.*data\.json:1\): 2;.*side chains.*: 1;.*rewound.*: 1;.*aborted.*: 1/,
    );
  });

  it('splits at a compaction, and reports the saving and the needs that were lost', async () => {
    const records = claudeLog([
      claudeUser('Fix src/kept_file.ts and src/lost_file.ts'),
      claudeReply('msg_1', text('Soon'), 897),
      { type: 'system', subtype: 'compact_boundary', parentUuid: null, logicalParentUuid: 'u1' },
      claudeUser('Summary: fix src/kept_file.ts', { isCompactSummary: true }),
      claudeReply('msg_2', toolUse('a', {}), 147),
      claudeUser([toolResult('a', 'ok')]),
      claudeReply('msg_3', toolUse('b', { paths: ['src/kept_file.ts', 'src/lost_file.ts'] })),
    ]);
    const { scenarios, notices } = await load(jsonLines(records));
    expect(scenarios.map(({ name, group }) => [name, group])).toEqual([
      ['data.json#1', 'data.json#1'],
      ['data.json#1 (part 2)', 'data.json#1'],
    ]);
    expect(outlineOf(scenarios[1])[0]).toBe('user: Summary: fix src/kept_file.ts');
    expect(notices.at(-1)).toBe(
      'Compaction before data.json#1 (part 2): 1,000 tokens cut to 250 (75% saved); lost 1 of 2 later needs, such as "src/lost_file.ts".',
    );
    const entry = { from: 'transcript', file: '*-corp/a.jsonl', redact: { patterns: ['^acme'] } };
    const redacted = await importFiles(entry, { 'acme-corp/a.jsonl': jsonLines(records) });
    expect(redacted.notices.at(-1)).toMatch(/^Compaction before redacted-0001-corp\/a.jsonl#1 /);
  });

  it('keeps what a partial compaction kept, with no request for it', async () => {
    const compactMetadata = { preservedSegment: { headUuid: 'u2', tailUuid: 'u3' } };
    const records = claudeLog([
      ...['1', '2'].flatMap((word) => [claudeUser(word), claudeReply(`msg_${word}`, text(word))]),
      { type: 'system', subtype: 'compact_boundary', compactMetadata },
      claudeUser('Summary', { isCompactSummary: true }),
      claudeUser('3'),
      claudeReply('msg_3', text('3')),
    ]);
    const [, after] = (await load(jsonLines(records))).scenarios;
    expect(messagesOf(after).map(({ content }) => content)).toEqual(['Summary', '2', '2', '3', '3']);
    expect([after.log.carried, Object.keys(after.log.requests)]).toEqual([3, ['m5']]);
  });

  it('begins a new chat at a prompt with no parent, and reads a queued prompt with an image', async () => {
    const queued = { type: 'queued_command', prompt: [text('Also'), { type: 'image' }] };
    const records = claudeLog([
      claudeUser('One'),
      claudeReply('msg_1', text('1')),
      claudeUser('Two', { parentUuid: null }),
      { type: 'attachment', attachment: queued },
      claudeReply('msg_2', text('2')),
    ]);
    const { scenarios } = await load(jsonLines(records));
    expect(scenarios.map(outlineOf)).toEqual([
      ['user: One', 'assistant: 1'],
      ['user: Two', 'user: Also\n[image]', 'assistant: 2'],
    ]);
    expect(scenarios[1].group).toBe(scenarios[0].name);
  });

  it('says why a subagent’s file holds no chat', async () => {
    const records = logs.CLAUDE_CODE.map((record) => ({ ...record, isSidechain: true }));
    await expect(load(jsonLines(records))).rejects.toThrow(/side chains/);
  });

  it('reads the Agent SDK’s stream, which lacks the prompt', async () => {
    const stream = [
      { type: 'system', subtype: 'init', tools: ['weather'] },
      ...logs.CLAUDE_CODE.slice(1).map(({ type, message }) => ({ type, message, parent_tool_use_id: null })),
      claudeReply('msg_9', text('From a subagent'), 0, 5, { parent_tool_use_id: 'a' }),
      { type: 'result', subtype: 'success' },
    ].map((record) => ({ ...record, session_id: 's1' }));
    const { scenarios } = await load(stream);
    expect(scenarios.map(outlineOf)).toEqual([['user: [prompt not logged]', ...OUTLINE.slice(1)]]);
  });
});

describe('Codex', () => {
  const inputsOf = (scenario) => requestsOf(scenario).map(({ usage }) => usage.input);

  it('skips a usage event whose total has not moved', async () => {
    const [scenario] = (await load(jsonLines(logs.CODEX))).scenarios;
    expect(scenario).toMatchObject({ system: 'Be brief.', log: { model: 'gpt-5.4' } });
    expect(requestsOf(scenario)).toEqual([
      { at: T0, usage: { input: 100, cached: 50, output: 20 }, reasoningTokens: 8 },
      { at: T0 + 5000, usage: { input: 150, cached: 50, output: 20 }, reasoningTokens: 8 },
    ]);
  });

  it('reads usage that comes ahead of its reply', async () => {
    const [ask, think, callA, callB, resultA, resultB, answer] = logs.RESPONSES.map(item);
    const records = [
      ask,
      tokenCount(100, 120),
      think,
      callA,
      resultA,
      callB,
      resultB,
      tokenCount(150, 290),
      answer,
    ];
    const [scenario] = (await load(jsonLines(records))).scenarios;
    expect([outlineOf(scenario), inputsOf(scenario)]).toEqual([OUTLINE, [100, 150]]);
  });

  it('keeps the system prompt and the replacement history after a compaction', async () => {
    const replacement_history = [said('user', 'Old'), said('assistant', 'Kept'), { type: 'compaction' }];
    const later = [item(said('user', 'New')), item(said('assistant', 'Yes')), tokenCount(60, 400)];
    const { scenarios, notices } = await load(
      jsonLines([
        ...logs.CODEX,
        { type: 'compacted', payload: { message: '', replacement_history } },
        ...later,
      ]),
    );
    expect(outlineOf(scenarios[1])).toEqual(['user: Old', 'assistant: Kept', 'user: New', 'assistant: Yes']);
    expect([scenarios[1].system, scenarios[1].log.carried, inputsOf(scenarios[1])]).toEqual([
      'Be brief.',
      2,
      [60],
    ]);
    expect(notices.at(-1)).toContain('its summary is not in the log');
  });

  it('keeps the request that searched for a tool, and another agent’s message', async () => {
    const records = [
      item({ type: 'agent_message', author: '/root', content: [{ type: 'input_text', text: 'Query it.' }] }),
      item({ type: 'tool_search_call', call_id: 'a', execution: 'client', arguments: { query: 'db' } }),
      tokenCount(100, 120),
      item({ type: 'tool_search_output', call_id: 'a', execution: 'client', tools: [{ name: 'sql' }] }),
      item(said('assistant', 'Found.')),
      tokenCount(150, 290),
    ];
    const [scenario] = (await load(jsonLines(records))).scenarios;
    expect(outlineOf(scenario)).toEqual([
      'user: Query it.',
      'assistant: tool_search{"query":"db"}',
      'tool: [{"name":"sql"}]',
      'assistant: Found.',
    ]);
    expect(inputsOf(scenario)).toEqual([100, 150]);
  });

  it('takes back a turn that was rolled back', async () => {
    const undone = [
      item(said('user', 'No')),
      item(said('assistant', 'Gone')),
      { type: 'event_msg', payload: { type: 'thread_rolled_back', num_turns: 1 } },
    ];
    expect((await load(jsonLines([...logs.CODEX, ...undone]))).scenarios.map(outlineOf)).toEqual([OUTLINE]);
  });

  it('puts a fork in the group of the session whose start it repeats', async () => {
    const fork = [{ type: 'session_meta', payload: { id: 's2' } }, ...logs.CODEX];
    const { scenarios } = await importFiles(
      { from: 'transcript', file: '.' },
      { 'a.jsonl': jsonLines(logs.CODEX), 'b.jsonl': jsonLines(fork) },
    );
    expect(scenarios.map(({ group }) => group)).toEqual(['a.jsonl#1', 'a.jsonl#1']);
  });
});

describe('pi', () => {
  it('keeps the messages that a compaction lists, and reads the one-hour cache', async () => {
    const usage = { input: 3, cacheRead: 0, cacheWrite: 40, cacheWrite1h: 40, output: 5 };
    const records = [
      ...logs.PI,
      { type: 'compaction', summary: 'Summary', retainedTail: [user('Kept')] },
      piMessage('assistant', [text('Yes')], { usage }),
    ];
    const [, scenario] = (await load(jsonLines(records))).scenarios;
    expect(outlineOf(scenario)).toEqual(['user: Summary', 'user: Kept', 'assistant: Yes']);
    expect(requestsOf(scenario)).toMatchObject([{ cacheLifetimeSeconds: 3600 }]);
  });

  it('puts a fork in its parent’s group', async () => {
    const id = '550e8400-e29b-41d4-a716-446655440000';
    const fileOf = (head) => jsonLines([{ type: 'session', ...head }, ...logs.PI.slice(1)]);
    const { scenarios } = await importFiles(
      { from: 'transcript', file: '.' },
      { 'a.jsonl': fileOf({ id }), 'b.jsonl': fileOf({ id: 'b', parentSession: `/s/2026_${id}.jsonl` }) },
    );
    expect(scenarios.map(({ group }) => group)).toEqual(['a.jsonl#1', 'a.jsonl#1']);
  });

  it('follows the branch in use, and keeps the messages from the first kept entry on', async () => {
    const turn = (word) => [piMessage('user', word), piMessage('assistant', [text(word)])];
    const records = [
      ...turn('1'),
      ...turn('left'),
      ...turn('2'),
      { type: 'compaction', summary: 'Summary', firstKeptEntryId: 'e4' },
      piMessage('assistant', [], { stopReason: 'aborted' }),
      ...turn('3'),
    ].map((record, at) => ({
      ...record,
      id: `e${at}`,
      parentId: at === 0 ? null : `e${at === 4 ? 1 : at - 1}`,
    }));
    const { scenarios } = await load(jsonLines(records));
    expect(scenarios.map((scenario) => messagesOf(scenario).map(({ content }) => content))).toEqual([
      ['1', '1', '2', '2'],
      ['Summary', '2', '2', '3', '3'],
    ]);
  });
});

describe('mini-swe-agent', () => {
  it('reads fenced commands as calls, and keeps the real charge', async () => {
    const [scenario] = (await load(logs.MINI_SWE_AGENT)).scenarios;
    expect(scenario).toMatchObject({ name: 'data.json#fix-7', system: 'Use the shell.' });
    expect(outlineOf(scenario).slice(1, 4)).toEqual([
      'assistant: Look first. bash{"command":"ls"}',
      'tool: a.py',
      'assistant: bash{"command":"cat a.py"} bash{"command":"pwd"}',
    ]);
    expect(messagesOf(scenario).filter(({ isError }) => isError)).toHaveLength(2);
    expect(requestsOf(scenario)[0]).toEqual({ at: T0, usage: { input: 90, output: 9 }, costUsd: 0.5 });
  });

  it('reads whole responses of the Responses API', async () => {
    const output = [
      { type: 'reasoning', summary: [] },
      { type: 'message', content: [{ type: 'output_text', text: 'Look first.' }] },
      { type: 'function_call', call_id: 'a', name: 'bash', arguments: '{"command":"ls"}' },
    ];
    const usage = { input_tokens: 90, output_tokens: 9 };
    const messages = [
      { type: 'message', role: 'user', content: [{ type: 'input_text', text: 'Fix it.' }] },
      { object: 'response', model: 'gpt-5', created_at: T0 / 1000, output, usage },
      { type: 'function_call_output', call_id: 'a', output: 'a.py' },
    ];
    const [scenario] = (await load({ trajectory_format: 'mini-swe-agent-1.1', messages })).scenarios;
    expect(outlineOf(scenario).slice(1)).toEqual([
      'assistant: Look first. bash{"command":"ls"}',
      'tool: a.py',
    ]);
    expect(scenario.log.model).toBe('gpt-5');
    expect(requestsOf(scenario)).toEqual([{ at: T0, usage: { input: 90, output: 9 } }]);
  });

  it('reads a file that names no version, and says that it has no usage', async () => {
    const info = { model_stats: { api_calls: 1 }, config: { model: { model_name: 'gpt-5' } } };
    const messages = [
      user('Fix it.'),
      assistant('<mswea_bash_command>ls</mswea_bash_command>'),
      user('a.py'),
    ];
    const { scenarios, notices } = await load({ info, messages });
    expect(outlineOf(scenarios[0]).at(-1)).toBe('tool: a.py');
    expect(scenarios[0].log.model).toBe('gpt-5');
    expect(notices.join()).toContain('usage is missing from 1');
  });
});

describe('untidy chats', () => {
  it('joins a reply that was logged call by call', async () => {
    const pieces = CHAT[1].tool_calls.map((call) => assistant(null, { tool_calls: [call] }));
    expect((await load([CHAT[0], ...pieces, ...CHAT.slice(2)])).scenarios.map(outlineOf)).toEqual([OUTLINE]);
  });

  it('drops a result whose call is lost, and moves one that came late', async () => {
    const orphan = { role: 'tool', tool_call_id: 'z', content: 'Lost' };
    const [scenario] = (await load([orphan, ...CHAT.slice(0, 3), user('Well?'), ...CHAT.slice(3)])).scenarios;
    expect(outlineOf(scenario)).toEqual(OUTLINE.toSpliced(4, 0, 'user: Well?'));
  });

  it('folds interleaved requests into their chats, though they open alike and one was retried', async () => {
    const chats = ['A', 'B', 'C'].map((name) => [
      user('Hi'),
      assistant('Hello'),
      user(name),
      assistant(name),
      user('Bye'),
    ]);
    const records = [1, 3, 3, 5].flatMap((length) =>
      chats.map((chat) => ({ messages: chat.slice(0, length) })),
    );
    const { scenarios } = await load(jsonLines(records));
    expect(scenarios.map((scenario) => messagesOf(scenario).map(({ content }) => content))).toEqual(
      chats.map((chat) => chat.map(({ content }) => content)),
    );
  });

  describe('a session whose program shortened the history', () => {
    const history = [...'abcd'].flatMap((word) => [user(word), assistant(word.toUpperCase())]);
    const log = (shorten) =>
      [1, 3, 5, 7].map((length) => ({
        session_id: 's',
        messages: shorten(history.slice(0, length)),
        response: {
          choices: [{ message: history[length] }],
          usage: { prompt_tokens: length, completion_tokens: 1 },
        },
      }));
    const wordsOf = (scenario) =>
      messagesOf(scenario)
        .map(({ content }) => content)
        .join('');
    const inputsOf = (scenario) => requestsOf(scenario).map(({ usage }) => usage?.input);

    it('is put back together after a window, without the usage', async () => {
      const { scenarios } = await load(log((sent) => sent.slice(-3)));
      expect(scenarios.map((scenario) => [wordsOf(scenario), inputsOf(scenario)])).toEqual([
        ['aAbBcCdD', []],
      ]);
    });

    it('is split after a summary', async () => {
      const { scenarios } = await load(
        log((sent) => (sent.length < 5 ? sent : [user('+'), ...sent.slice(2)])),
      );
      expect(scenarios.map((scenario) => [wordsOf(scenario), inputsOf(scenario)])).toEqual([
        ['aAbB', [1, 3]],
        ['+bBcCdD', [5, 7]],
      ]);
    });
  });

  it('says that tool definitions are missing only where nothing accounts for them', async () => {
    const warns = async (data) => (await load(data)).notices.some((notice) => notice.includes('toolsFile'));
    expect(await warns(CHAT)).toBe(true);
    expect(await warns({ messages: CHAT, tools: [{ name: 'weather' }] })).toBe(false);
    expect(await warns(jsonLines(logs.CLAUDE_CODE))).toBe(false);
  });
});

describe('choosing chats', () => {
  const RUNS = [1, 0, 1, 1].map((reward, at) => ({
    reward,
    task: { id: at % 2 },
    messages: [user(`${at}`), assistant('Hi')],
  }));

  it('reads folders and lists, and counts the files with no chat', async () => {
    const files = {
      'x/a/01.json': CHAT,
      'x/b/01.json': CHAT,
      'x/index.json': { users: [{ role: 'admin' }] },
      'x/new.jsonl': '',
      'x/users.json': { users: [{ name: 'Ana', role: 'user' }] },
      'y.json': CHAT,
    };
    const { scenarios, notices } = await importFiles(
      { from: 'transcript', file: ['x', 'y.json', 'x/a/*'] },
      files,
    );
    expect(scenarios.map(({ name }) => name)).toEqual(['x/a/01.json#1', 'x/b/01.json#1', 'y.json#1']);
    expect(notices.join()).toMatch(/no chat was found.*index\.json\): 1.*are empty.*new\.jsonl\): 1/);
    expect(notices.join()).toMatch(/messages could not be read.*users\.json\): 1/);
    await expect(importFiles({ from: 'transcript', file: ['y.json', 'z.json'] }, files)).rejects.toThrow(
      /z\.json: no such file/,
    );
  });

  it('names the logs of a folder elsewhere without its place on the disk', async () => {
    const folder = join(scratchFolder(), 'logs');
    mkdirSync(folder);
    writeFileSync(join(folder, 'a.json'), JSON.stringify(CHAT));
    const { scenarios } = await importFiles({ from: 'transcript', file: folder }, {});
    expect(scenarios.map(({ name }) => name)).toEqual(['logs/a.json#1']);
  });

  it('groups a resumed session with the one whose replies it repeats', async () => {
    const session = (sessionId, id) =>
      jsonLines(
        claudeLog([claudeUser('Hi'), claudeReply(id, { type: 'text', text: 'Hello' })]).map((record) => ({
          ...record,
          sessionId,
        })),
      );
    const [id, other] = ['A', 'B'].map((letter) => `msg_01${letter.repeat(22)}`);
    const files = {
      'x/a.jsonl': session('a', id),
      'x/b.jsonl': session('b', id),
      'x/c.jsonl': session('c', other),
    };
    const { scenarios } = await importFiles({ from: 'transcript', file: 'x' }, files);
    expect(scenarios.map(({ group }) => group)).toEqual(['x/a.jsonl#1', 'x/a.jsonl#1', undefined]);
  });

  it('keeps the built-in calls in a bare list of Responses items', async () => {
    const items = [
      user('List the files.'),
      { type: 'local_shell_call', call_id: 'a', action: { type: 'exec', command: ['ls'] } },
      { type: 'function_call_output', call_id: 'a', output: 'a.py' },
      assistant('One file.'),
    ];
    const [scenario] = (await load(items)).scenarios;
    expect(messagesOf(scenario).map(({ role }) => role)).toEqual(['user', 'assistant', 'tool', 'assistant']);
  });

  it('counts cache writes that a gateway left out of the input', async () => {
    const usage = {
      prompt_tokens: 1003,
      completion_tokens: 9,
      cache_read_input_tokens: 1000,
      cache_creation_input_tokens: 500,
    };
    const [scenario] = (await load([user('Hi'), assistant('Hello', { usage })])).scenarios;
    expect(requestsOf(scenario)[0].usage.input).toBe(1503);
  });

  it.each([
    { inputTokens: 503, outputTokens: 9, cachedInputTokens: 1000 },
    { input_tokens: 3, output_tokens: 9, input_token_details: { cache_read: 1000, cache_creation: 500 } },
  ])('adds the cached tokens to an input that is too small to hold them (%#)', async (usage) => {
    const [scenario] = (await load([user('Hi'), assistant('Hello', { usage })])).scenarios;
    expect(requestsOf(scenario)[0].usage).toMatchObject({ input: 1503, cached: 1000 });
  });

  it('reads cache writes that LangChain and Langfuse list by lifetime', async () => {
    const details = { cache_read: 1000, cache_creation: 0, ephemeral_1h_input_tokens: 500 };
    const usage_metadata = { input_tokens: 1503, output_tokens: 9, input_token_details: details };
    const usageDetails = { input: 3, output: 9 };
    for (const [key, count] of Object.entries(details)) usageDetails[`input_${key}`] = count;
    for (const data of [
      [user('Hi'), { type: 'ai', content: 'Hello', usage_metadata }],
      [{ type: 'GENERATION', input: { contents: 'Hi' }, output: 'Hello', usageDetails }],
    ]) {
      expect(requestsOf((await load(data)).scenarios[0])).toEqual([
        { usage: { input: 1503, cached: 1000, cacheWrite: 500, output: 9 }, cacheLifetimeSeconds: 3600 },
      ]);
    }
  });

  it('adds the provider’s charge to a gateway’s fee', async () => {
    const cost_details = { upstream_inference_cost: 1 };
    const usage = { prompt_tokens: 90, completion_tokens: 9, cost: 0.05, is_byok: true, cost_details };
    const [scenario] = (await load([user('Hi'), assistant('Hello', { usage })])).scenarios;
    expect(requestsOf(scenario)[0].costUsd).toBe(1.05);
  });

  it('counts a rare chat that it cannot read, and says why', async () => {
    const chats = Array.from({ length: 10 }, (_, at) => [
      user(`${at}`),
      { role: at ? 'assistant' : 'bot', content: 'Hi' },
    ]);
    const { scenarios, notices } = await load(jsonLines(chats));
    expect(scenarios).toHaveLength(9);
    expect(notices.join()).toMatch(/could not be read.*data\.json:1: message 2: the role "bot".*: 1\./);
  });

  it('filters with where and groups with groupBy, under the same names', async () => {
    const { scenarios } = await load(RUNS, { where: { reward: 1 }, groupBy: 'task.id' });
    expect(scenarios.map(({ name, group }) => [name, group])).toEqual([
      ['data.json#1', 'data.json#1'],
      ['data.json#3', 'data.json#1'],
      ['data.json#4', undefined],
    ]);
    await expect(load(RUNS, { where: { rewrad: 1 } })).rejects.toThrow(/where: none of the 4/);
    await expect(load(RUNS, { groupBy: 'tsak' })).rejects.toThrow(/groupBy: no chat has the field/);
  });

  it.each([
    [
      'a chat',
      `(r) => [{ role: 'user', content: r.q }, { role: 'assistant', content: r.a }]`,
      [{ q: 'Hi', a: 'Yo' }],
    ],
    [
      'a message',
      '(r) => r.who && { role: r.who, content: r.said }',
      [{ who: 'user', said: 'Hi' }, {}, { who: 'assistant', said: 'Yo' }],
    ],
    [
      'a turn of a session',
      `(r) => [{ role: r.who, content: r.said }]`,
      [
        { chat_id: 1, who: 'user', said: 'Hi' },
        { chat_id: 1, who: 'assistant', said: 'Yo' },
      ],
    ],
  ])('maps a record to %s', async (_, source, records) => {
    const entry = { from: 'transcript', file: 'log.json', map: './read.ts' };
    const { scenarios } = await importFiles(entry, {
      'log.json': records,
      'read.ts': `export default ${source};`,
    });
    expect(scenarios.map(outlineOf)).toEqual([['user: Hi', 'assistant: Yo']]);
  });

  it('joins the exchanges that a map gives for one session', async () => {
    const source = `export default (r) => [{ role: 'user', content: r.q }, { role: 'assistant', content: r.q }];`;
    const records = [
      { chat_id: 1, q: 'A' },
      { chat_id: 2, q: 'B' },
      { chat_id: 1, q: 'C' },
    ];
    const { scenarios } = await importFiles(
      { from: 'transcript', file: 'log.json', map: 'read.ts' },
      { 'log.json': records, 'read.ts': source },
    );
    expect(
      scenarios.map((scenario) =>
        messagesOf(scenario)
          .map(({ content }) => content)
          .join(''),
      ),
    ).toEqual(['AACC', 'BB']);
  });

  it('names the record on which a map fails', async () => {
    const files = { 'log.json': [{}], 'read.ts': 'export default (record) => record.a.b;' };
    await expect(
      importFiles({ from: 'transcript', file: 'log.json', map: 'read.ts' }, files),
    ).rejects.toThrow(/read\.ts failed on .*item 1/);
  });
});

const line = (speaker, dia_id, text, more = {}) => ({ speaker, dia_id, text, ...more });

export const LOCOMO = {
  sample_id: 'conv-1',
  conversation: {
    speaker_a: 'Ines',
    speaker_b: 'Tomek',
    session_10_date_time: '12:05 am on 2 March, 2024',
    session_10: [line('Tomek', 'D10:1', 'I sold the canoe.'), line('Ines', 'D10:2', 'Oh no.')],
    session_2_date_time: '1:30 pm on 9 January, 2024',
    session_2: [
      line('Ines', 'D2:1', 'I took up fencing.'),
      line('Tomek', 'D2:2', 'Look at this!', {
        blip_caption: 'a red canoe',
        query: 'secret search',
        img_url: ['x'],
      }),
      line('Ines', 'D2:3', 'And chess.'),
    ],
    session_11_date_time: '9:00 am on 3 March, 2024',
  },
  observation: { note: 'derived note' },
  qa: [
    {
      question: 'What are Ines’s hobbies? ',
      answer: 'fencing, chess',
      evidence: ['D2:1', 'D2:3'],
      category: 1,
    },
    { question: 'In which year was the canoe sold?', answer: 2024, evidence: ['D10:1'], category: 2 },
    { question: 'Is Ines competitive?', answer: 'Likely yes; she fences', evidence: ['D2:1'], category: 3 },
    { question: 'What colour was the canoe?', answer: 'red; bright', evidence: ['D2:2'], category: 4 },
    { question: 'What did Ines sell?', adversarial_answer: 'a canoe', evidence: ['D10:1'], category: 5 },
    { question: 'Joined?', answer: 'x', evidence: ['D2:1; D2:2'], category: 4 },
    { question: 'Padded?', answer: 'x', evidence: ['D2:01'], category: 4 },
    { question: 'Dangling?', answer: 'x', evidence: ['D2:1', 'D2:9'], category: 4 },
    { question: 'Unfounded?', answer: 'x', evidence: [], category: 3 },
  ],
};

export const LONGMEMEVAL = {
  question_id: 'a1',
  question_type: 'knowledge-update',
  question: 'How many hens do I keep?',
  question_date: '2024/02/03 (Sat) 10:00',
  answer: 7,
  answer_session_ids: ['answer_1', 'answer_2'],
  haystack_session_ids: ['answer_2', 'other', 'answer_1', 'other'],
  haystack_dates: [
    '2024/02/03 (Sat) 18:00',
    '2024/02/01 (Thu) 09:00',
    '2024/02/01 (Thu) 08:00',
    '2024/02/02 (Fri) 08:00',
  ],
  haystack_sessions: [
    [{ role: 'user', content: 'Now it is 7 hens.', has_answer: true }],
    [
      { role: 'assistant', content: 'Welcome back.' },
      { role: 'user', content: '' },
    ],
    [
      { role: 'user', content: 'I keep 4 hens.', has_answer: true },
      { role: 'assistant', content: 'Lovely.', has_answer: false },
    ],
    [],
  ],
};

export const user = (content, more = {}) => ({ role: 'user', content, ...more });
export const assistant = (content, more = {}) => ({ role: 'assistant', content, ...more });

/** An OpenAI tool call and its result. Real logs reuse ids, so these do. */
export const toolRound = (name, input, result) => [
  assistant(null, {
    tool_calls: [{ id: 'call_1', type: 'function', function: { name, arguments: JSON.stringify(input) } }],
  }),
  { role: 'tool', tool_call_id: 'call_1', content: result },
];

export const OPENAI_CHAT = {
  id: 'refund',
  tools: [
    {
      type: 'function',
      function: { name: 'find_order', description: 'Finds an order', parameters: { type: 'object' } },
    },
  ],
  messages: [
    { role: 'system', content: 'You work for shop S-100.' },
    user('My order is ORD-7731.', { timestamp: '2024-05-01T10:00:00Z' }),
    ...toolRound(
      'find_order',
      { order: 'ORD-7731', shop: 'S-100' },
      '{"payment": "pay_88231", "total": 42.75}',
    ),
    assistant('Found it.'),
    user('Is it raining there?', { timestamp: '2024-05-01T10:20:00Z' }),
    assistant('I cannot tell.'),
    user('Please refund it.'),
    ...toolRound('refund', { payment: 'pay_88231', amount: 42.75, reason: 'asked', ticket: 'T-555' }, ''),
    assistant('Done.'),
  ],
};

export const ANTHROPIC_CHAT = {
  system: [{ type: 'text', text: 'Be brief.' }],
  tools: [{ name: 'weather', input_schema: { type: 'object' } }],
  messages: [
    user('Weather in Oslo and Rome?'),
    assistant([
      { type: 'thinking', thinking: 'Two cities.', signature: 'c2ln' },
      { type: 'tool_use', id: 'a', name: 'weather', input: { city: 'Oslo' } },
      { type: 'tool_use', id: 'b', name: 'weather', input: { city: 'Rome' } },
    ]),
    user([
      { type: 'tool_result', tool_use_id: 'a', content: 'Snow' },
      { type: 'tool_result', tool_use_id: 'b', content: [{ type: 'text', text: 'No data' }], is_error: true },
    ]),
    assistant([{ type: 'text', text: 'Snow in Oslo.' }]),
    user([{ type: 'text', text: 'Thanks.' }], { created_at: 1714557600 }),
    assistant('Welcome.'),
  ],
};

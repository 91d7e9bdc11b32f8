# The default suite. `npm start` replays it from fixtures/; docs/recording.md says how to record it again.
models:
  # One open model on llama.cpp, reached through two SDKs.
  - &smollm2
    id: SmolLM2-1.7B-Instruct-Q4_0
    name: smollm2-1.7b-chat
    provider: openai-chat
    baseUrl: http://127.0.0.1:8080/v1
    contextWindow: 8192
    maxOutputTokens: 400
    params: { temperature: 0 }
    # A local model has no list price. These stand-in rates let the report show cost.
    price: { input: 1, output: 5, cacheRead: 0.1 }
    cache: { minTokens: 0 }
  - <<: *smollm2
    name: smollm2-1.7b-messages
    provider: anthropic
    baseUrl: http://127.0.0.1:8080

scenarios:
  - tag: starter

# The scenarios are short, so the budgets are too.
strategies:
  - { use: window, name: last-3-turns, maxUserTurns: 3 }
  - { use: last-messages, name: last-12-messages, maxMessages: 12 }
  - { use: token-window, name: last-600-tokens, maxTokens: 600, trimTo: 400 }
  - { use: retrieve, name: retrieve-600, maxTokens: 600 }
  - { use: summary, maxMessages: 8, keepRecent: 2, maxSummaryTokens: 400 }
  - { use: compact, contextWindow: 1024, maxSummaryTokens: 400 }
  - { use: clear-tool-results, trigger: { toolUses: 2 }, keep: { toolUses: 1 } }

gates:
  - { strategy: full, minRetention: 1, maxFindings: 0 }

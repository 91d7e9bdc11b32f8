# The built-in strategies beside LangChain.js, the AI SDK and three Python frameworks.
# scripts/test-python-agents.sh makes the .venv that the agents run in, and replays this suite.
# The conversations are short, so every limit is far lower than you would ship.
models:
  - id: SmolLM2-1.7B-Instruct-Q4_0
    name: smollm2-chat
    provider: openai-chat
    baseUrl: http://127.0.0.1:8080/v1
    contextWindow: 8192
    maxOutputTokens: 120
    params: { temperature: 0 }

scenarios:
  - favourite-colour
  - japan-trip
  - three-searches

strategies:
  - { use: window, maxUserTurns: 3 }
  - { use: summary, maxMessages: 6, keepRecent: 4, maxSummaryTokens: 120 }
  - { use: compact, contextWindow: 200, maxSummaryTokens: 120 }
  - { use: clear-tool-results, trigger: { toolUses: 2 }, keep: { toolUses: 1 } }

  - { use: langchain-trim, maxTokens: 120, includeSystem: true, startOn: human }
  - { use: langchain-summary, trigger: { messages: 7 }, keep: { messages: 4 }, maxSummaryTokens: 120 }
  - { use: langchain-context-editing, trigger: { tokens: 300 }, keep: { messages: 1 } }
  - { use: ai-sdk-prune, toolCalls: before-last-2-messages }

  - use: agent
    name: 10xgraph-window
    command: [.venv/bin/python, tenxgraph_agent.py]
    options: { manager: window, max_messages: 3 }
  - use: agent
    name: 10xgraph-summary
    command: [.venv/bin/python, tenxgraph_agent.py]
    options: { manager: summary, max_messages: 6, keep_recent: 4, max_summary_tokens: 120 }
  - use: agent
    name: agno
    command: [.venv/bin/python, agno_agent.py]
    options: { num_history_runs: 3, max_tool_calls_from_history: 1 }
  - use: agent
    name: kegal
    command: [.venv/bin/python, kegal_agent.py]

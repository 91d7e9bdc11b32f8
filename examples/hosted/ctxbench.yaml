# The same strategies on Anthropic, OpenAI and Google. No recordings ship with this suite.
#
#   npx ctxbench run examples/hosted/ctxbench.yaml --dry-run   # retention and cost, with no key
#   npx ctxbench check examples/hosted/ctxbench.yaml --record  # one small call for each model
#   npx ctxbench run examples/hosted/ctxbench.yaml --record    # recall and latency too
#
# Recording needs ANTHROPIC_API_KEY, OPENAI_API_KEY and GEMINI_API_KEY. To use one provider, leave
# out the others with --model.
models:
  - claude-haiku-5-5
  - gpt-6-luna
  - gemini-3.5-flash-lite

scenarios:
  - favourite-colour
  - japan-trip
  - { generate: needle, turns: 40, count: 10, seed: 1 }

strategies:
  - { use: window, name: last-3, maxUserTurns: 3 }
  - { use: token-window, maxTokens: 1000, trimTo: 500 }
  - { use: retrieve, maxTokens: 500 }
  - { use: summary, maxMessages: 30, keepRecent: 6 }

gates:
  - { strategy: retrieve, minRetention: 0.8 }

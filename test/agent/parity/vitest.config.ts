import { defineConfig } from 'vitest/config';

/** These need the Python frameworks, so scripts/test-python-agents.sh runs them and `npm test` does not. */
export default defineConfig({
  test: { include: ['test/agent/parity/*.parity.ts'], testTimeout: 180_000, maxWorkers: 1 },
});

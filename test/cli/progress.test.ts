import { expect, test, vi } from 'vitest';
import { showProgress } from '../../cli/terminal/progress.ts';

function shown(stream, msPerTurn) {
  const written = [];
  let clock = 0;
  const display = showProgress({ ...stream, write: (text) => written.push(text) }, () => clock);
  for (let turnsDone = 1; turnsDone <= 1000; turnsDone++) {
    clock += msPerTurn;
    display.update({ turnsDone, turns: 1000, liveCalls: turnsDone, spentUsd: turnsDone / 1000 });
  }
  display.close();
  return written;
}

test('a log gets at most 20 plain lines, and one for a quick run', () => {
  const last = '1000/1000 turns, 1,000 live calls, $1.00 spent\n';
  expect(shown({}, 0)).toEqual([last]);
  const slow = shown({}, 5000);
  expect(slow).toHaveLength(20);
  expect(slow.at(-1)).toBe(last);
});

test('a terminal gets a bar that fits its width and is cleared at the end', () => {
  vi.stubEnv('TERM', 'xterm');
  const written = shown({ isTTY: true, columns: 41 }, 100);
  vi.unstubAllEnvs();
  expect(written[499]).toBe('\r\x1b[K[############------------] 500/1000 turn');
  expect(written.at(-1)).toBe('\r\x1b[K');
});

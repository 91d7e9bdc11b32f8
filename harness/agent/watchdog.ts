import { spawn } from 'node:child_process';
import type { Socket } from 'node:net';

/** What `process.kill` takes to reach a child and all that it started. Windows has no groups. */
export const groupOf = (pid: number): number => (process.platform === 'win32' ? pid : -pid);

const PROGRAM = `
const groups = new Set();
require('node:readline')
  .createInterface({ input: process.stdin })
  .on('line', (group) => groups.delete(group) || groups.add(group))
  .on('close', () => {
    for (const group of groups) try { process.kill(Number(group), 'SIGKILL'); } catch {}
  });`;

let pipe: Socket | undefined;

function startWatchdog(): Socket {
  const watchdog = spawn(process.execPath, ['--input-type=commonjs', '--eval', PROGRAM], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
    env: {},
    windowsHide: true,
  });
  watchdog.on('error', () => {}).unref();
  return (watchdog.stdin as Socket).on('error', () => {}).unref();
}

/**
 * Has the process's group killed if this process ends before the returned function is called.
 * No handler runs on SIGKILL, but a pipe always closes, so another process does it.
 */
export function killWhenOrphaned(pid: number): () => void {
  const toggle = (): void => {
    pipe ??= startWatchdog();
    pipe.write(`${groupOf(pid)}\n`);
  };
  toggle();
  return toggle;
}

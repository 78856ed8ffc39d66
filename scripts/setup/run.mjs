import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url));

/** On stderr, so that the server's stdout stays its log. */
export const say = (message) => console.error(`paperhook: ${message}`);

/** Runs a program in the project's folder and shows its output. Returns whether it succeeded. */
export const run = (command, args, env = {}) =>
  spawnSync(command, args, {
    cwd: root,
    stdio: ['ignore', 2, 2],
    env: { ...process.env, ...env },
    // npm is a batch file there.
    shell: process.platform === 'win32' && command === 'npm',
  }).status === 0;

export const succeeds = (command, args) => spawnSync(command, args, { cwd: root, stdio: 'ignore' }).status === 0;

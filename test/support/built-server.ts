import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { onTestFinished } from 'vitest';
import { builtFile } from '../../src/platform/built-file.js';
import { apiCaller } from './api-caller.js';

/** Starts `paperhook serve` from the build. `ready` gives its address, and rejects if it exits first. */
export function spawnServer(env: Record<string, string>, { args = [], cleanUp = onTestFinished } = {}) {
  const child = spawn(process.execPath, [builtFile('cli/main.js'), 'serve', ...args], {
    env: { PATH: process.env.PATH, HOME: process.env.HOME, ...env },
  });
  const output = { stdout: '', stderr: '' };
  const exited = once(child, 'exit').then(([code]) => code);
  const closed = once(child, 'close');
  child.stderr.on('data', (chunk) => {
    output.stderr += chunk;
  });
  const ready = new Promise<string>((resolve, reject) => {
    let url: string | undefined;
    child.stdout.on('data', (chunk) => {
      output.stdout += chunk;
      url ??= /"url":"([^"]+)".*"msg":"Listening"/.exec(output.stdout)?.[1];
      if (url) resolve(url);
    });
    closed.then(() => reject(new Error(`The server exited: ${output.stderr}`)));
  });
  ready.catch(() => {});
  const kill = (signal: NodeJS.Signals = 'SIGKILL') => {
    child.kill(signal);
    return exited;
  };
  cleanUp(() => kill());
  return { child, output, ready, exited, closed, kill };
}

/** The built server in a process of its own, on the real clock. */
export async function startBuiltServer(env: Record<string, string>, options = {}) {
  const server = spawnServer(env, options);
  const url = await server.ready;
  return { ...server, url, ...apiCaller(() => url, env.PAPERHOOK_API_KEY ?? null) };
}

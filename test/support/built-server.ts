import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { inject, onTestFinished } from 'vitest';
import { builtFile } from '../../src/platform/built-file.js';
import { systemClock } from '../../src/platform/clock.js';
import { apiCaller } from './api-caller.js';

/** A process that lives for a second spends more on optimising its code than that gains. */
export const nodeOptions = inject('quick') ? ['--no-opt'] : [];

/** Starts `paperhook serve` from the build. `ready` gives its address, and rejects if it exits first. */
export function spawnServer(env: Record<string, string>, { args = [], cleanUp = onTestFinished } = {}) {
  const child = spawn(process.execPath, [...nodeOptions, builtFile('cli/main.js'), 'serve', ...args], {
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

/**
 * A server on the real clock, for tests of its clients. The quick run has it in this process, where it starts ten
 * times as fast.
 */
export async function startAnyServer(env: Record<string, string>, { cleanUp = onTestFinished } = {}) {
  if (!inject('quick')) return startBuiltServer(env, { cleanUp });
  const { startTestApp } = await import('./test-app.js');
  const t = await startTestApp('sqlite', { env, cleanUp, clock: { ...systemClock, advance() {} } });
  return { ...t, url: t.app.url, kill: t.app.stop };
}

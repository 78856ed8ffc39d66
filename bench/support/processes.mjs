import { fork, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Runs `work` with a `defer` function, and undoes what it deferred afterwards, last first. */
export async function scoped(work) {
  const steps = [];
  try {
    return await work((step) => steps.unshift(step));
  } finally {
    for (const step of steps) await step();
  }
}

export function temporaryFolder(defer) {
  const folder = mkdtempSync(join(tmpdir(), 'paperhook-bench-'));
  defer(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

function endLater(defer, child, signal) {
  const exited = once(child, 'exit');
  defer(() => child.kill(signal) && exited);
  return child;
}

/** Starts one of the benchmark's own programs, and gives the first message that it sends. */
export async function startScript(defer, url, settings) {
  const child = endLater(defer, fork(url, [JSON.stringify(settings)]), 'SIGKILL');
  const [ready] = await once(child, 'message');
  return { child, ...ready };
}

/** Starts a program, and gives the match once its output says that it is ready. */
export function startProgram(defer, command, args, readyPattern, { env, signal = 'SIGKILL' } = {}) {
  const child = endLater(defer, spawn(command, args, { env, stdio: ['ignore', 'pipe', 'inherit'] }), signal);
  return new Promise((resolve, reject) => {
    let output = '';
    child.stdout.on('data', function read(chunk) {
      output += chunk;
      const match = readyPattern.exec(output);
      if (!match) return;
      child.stdout.off('data', read).resume();
      resolve({ child, match });
    });
    child.once('exit', () => reject(new Error(`${command} exited:\n${output}`)));
  });
}

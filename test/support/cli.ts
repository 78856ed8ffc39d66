import { spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { builtFile } from '../../src/platform/built-file.js';
import { nodeOptions, startAnyServer } from './built-server.js';
import { ADMIN_KEY, API_KEY, newInstallation, temporaryFolder } from './installation.js';

interface Options {
  env?: Record<string, string | undefined>;
  cwd?: string;
  input?: string | Buffer;
}

/** Starts the built command. `until` waits for its output to meet a condition. */
export function spawnCli(args: string[], { env, cwd, input = '' }: Options = {}) {
  const child = spawn(process.execPath, [...nodeOptions, builtFile('cli/main.js'), ...args], {
    env: { PATH: process.env.PATH, ...env },
    cwd,
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  child.stdin.on('error', () => {}).end(input);
  const output = { stdout: '', stderr: '' };
  const written = new EventEmitter();
  for (const stream of ['stdout', 'stderr'] as const) {
    child[stream].setEncoding('utf8').on('data', (text) => {
      output[stream] += text;
      written.emit('text');
    });
  }
  const ended = once(child, 'close').then(([code]) => ({ code, ...output }));
  const until = async (done: (written: typeof output) => unknown) => {
    while (!done(output)) {
      const early = await Promise.race([once(written, 'text').then(() => null), ended]);
      if (early && !done(output)) throw new Error(`It exited with ${early.code}: ${early.stderr}`);
    }
    return output;
  };
  return { child, ended, until };
}

/** One server and one working folder for all the tests of a file. */
export function sharedServer() {
  const undo: (() => unknown)[] = [];
  const cleanUp = (step: () => unknown) => void undo.unshift(step);
  const start = (args: string[], { env, ...options }: Options = {}) =>
    spawnCli(args, {
      cwd: shared.folder,
      env: { PAPERHOOK_URL: shared.server.url, PAPERHOOK_API_KEY: API_KEY, PAPERHOOK_ADMIN_KEY: ADMIN_KEY, ...env },
      ...options,
    });
  const words = (line: string | string[]) => (Array.isArray(line) ? line : line.split(' '));
  const shared = {
    folder: '',
    env: {} as Record<string, string>,
    server: undefined as unknown as Awaited<ReturnType<typeof startAnyServer>>,
    start,
    run: (line: string | string[], options?: Options) => start(words(line), options).ended,
    /** Gives stdout, and throws unless the exit code is 0. */
    async ok(line: string | string[], options?: Options) {
      const { code, stdout, stderr } = await shared.run(line, options);
      if (code !== 0) throw new Error(`paperhook ${line} exited with ${code}: ${stderr}`);
      return stdout;
    },
    json: async (line: string | string[], options?: Options) =>
      JSON.parse(await shared.ok([...words(line), '--json'], options)),
    /** On the same port and data, once the server has been stopped. */
    async startAgain() {
      const env = { ...shared.env, PAPERHOOK_PORT: new URL(shared.server.url).port };
      shared.server = await startAnyServer(env, { cleanUp });
    },
  };
  beforeAll(async () => {
    shared.folder = temporaryFolder(cleanUp);
    shared.env = await newInstallation('sqlite', cleanUp, { migrated: true });
    shared.server = await startAnyServer(shared.env, { cleanUp });
  });
  afterAll(async () => {
    await shared.server?.kill('SIGTERM');
    for (const step of undo) await step();
  });
  return shared;
}

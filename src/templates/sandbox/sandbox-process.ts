import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { createRequire } from 'node:module';
import { sep } from 'node:path';
import { builtFile } from '../../platform/built-file.js';
import { WorkError } from '../../platform/work-error.js';
import { type Outcome, type Task, timeoutSentence } from './messages.js';

const maxHeapMiB = 512;
/** The child reports its own timeout, with the line. It is killed only if it has not done so by then. */
const graceMs = 1000;

/** The process ended for a reason that was not its template. */
export class ProcessEndedError extends Error {}

/** Node then refuses the child any other file, and processes, threads and add-ons of its own. */
function readOnlyCode(): string[] {
  const twing = createRequire(import.meta.url).resolve('twing');
  const modules = `${twing.split(`${sep}node_modules${sep}`)[0]}${sep}node_modules${sep}`;
  const paths = new Set([builtFile(''), builtFile('../package.json'), builtFile('../node_modules/'), modules]);
  return [
    process.allowedNodeEnvironmentFlags.has('--permission') ? '--permission' : '--experimental-permission',
    ...[...paths].map((path) => `--allow-fs-read=${path.endsWith(sep) ? `${path}*` : path}`),
  ];
}

/** A child process that fills one template at a time. */
export class SandboxProcess {
  readonly #child: ChildProcess;
  readonly #ended = new AbortController();
  readonly #ready: Promise<unknown>;
  readonly #exited: Promise<unknown>;

  constructor() {
    this.#child = fork(builtFile('templates/sandbox/child.js'), {
      execArgv: [`--max-old-space-size=${maxHeapMiB}`, '--disallow-code-generation-from-strings', ...readOnlyCode()],
      env: { TZ: 'UTC', LANG: 'en_US.UTF-8' },
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
      // In a group of its own, Ctrl-C does not end it while the server finishes its jobs.
      detached: true,
    });
    this.#exited = new Promise((resolve) => {
      this.#child.on('error', resolve).on('exit', (code, signal) => resolve(signal ?? code));
    }).then((cause) => {
      const outOfMemory = new WorkError(
        'template_error',
        `The template needs more than ${maxHeapMiB} MiB of memory. Look for a list or text that keeps growing.`,
      );
      const fatal = cause === 'SIGABRT' || cause === 'SIGTRAP';
      this.#stop(fatal ? outOfMemory : new ProcessEndedError(`The template process ended: ${cause}`));
    });
    this.#ready = this.#nextMessage();
  }

  get running(): boolean {
    return !this.#ended.signal.aborted;
  }

  async run(task: Task, signal: AbortSignal | undefined): Promise<Outcome> {
    const cancel = (): void => this.#stop(signal?.reason);
    signal?.addEventListener('abort', cancel);
    let timer: NodeJS.Timeout | undefined;
    try {
      await this.#ready;
      timer = setTimeout(
        () => this.#stop(new WorkError('timeout', `The template failed. ${timeoutSentence(task.timeoutMs)}`)),
        task.leftMs + graceMs,
      );
      this.#child.send(task);
      return (await this.#nextMessage()) as Outcome;
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener('abort', cancel);
    }
  }

  async close(): Promise<void> {
    this.#stop(new Error('The template sandbox is closed'));
    await this.#exited;
  }

  #stop(reason: unknown): void {
    this.#ended.abort(reason);
    this.#child.kill('SIGKILL');
  }

  async #nextMessage(): Promise<unknown> {
    const { signal } = this.#ended;
    try {
      return (await once(this.#child, 'message', { signal }))[0];
    } catch {
      await this.#exited;
      throw signal.reason;
    }
  }
}

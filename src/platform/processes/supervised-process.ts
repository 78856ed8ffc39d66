import { type ChildProcess, fork, type Serializable } from 'node:child_process';
import { on } from 'node:events';
import { builtFile } from '../built-file.js';
import { killGroup } from '../kill-group.js';
import { type Confinement, confinedCommand } from './confine.js';
import { lowerSessionPriority, lowPriorityCommand } from './low-priority.js';
import { watchGroup } from './watch-group.js';

export interface ProcessSettings {
  /** The entry point, as a path in `dist/`. */
  entry: string;
  nodeOptions?: string[];
  /** The only variables that it gets from our environment, which holds keys and passwords. */
  inherit?: RegExp;
  env?: Record<string, string>;
  /** For it and all that it starts, together. */
  memoryLimitBytes: number;
  confinement?: Confinement;
}

const KEPT_OUTPUT = 8192;
/** How long a program that has left the group may hold stderr open. */
const DRAIN_MS = 1000;

/**
 * A Node process and all that it starts, in a process group of its own. So Ctrl-C does not end it while the server
 * finishes its jobs, and the whole group is killed when it is stopped, passes its memory limit, or loses the server.
 */
export class SupervisedProcess {
  readonly child: ChildProcess;
  /** Resolves when the process has exited, with the signal, exit code or error that ended it. */
  readonly ended: Promise<string>;
  running = true;
  /** Whether it was killed for passing its memory limit. */
  outOfMemory = false;
  /** The end of what it wrote to stderr, which may quote users' files. */
  output = '';
  #closed = false;

  constructor({ entry, nodeOptions = [], inherit, env, memoryLimitBytes, confinement }: ProcessSettings) {
    const inherited = Object.entries(process.env).filter(([name]) => inherit?.test(name));
    const [execPath, ...execArgv] = [
      ...lowPriorityCommand,
      ...(confinement ? confinedCommand(confinement) : []),
      process.execPath,
      ...nodeOptions,
    ];
    const child = fork(builtFile(entry), {
      execPath,
      execArgv,
      env: { ...Object.fromEntries(inherited), ...env },
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
      serialization: 'advanced',
      detached: true,
    });
    this.child = child;
    child.stderr?.on('data', (text) => {
      this.output = `${this.output}${text}`.slice(-KEPT_OUTPUT);
    });
    this.ended = new Promise<string>((resolve) => {
      child.on('error', (error) => resolve(String(error)));
      child.once('close', (code, signal) => resolve(String(signal ?? code)));
    }).finally(() => {
      this.running = false;
      this.#closed = true;
    });
    if (child.pid === undefined) return;

    void lowerSessionPriority(child);
    const unwatch = watchGroup(child.pid, memoryLimitBytes, () => {
      this.outOfMemory = true;
      this.#kill();
    });
    child.once('exit', () => {
      this.#kill();
      unwatch();
      const timer = setTimeout(() => child.stderr?.destroy(), DRAIN_MS);
      child.once('close', () => clearTimeout(timer));
    });
  }

  /** A message to a process that has ended is dropped: its reader learns of the end. */
  send(message: Serializable): void {
    if (this.child.connected) this.child.send(message, () => {});
  }

  /** The messages that come from the first read on, until the process ends or the signal is aborted. */
  async *messages<Message>(signal?: AbortSignal): AsyncGenerator<Message> {
    if (this.#closed) return;
    try {
      for await (const [message] of on(this.child, 'message', { signal, close: ['close'] })) yield message;
    } catch (error) {
      signal?.throwIfAborted();
      throw error;
    }
  }

  async stop(): Promise<void> {
    this.#kill();
    await this.ended;
  }

  /** Only once, since the group's id is free for reuse afterwards. */
  #kill(): void {
    if (this.running && this.child.pid !== undefined) killGroup(this.child.pid);
    this.running = false;
  }
}

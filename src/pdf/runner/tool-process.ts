import { type ChildProcess, fork } from 'node:child_process';
import { builtFile } from '../../platform/built-file.js';
import { killGroup } from '../../platform/kill-group.js';
import { startTime, type TimeLimit } from '../../platform/time-limit.js';
import { WorkError } from '../../platform/work-error.js';
import type { RenderRequest } from '../render/render-options.js';
import {
  type FromChild,
  fromFailure,
  type Printed,
  type Task,
  type TaskResult,
  type ToChild,
  toFailure,
} from './messages.js';

export type PrintHtml = (
  request: RenderRequest,
  limits: { signal: AbortSignal; timeoutMs: number },
) => Promise<Printed>;

/** All that a tool process sees of our environment, which holds keys and passwords. */
const passedVariables = ['PATH', 'HOME', 'TMPDIR', 'LANG', 'LC_ALL', 'TZ', 'FONTCONFIG_PATH', 'SystemRoot'];

function describeWork({ inputs }: Task): string {
  const others = inputs.length - 1;
  return `Work on "${inputs[0]?.name}"${others > 0 ? ` and ${others} more ${others > 1 ? 'files' : 'file'}` : ''}`;
}

/** One child process, which runs one task at a time. */
export class ToolProcess {
  /** False once it has ended, or should not be given another task. */
  reusable = true;
  private readonly child: ChildProcess;
  private readonly ended: Promise<void>;
  private lastWords = '';
  private onEnd: (() => void) | undefined;

  constructor(private readonly memoryLimitBytes: number) {
    const heapMiB = Math.ceil((memoryLimitBytes * 0.75) / 2 ** 20);
    this.child = fork(builtFile('pdf/runner/child.js'), [`${memoryLimitBytes}`, `${process.pid}`], {
      env: Object.fromEntries(passedVariables.map((name) => [name, process.env[name]])),
      // Parsing makes many small objects, which a roomy young generation collects far less often.
      execArgv: [`--max-old-space-size=${heapMiB}`, '--min-semi-space-size=16'],
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
      detached: true,
    });
    const remember = (words: unknown): void => {
      this.lastWords = `${this.lastWords}${words}`.slice(-8192);
    };
    this.child.stderr?.on('data', remember);
    this.child.on('error', remember);
    this.child.once('exit', () => this.kill());
    this.ended = new Promise((resolve) => {
      this.child.once('close', () => {
        this.reusable = false;
        this.onEnd?.();
        resolve();
      });
    });
  }

  /** Resolves when the process has gone. */
  stop(): Promise<void> {
    if (this.child.exitCode === null && this.child.signalCode === null) this.kill();
    return this.ended;
  }

  async run(task: Task, printHtml: PrintHtml, signal: AbortSignal, limit: TimeLimit): Promise<TaskResult> {
    const { timeoutMs } = limit;
    signal.throwIfAborted();
    const finished = new AbortController();
    let timer: NodeJS.Timeout | undefined;
    this.lastWords = '';
    try {
      return await new Promise<TaskResult>((resolve, reject) => {
        const abandon = (reason: unknown): void => {
          this.reusable = false;
          reject(reason);
        };
        const timeOut = (): void => {
          const message = `${describeWork(task)} passed the time limit of ${timeoutMs / 1000} s. Send fewer pages at once.`;
          abandon(new WorkError('timeout', message));
        };
        timer = setTimeout(timeOut, startTime(limit));
        signal.addEventListener('abort', () => abandon(signal.reason), { signal: finished.signal });
        this.onEnd = () => abandon(this.explainFault(task, this.lastWords));
        this.child.on('message', (message: FromChild) => {
          if (message.type === 'restart_time_limit') {
            limit.shared?.restart();
            clearTimeout(timer);
            timer = setTimeout(timeOut, timeoutMs);
          } else if (message.type === 'print')
            void this.answerPrint(message.id, () => printHtml(message.request, { signal: finished.signal, timeoutMs }));
          else {
            // WebAssembly never gives memory back, and the next task is owed its share.
            if (message.residentBytes > this.memoryLimitBytes / 3) this.reusable = false;
            if (message.type === 'done') resolve(message.result);
            else if (message.failure.code) reject(fromFailure(message.failure));
            else abandon(this.explainFault(task, message.failure.message));
          }
        });
        this.send({ type: 'run', task });
      });
    } finally {
      clearTimeout(timer);
      finished.abort();
      this.onEnd = undefined;
      this.child.removeAllListeners('message');
    }
  }

  private async answerPrint(id: number, print: () => Promise<Printed>): Promise<void> {
    try {
      this.send({ type: 'printed', id, printed: await print() });
    } catch (error) {
      this.send({ type: 'print_failed', id, failure: toFailure(error) });
    }
  }

  private explainFault(task: Task, details: string): WorkError {
    const cause = new Error(details || `The tool process ended with ${this.child.signalCode ?? this.child.exitCode}`);
    const limit = `${Math.round(this.memoryLimitBytes / 2 ** 20)} MiB`;
    const [code, outcome] = /out of memory|allocation failed/i.test(details)
      ? ['out_of_memory', `passed the memory limit of ${limit}. Send smaller files, or fewer at once.`]
      : ['processing_failed', 'failed unexpectedly. If the file opens in a viewer, save a copy there and send that.'];
    return new WorkError(code, `${describeWork(task)} ${outcome}`, undefined, { cause });
  }

  private send(message: ToChild): void {
    if (this.child.connected) this.child.send(message);
  }

  private kill(): void {
    this.reusable = false;
    if (this.child.pid !== undefined) killGroup(this.child.pid);
  }
}

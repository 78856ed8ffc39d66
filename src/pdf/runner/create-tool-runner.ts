import { mkdir, mkdtemp, rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { TimeLimit } from '../../platform/time-limit.js';
import type { PdfFacts } from '../tool.js';
import type { RunInput, RunOutput } from './messages.js';
import { checkRequest, type GivenOptions, type Operation } from './operations.js';
import { ProcessPool } from './process-pool.js';
import type { PrintHtml } from './tool-process.js';

export interface ToolRunnerSettings {
  printHtml: PrintHtml;
  /** Holds a folder for each run. A killed server leaves some behind, so its owner empties it at start. */
  scratchDir: string;
  concurrency: number;
  maxPages: number;
  /** The resident memory of one tool process and the programs that it starts. */
  memoryLimitBytes: number;
  /** How long an unused process is kept. */
  idleMs?: number;
}

export interface RunRequest<Name extends Operation = Operation> {
  tool: Name;
  options?: GivenOptions<Name>;
  inputs: RunInput[];
}

export interface RunResult<Name extends Operation = Operation> {
  outputs: RunOutput[];
  warnings: string[];
  data: Name extends 'inspect' ? PdfFacts : undefined;
  /** Removes the output files. A run that fails leaves nothing to remove. */
  dispose(): Promise<void>;
}

export interface ToolRunner {
  run<Name extends Operation>(request: RunRequest<Name>, limit: TimeLimit): Promise<RunResult<Name>>;
  /** Ends all work and every process. */
  close(): Promise<void>;
}

/** Runs PDF work in child processes under time and memory limits, so that no file can stall or end the server. */
export function createToolRunner(settings: ToolRunnerSettings): ToolRunner {
  const { printHtml, scratchDir, maxPages, memoryLimitBytes, idleMs = 30_000 } = settings;
  const pool = new ProcessPool({ size: settings.concurrency, memoryLimitBytes, idleMs });
  const running = new Map<AbortController, Promise<unknown>>();
  let closed = false;

  async function execute<Name extends Operation>(
    { tool, options: given, inputs }: RunRequest<Name>,
    signal: AbortSignal,
    limit: TimeLimit,
  ): Promise<RunResult<Name>> {
    const options = checkRequest(tool, given, inputs.length);
    await mkdir(scratchDir, { recursive: true, mode: 0o700 });
    const folder = await mkdtemp(join(resolve(scratchDir), 'run-'));
    const dispose = (): Promise<void> => rm(folder, { recursive: true, force: true, maxRetries: 3 });
    try {
      const task = { tool, options, inputs, maxPages, folder };
      const result = await pool.use(signal, (child) => child.run(task, printHtml, signal, limit));
      return { ...result, dispose } as RunResult<Name>;
    } catch (error) {
      await dispose();
      throw error;
    }
  }

  return {
    async run(request, limit) {
      const { signal } = limit;
      if (closed) throw new Error('The tool runner is closed');
      signal?.throwIfAborted();
      const stop = new AbortController();
      const forwardAbort = (): void => stop.abort(signal?.reason);
      signal?.addEventListener('abort', forwardAbort);
      const result = execute(request, stop.signal, limit);
      running.set(stop, result);
      try {
        return await result;
      } finally {
        running.delete(stop);
        signal?.removeEventListener('abort', forwardAbort);
      }
    },
    async close() {
      closed = true;
      for (const stop of running.keys()) stop.abort(new Error('The tool runner is closed'));
      await Promise.allSettled(running.values());
      await pool.stopIdle();
    },
  };
}

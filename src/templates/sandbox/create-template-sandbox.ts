import { startTime, type TimeLimit } from '../../platform/time-limit.js';
import { createTurns } from '../../platform/turns.js';
import { WorkError } from '../../platform/work-error.js';
import type { Filled, Task, TemplateParts } from './messages.js';
import { ProcessEndedError, SandboxProcess } from './sandbox-process.js';

/** Both reject with a `WorkError`; `fill` also with its signal's reason. */
export type TemplateSandbox = {
  check(parts: TemplateParts): Promise<void>;
  /** `data` is the text of a JSON object. A name that it lacks is an error or, with `strict` false, a warning. */
  fill(parts: TemplateParts, data: string, limit: TimeLimit, strict?: boolean): Promise<Filled>;
  close(): Promise<void>;
};

const checkTimeoutMs = 30_000;

export function createTemplateSandbox({ concurrency }: { concurrency: number }): TemplateSandbox {
  const fillTurns = createTurns(concurrency);
  // Saving a template is a request that someone waits for, so it does not queue behind jobs.
  const checkTurns = createTurns(1);
  const processes = new Set<SandboxProcess>();
  const idle: SandboxProcess[] = [];
  let closed = false;

  async function run(task: Task, signal?: AbortSignal, retry = true): Promise<Filled> {
    if (closed) throw new Error('The template sandbox is closed');
    signal?.throwIfAborted();
    for (const ended of [...processes].filter(({ running }) => !running)) processes.delete(ended);
    let child = idle.pop();
    while (child && !child.running) child = idle.pop();
    child ??= new SandboxProcess();
    processes.add(child);
    try {
      const outcome = await child.run(task, signal);
      if ('filled' in outcome) return outcome.filled;
      throw new WorkError(outcome.failure.code, outcome.failure.message, outcome.failure.place);
    } catch (error) {
      if (retry && error instanceof ProcessEndedError) return run(task, signal, false);
      throw error;
    } finally {
      if (child.running) idle.push(child);
    }
  }

  // A caller may pass a whole stored template, whose other fields the child has no need of.
  const only = ({ html, header, footer }: TemplateParts): TemplateParts => ({ html, header, footer });

  return {
    async check(parts) {
      await checkTurns(undefined, () => run({ parts: only(parts), timeoutMs: checkTimeoutMs, leftMs: checkTimeoutMs }));
    },
    fill: (parts, data, limit, strict = true) =>
      fillTurns(limit.signal, () =>
        run({ parts: only(parts), data, strict, timeoutMs: limit.timeoutMs, leftMs: startTime(limit) }, limit.signal),
      ),
    async close() {
      closed = true;
      await Promise.all([...processes].map((child) => child.close()));
    },
  };
}

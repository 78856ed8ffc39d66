import { MINUTE, SECOND } from '../../platform/clock.js';
import type { Claim } from '../../platform/fair-share.js';
import { createSupervisor, type QueueRequest, type Supervisor } from '../../platform/processes/index.js';
import type { TimeLimit } from '../../platform/time-limit.js';
import { WorkError } from '../../platform/work-error.js';
import type { Filled, Task, TemplateParts } from './messages.js';
import { ProcessEndedError, SandboxProcess } from './sandbox-process.js';

/** Both reject with a `WorkError`; `fill` also with its signal's reason. */
export type TemplateSandbox = {
  check(parts: TemplateParts, claim?: Claim): Promise<void>;
  /** `data` is the text of a JSON object. A name that it lacks is an error or, with `strict` false, a warning. */
  fill(parts: TemplateParts, data: string, limit: TimeLimit, strict?: boolean): Promise<Filled>;
  close(): Promise<void>;
};

const checkTimeoutMs = 30 * SECOND;

async function run(
  supervisor: Supervisor<SandboxProcess>,
  { parts: { html, header, footer }, ...rest }: Omit<Task, 'timeoutMs' | 'leftMs'>,
  limit: TimeLimit & QueueRequest,
): Promise<Filled> {
  // A caller may pass a whole stored template, whose other fields the child has no need of.
  const work = { ...rest, parts: { html, header, footer } };
  const attempt = (): ReturnType<SandboxProcess['run']> => supervisor.use(limit, (child) => child.run(work, limit));
  const outcome = await attempt().catch((error: unknown) => {
    if (error instanceof ProcessEndedError) return attempt();
    throw error;
  });
  if ('filled' in outcome) return outcome.filled;
  throw new WorkError(outcome.failure.code, outcome.failure.message, outcome.failure.place);
}

export function createTemplateSandbox({ concurrency }: { concurrency: number }): TemplateSandbox {
  const start = (): SandboxProcess => new SandboxProcess();
  const fillers = createSupervisor({ start, slots: concurrency, idleMs: 5 * MINUTE });
  // Saving a template is a request that someone waits for, so it does not queue behind jobs.
  const checkers = createSupervisor({ start, slots: 1, idleMs: MINUTE });
  return {
    async check(parts, claim) {
      await run(checkers, { parts }, { timeoutMs: checkTimeoutMs, claim });
    },
    fill: (parts, data, limit, strict = true) => run(fillers, { parts, data, strict }, limit),
    async close() {
      await Promise.all([fillers.close(), checkers.close()]);
    },
  };
}

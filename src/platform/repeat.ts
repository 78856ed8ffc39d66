import type { Clock } from './clock.js';
import type { Log } from './log.js';

/**
 * Runs a chore now, and again each interval after it ends. A failure is logged and the next run still comes.
 * The returned function aborts the chore's signal and waits for a run that is under way.
 */
export function repeat(
  { clock, log }: { clock: Clock; log: Log },
  name: string,
  interval: number,
  chore: (stopping: AbortSignal) => Promise<unknown>,
): () => Promise<void> {
  const stopping = new AbortController();
  let cancelTimer = (): void => {};
  let running: Promise<void>;
  const run = (): void => {
    running = chore(stopping.signal)
      .catch((error: unknown) => log.error({ err: error }, `Could not ${name}; will try again`))
      .then(() => {
        if (!stopping.signal.aborted) cancelTimer = clock.after(interval, run);
      });
  };
  run();
  return () => {
    stopping.abort();
    cancelTimer();
    return running;
  };
}

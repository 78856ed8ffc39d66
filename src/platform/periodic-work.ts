import type { Clock } from './clock.js';
import { type Database, LOCKS, type Transaction } from './database/index.js';
import type { Log } from './log.js';

/**
 * Runs `work` now, and again each interval after it ends. A failure is logged and the next run still comes.
 * The returned function aborts the signal given to `work` and waits for a run that is under way.
 */
export function repeat(
  { clock, log }: { clock: Clock; log: Log },
  name: string,
  interval: number,
  work: (stopping: AbortSignal) => Promise<unknown>,
): () => Promise<void> {
  const stopping = new AbortController();
  let cancelTimer = (): void => {};
  let running: Promise<void>;
  const run = (): void => {
    running = work(stopping.signal)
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

/**
 * Repeats `sweepSome`, which handles up to `size` rows and gives their number, until it finds fewer. Each batch is a
 * write of its own, so that no request waits long behind a sweep.
 */
export async function sweepInBatches(
  database: Database,
  size: number,
  stopping: AbortSignal,
  sweepSome: (tx: Transaction) => Promise<number>,
): Promise<void> {
  for (let swept = size; swept === size && !stopping.aborted; ) swept = await database.write(LOCKS.sweep, sweepSome);
}

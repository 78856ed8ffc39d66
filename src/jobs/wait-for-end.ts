import { waitFor } from '../platform/database/index.js';
import { ENDED, type JobContext } from './context.js';
import { hasEnded } from './stored-job.js';

/** Reads a job or batch, as soon as it has ended on any node or when the time is up. */
export function waitForEnd<Row extends { finished_at: number | null }>(
  context: JobContext,
  id: string,
  seconds: number,
  abandoned: AbortSignal,
  read: () => Promise<Row>,
): Promise<Row> {
  return waitFor<Row>(context, { topic: ENDED, key: id, seconds, abandoned, read, done: hasEnded });
}

import type { Database, Transaction } from './database/index.js';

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
  for (let swept = size; swept === size && !stopping.aborted; ) swept = await database.write('sweep', sweepSome);
}

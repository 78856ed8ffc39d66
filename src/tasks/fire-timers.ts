import { LOCKS } from '../platform/database/index.js';
import type { Platform } from '../platform/platform.js';
import { isAmongUnlocked, isTimer, TASKS_DUE } from './tables.js';

const TIMERS_PER_WRITE = 500;

/** Puts the timers whose time has come in their queues. Gives the time of the next one, if there is any. */
export async function fireTimers({ database, clock }: Platform): Promise<number | undefined> {
  // Timers up to this time have been fired, or are locked and left to the next poll.
  let done = -1;
  for (;;) {
    const next = await database.db
      .selectFrom('tasks')
      .select('run_at')
      .where(isTimer)
      .where('run_at', '>', done)
      .orderBy('run_at')
      .limit(1)
      .executeTakeFirst();
    const now = clock.now();
    if (!next || next.run_at > now) return next?.run_at;
    const count = await database.write(LOCKS.taskTimers, async (tx) => {
      const ripe = tx.db
        .selectFrom('tasks')
        .select('id')
        .where(isTimer)
        .where('run_at', '<=', now)
        .orderBy('run_at')
        .limit(TIMERS_PER_WRITE);
      const fired = await tx.db
        .updateTable('tasks')
        .set({ due: 1 })
        .where(isAmongUnlocked(tx, ripe))
        .returning('kind')
        .execute();
      for (const { kind } of fired) tx.signal(TASKS_DUE, kind);
      return fired.length;
    });
    if (count < TIMERS_PER_WRITE) done = now;
  }
}

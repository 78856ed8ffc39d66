import { sql } from 'kysely';
import type { Reader } from '../platform/database/index.js';
import { isTaken, isTimer, isWaiting } from './conditions.js';

/** The tasks that are due or running, by kind. One statement, so that none is missed as it changes state. */
export async function countTasks({ db }: Reader, now: number): Promise<Record<string, number>> {
  const kinds = db.selectFrom('tasks').select('kind');
  const open = kinds
    .where(isWaiting)
    .unionAll(kinds.where(isTaken))
    .unionAll(kinds.where(isTimer).where('run_at', '<=', now).where('taken', 'is', null));
  const rows = await db
    .selectFrom(open.as('open'))
    .select(['kind', sql<number>`count(*)`.as('count')])
    .groupBy('kind')
    .execute();
  return Object.fromEntries(rows.map(({ kind, count }) => [kind, count]));
}

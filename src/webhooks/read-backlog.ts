import { findDueEndpoints } from './dispatcher/read-queues.js';
import type { Engine } from './engine.js';

export interface Backlog {
  /** Deliveries that have not finished, due or not. */
  pending: number;
  /** For how long the oldest due delivery of an active endpoint has waited; 0 when there is none. */
  oldestDueMs: number;
}

export async function readBacklog({ database, clock }: Engine): Promise<Backlog> {
  const now = clock.now();
  const [oldest] = await findDueEndpoints(database, now);
  const { pending } = await database.db
    .selectFrom('pending_deliveries')
    .select(({ fn }) => fn.countAll<number>().as('pending'))
    .executeTakeFirstOrThrow();
  return { pending, oldestDueMs: oldest ? now - oldest.due_at : 0 };
}

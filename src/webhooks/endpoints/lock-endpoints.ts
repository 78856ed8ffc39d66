import type { Transaction } from '../../platform/database/index.js';
import type { EndpointRow } from '../tables.js';

/** In the order of their ids, so that two nodes never wait for each other. */
export async function lockEndpoints(tx: Transaction, ids: string[], ifLocked: 'wait' | 'skip'): Promise<EndpointRow[]> {
  if (ids.length === 0) return [];
  const query = tx.db.selectFrom('endpoints').selectAll().where(tx.oneOf('id', ids));
  if (tx.dialect === 'sqlite') return query.execute();
  const locking = query.orderBy('id').forUpdate();
  return (ifLocked === 'skip' ? locking.skipLocked() : locking).execute();
}

import { sql } from 'kysely';
import type { Transaction } from '../../platform/database/index.js';
import type { Owner } from '../../platform/http/api.js';
import { lockEndpoint } from '../endpoints/find-endpoint.js';
import { DELIVERIES_DUE, type Engine } from '../engine.js';
import { newRound } from './delivery-rows.js';
import { findDelivery } from './read-delivery.js';
import type { Delivery } from './schemas.js';
import { presentDelivery } from './select-deliveries.js';

export async function replayDelivery({ clock }: Engine, tx: Transaction, owner: Owner, id: string): Promise<Delivery> {
  const { endpoint } = await findDelivery(tx, owner, id);
  await lockEndpoint(tx, owner, endpoint.id);
  const now = clock.now();
  // An attempt in flight is not overlapped: the wish is noted, and honoured when that attempt is settled.
  await tx.db
    .updateTable('pending_deliveries')
    .set({
      due_at: sql`case when lease is null and due_at > ${now} then ${now} else due_at end`,
      replay_wanted: sql`case when lease is null then 0 else 1 end`,
    })
    .where('id', '=', id)
    .execute();
  await startNewRounds(tx, endpoint.id, [id], now);
  return presentDelivery((await findDelivery(tx, owner, id)).delivery);
}

export async function startNewRounds(tx: Transaction, endpointId: string, ids: string[], now: number): Promise<number> {
  const finished = await tx.db.deleteFrom('finished_deliveries').where(tx.oneOf('id', ids)).returningAll().execute();
  await tx.insertMany(
    'pending_deliveries',
    finished.map((delivery) => newRound(delivery, now, true)),
  );
  tx.signal(DELIVERIES_DUE, endpointId);
  return finished.length;
}

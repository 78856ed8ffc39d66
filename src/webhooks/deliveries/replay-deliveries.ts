import type { Transaction } from '../../platform/database/index.js';
import type { Owner } from '../../platform/http/api.js';
import { lockEndpoint } from '../endpoints/find-endpoint.js';
import { isLeased, readLeases } from '../endpoints/leases.js';
import { DELIVERIES_DUE, type Engine } from '../engine.js';
import { newRound } from './delivery-rows.js';
import { findDelivery } from './read-delivery.js';
import type { Delivery } from './schemas.js';
import { presentDelivery } from './select-deliveries.js';

export async function replayDelivery({ clock }: Engine, tx: Transaction, owner: Owner, id: string): Promise<Delivery> {
  const { delivery, endpoint } = await findDelivery(tx, owner, id);
  const leases = readLeases(await lockEndpoint(tx, owner, endpoint.id));
  const now = clock.now();
  const pending = tx.db.updateTable('pending_deliveries').where('id', '=', id);
  // An attempt in flight is not overlapped: the wish is noted, and honoured when that attempt is settled.
  if (isLeased(leases, delivery.position, now)) await pending.set({ replay_wanted: 1 }).execute();
  else await pending.set({ due_at: now }).where('due_at', '>', now).execute();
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

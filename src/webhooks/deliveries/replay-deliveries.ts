import { sql } from 'kysely';
import { invalid } from '../../platform/api-error.js';
import type { Transaction } from '../../platform/database/index.js';
import type { Owner } from '../../platform/http/api.js';
import { lockEndpoint } from '../endpoints/find-endpoint.js';
import { DELIVERIES_DUE, type Engine } from '../engine.js';
import { newRound } from './delivery-rows.js';
import { findDelivery } from './read-delivery.js';
import type { Delivery } from './schemas.js';
import { presentDelivery } from './select-deliveries.js';

const RECOVERY_BATCH = 500;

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

/** Replays what was given up between two times, in small transactions. Returns how many. */
export async function recoverDeliveries(
  { database, clock }: Engine,
  owner: Owner,
  endpointId: string,
  span: { since: string; until?: string | undefined },
): Promise<number> {
  const since = Date.parse(span.since);
  const until = span.until ? Date.parse(span.until) : clock.now();
  if (since > until) throw invalid('since', span.until ? 'must be before until.' : 'must be in the past.');

  let count = 0;
  for (let after: number | undefined = 0; after !== undefined; ) {
    const from: number = after;
    const batch = await database.write(owner.accountId, async (tx) => {
      await lockEndpoint(tx, owner, endpointId);
      const failed = await tx.db
        .selectFrom('finished_deliveries')
        .select(['id', 'position', 'finished_at', 'is_test'])
        .where('endpoint_id', '=', endpointId)
        .where('status', '=', 'failed')
        .where('position', '>', from)
        .orderBy('position')
        .limit(RECOVERY_BATCH)
        .execute();
      const ids = failed
        .filter((row) => !row.is_test && row.finished_at >= since && row.finished_at <= until)
        .map(({ id }) => id);
      return {
        count: await startNewRounds(tx, endpointId, ids, clock.now()),
        last: failed[RECOVERY_BATCH - 1]?.position,
      };
    });
    count += batch.count;
    after = batch.last;
  }
  return count;
}

async function startNewRounds(tx: Transaction, endpointId: string, ids: string[], now: number): Promise<number> {
  const finished = await tx.db.deleteFrom('finished_deliveries').where(tx.oneOf('id', ids)).returningAll().execute();
  await tx.insertMany(
    'pending_deliveries',
    finished.map((delivery) => newRound(delivery, now, true)),
  );
  tx.signal(DELIVERIES_DUE, endpointId);
  return finished.length;
}

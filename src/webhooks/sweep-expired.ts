import { sql } from 'kysely';
import { DAY } from '../platform/clock.js';
import type { Transaction } from '../platform/database/index.js';
import { isDeliveryOf } from './deliveries/delivery-id.js';
import { finishedRow } from './deliveries/delivery-rows.js';
import { isLeased, readLeases } from './endpoints/leases.js';
import { lockEndpoints } from './endpoints/lock-endpoints.js';
import { DELIVERIES_DUE, type Engine } from './engine.js';

const RETENTION = 30 * DAY;
/** Small, so that publishing never waits long behind a sweep. */
const BATCH = 500;
const LOCK = 'sweep';

/** Removes what is past its 30 days, and what deleted endpoints left behind. Any node may run it at any time. */
export async function sweepExpired(engine: Engine, stopping: AbortSignal): Promise<void> {
  const { database, clock } = engine;
  const now = clock.now();
  const cutoff = now - RETENTION;

  /** Ids sort by age, so the old rows are the start of the primary key and need no index of their own. */
  const forOldRows = async (
    table: 'pending_deliveries' | 'finished_deliveries' | 'events',
    sweep: (tx: Transaction, ids: string[]) => Promise<void>,
  ): Promise<void> => {
    for (let after = ''; !stopping.aborted; ) {
      const rows = await database.db
        .selectFrom(table)
        .select(['id', 'created_at'])
        .where('id', '>', after)
        .orderBy('id')
        .limit(BATCH)
        .execute();
      const ids = rows.filter((row) => row.created_at < cutoff).map(({ id }) => id);
      if (ids.length === 0) return;
      await database.write(LOCK, (tx) => sweep(tx, ids));
      after = ids.at(-1) as string;
    }
  };

  const deleted = await database.db
    .selectFrom('endpoints')
    .select('id')
    .where(sql<boolean>`status = 'deleted'`)
    .execute();
  for (const { id } of deleted) {
    while (!stopping.aborted && (await database.write(LOCK, (tx) => purgeEndpoint(tx, id))));
  }
  await forOldRows('pending_deliveries', (tx, ids) => giveUpHeld(tx, ids, cutoff, now));
  await forOldRows('finished_deliveries', async (tx, ids) => {
    const expired = tx.db
      .deleteFrom('finished_deliveries')
      .where(tx.oneOf('id', ids))
      .where('finished_at', '<', cutoff);
    await dropAttempts(tx, await expired.returning('id').execute());
  });
  await forOldRows('events', dropUnreferencedEvents);
  await database.write(LOCK, ({ db }) => db.deleteFrom('endpoint_hours').where('hour', '<', cutoff).execute());
}

/** Returns whether there is more to do. */
async function purgeEndpoint(tx: Transaction, endpointId: string): Promise<boolean> {
  const { db } = tx;
  for (const table of ['pending_deliveries', 'finished_deliveries'] as const) {
    const some = db.selectFrom(table).select('id').where('endpoint_id', '=', endpointId).limit(BATCH);
    const ids = (await some.execute()).map(({ id }) => id);
    if (ids.length === 0) continue;
    await dropAttempts(tx, await db.deleteFrom(table).where(tx.oneOf('id', ids)).returning('id').execute());
    return true;
  }
  await db.deleteFrom('endpoint_hours').where('endpoint_id', '=', endpointId).execute();
  await db.deleteFrom('endpoints').where('id', '=', endpointId).execute();
  return false;
}

async function giveUpHeld(tx: Transaction, ids: string[], cutoff: number, now: number): Promise<void> {
  const old = await tx.db
    .selectFrom('pending_deliveries')
    .select(['id', 'endpoint_id', 'position'])
    .where(tx.oneOf('id', ids))
    .where('round_started_at', '<', cutoff)
    .execute();
  const endpoints = await lockEndpoints(tx, [...new Set(old.map(({ endpoint_id }) => endpoint_id))], 'wait');
  const leases = new Map(endpoints.map((endpoint) => [endpoint.id, readLeases(endpoint)]));
  const idle = old.filter((row) => !isLeased(leases.get(row.endpoint_id), row.position, now)).map(({ id }) => id);
  // Asked again, since one may have been replayed before we had the lock.
  const held = await tx.db
    .deleteFrom('pending_deliveries')
    .where(tx.oneOf('id', idle))
    .where('round_started_at', '<', cutoff)
    .returningAll()
    .execute();
  const reason = 'It was held for 30 days without being delivered.';
  await tx.insertMany(
    'finished_deliveries',
    held.map((delivery) => finishedRow(delivery, 'failed', now, reason)),
  );
  for (const { endpoint_id } of held) tx.signal(DELIVERIES_DUE, endpoint_id);
}

async function dropAttempts(tx: Transaction, deliveries: { id: string }[]): Promise<void> {
  await tx.db
    .deleteFrom('attempts')
    .where(
      tx.oneOf(
        'delivery_id',
        deliveries.map(({ id }) => id),
      ),
    )
    .execute();
}

async function dropUnreferencedEvents(tx: Transaction, ids: string[]): Promise<void> {
  let unreferenced = tx.db.deleteFrom('events').where(tx.oneOf('id', ids));
  for (const table of ['pending_deliveries', 'finished_deliveries'] as const) {
    unreferenced = unreferenced.where(
      sql<boolean>`not exists (select 1 from ${sql.table(table)} where ${isDeliveryOf(table, sql.ref('events.id'))})`,
    );
  }
  const dropped = await unreferenced.returning(['account_id', 'livemode', 'position', 'is_test']).execute();

  // A reader of the feed who is still before these has missed something, and must be told.
  const inFeed = dropped.filter((event) => !event.is_test).sort((a, b) => a.position - b.position);
  const latest = new Map(inFeed.map((event) => [`${event.account_id} ${event.livemode}`, event]));
  for (const { account_id, livemode, position } of latest.values()) {
    const column = livemode ? 'live_expired_through' : 'test_expired_through';
    await tx.db
      .updateTable('event_feeds')
      .set(column, position)
      .where('account_id', '=', account_id)
      .where(column, '<', position)
      .execute();
  }
}

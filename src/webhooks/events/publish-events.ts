import { setImmediate as nextTurn } from 'node:timers/promises';
import { sql } from 'kysely';
import type { Transaction } from '../../platform/database/index.js';
import { newId } from '../../platform/new-id.js';
import { deliveryId } from '../deliveries/delivery-id.js';
import { newRound } from '../deliveries/delivery-rows.js';
import { DELIVERIES_DUE, type Engine, EVENTS_PUBLISHED } from '../engine.js';
import type { EventRow, PendingRow } from '../tables.js';
import { emptyFeed, type Recipient, type RoutedEvent, routerFor } from './route-event.js';

export interface NewEvent extends RoutedEvent {
  /** Makes it a test: it goes to this endpoint alone, whatever its filters, and stays out of the feed. */
  testRecipient?: Recipient;
}

/** Rows are written as they are made, so that a large call to many endpoints is never all in memory. */
const INSERT_SIZE = 5000;

/** Writes events and their deliveries in the producer's transaction. Returns the events' ids. */
export async function publishEvents(
  engine: Engine,
  tx: Transaction,
  accountId: string,
  events: NewEvent[],
): Promise<string[]> {
  if (events.length === 0) return [];
  const { firstPosition, revision } = await takePositions(tx, accountId, events.length);
  const route = await routerFor(engine, tx, accountId, revision);
  const created_at = engine.clock.now();

  const rows: EventRow[] = [];
  const endpointIds = new Set<string>();
  let deliveries: PendingRow[] = [];
  for (const event of events) {
    const id = newId('evt');
    const position = firstPosition + rows.length;
    const is_test = Number(event.testRecipient !== undefined);
    const { type, data } = event;
    rows.push({
      id,
      account_id: accountId,
      livemode: Number(event.livemode),
      position,
      type,
      data,
      is_test,
      created_at,
    });

    const recipients = event.testRecipient ? [event.testRecipient] : route(event);
    for (const [index, { endpointId: endpoint_id, name: event_type }] of recipients.entries()) {
      const delivery = {
        id: deliveryId(id, index),
        endpoint_id,
        position,
        event_type,
        is_test,
        logged_attempts: 0,
        created_at,
      };
      deliveries.push(newRound(delivery, created_at, false));
      endpointIds.add(endpoint_id);
    }
    if (deliveries.length >= INSERT_SIZE) {
      await tx.insertMany('pending_deliveries', deliveries);
      deliveries = [];
      // SQLite works on this thread, and answers that came meanwhile must be read before their timeouts fire.
      await nextTurn();
    }
  }
  await tx.insertMany('events', rows);
  await tx.insertMany('pending_deliveries', deliveries);
  for (const id of endpointIds) tx.signal(DELIVERIES_DUE, id);
  tx.signal(EVENTS_PUBLISHED, accountId);
  return rows.map(({ id }) => id);
}

/**
 * The counter's row stays locked until the commit, so an account's positions become visible in order. With a
 * sequence they would not, and a reader of the feed could pass an event that had yet to commit.
 */
async function takePositions(
  { db }: Transaction,
  accountId: string,
  count: number,
): Promise<{ firstPosition: number; revision: string }> {
  const feed = await db
    .insertInto('event_feeds')
    .values({ ...emptyFeed, account_id: accountId, last_position: count })
    .onConflict((conflict) =>
      conflict
        .column('account_id')
        .doUpdateSet({ last_position: sql`event_feeds.last_position + excluded.last_position` }),
    )
    .returning(['last_position', 'routing_revision'])
    .executeTakeFirstOrThrow();
  return { firstPosition: feed.last_position - count + 1, revision: feed.routing_revision };
}

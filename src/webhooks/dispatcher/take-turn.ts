import type { Transaction } from '../../platform/database/index.js';
import type { Engine } from '../engine.js';
import type { EndpointRow } from '../tables.js';
import { type Claimed, type ClaimOptions, claimDeliveries } from './claim-deliveries.js';
import { lockAccountsFirst } from './lock-accounts-first.js';
import type { Outcome } from './make-attempt.js';
import { settleAttempts } from './settle-attempts.js';

/** How soon to look again at an endpoint that another node had locked. */
const LOCKED_RETRY = 50;

/**
 * One transaction: settles the attempts that have ended, then claims for the endpoints whose turn it is. A slot is
 * free only once its attempt is settled, under the endpoint's lock, so caps, order and switching off are exact.
 */
export async function takeTurn(
  engine: Engine,
  tx: Transaction,
  outcomes: Outcome[],
  options: Omit<ClaimOptions, 'now'>,
): Promise<Claimed> {
  await lockAccountsFirst(engine, tx, outcomes);
  const endpointIds = [...options.places.keys()];
  const toSettle = new Set(outcomes.map(({ delivery }) => delivery.endpoint_id));
  const toClaimOnly = endpointIds.filter((id) => !toSettle.has(id));
  const rows = [...(await lockEndpoints(tx, [...toSettle], 'wait')), ...(await lockEndpoints(tx, toClaimOnly, 'skip'))];
  const endpoints = new Map(rows.filter(({ status }) => status !== 'deleted').map((row) => [row.id, row]));

  await settleAttempts(engine, tx, endpoints, outcomes, engine.clock.now());

  const now = engine.clock.now();
  const open = endpointIds.flatMap((id) => endpoints.get(id) ?? []).filter(({ held }) => !held);
  const claimed = await claimDeliveries(tx, open, { ...options, now });

  const skipped = toClaimOnly.filter((id) => !endpoints.has(id));
  if (skipped.length > 0) {
    const existing = tx.db
      .selectFrom('endpoints')
      .select('id')
      .where(tx.oneOf('id', skipped))
      .where('status', '!=', 'deleted');
    for (const { id } of await existing.execute()) claimed.wakeAt.set(id, now + LOCKED_RETRY);
  }
  return claimed;
}

/** In the order of their ids, so that two nodes never wait for each other. */
async function lockEndpoints(tx: Transaction, ids: string[], ifLocked: 'wait' | 'skip'): Promise<EndpointRow[]> {
  if (ids.length === 0) return [];
  const query = tx.db.selectFrom('endpoints').selectAll().where(tx.oneOf('id', ids));
  if (tx.dialect === 'sqlite') return query.execute();
  const locking = query.orderBy('id').forUpdate();
  return (ifLocked === 'skip' ? locking.skipLocked() : locking).execute();
}

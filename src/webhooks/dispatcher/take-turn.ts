import type { Transaction } from '../../platform/database/index.js';
import { readLeases, storedLeases } from '../endpoints/leases.js';
import { lockEndpoints } from '../endpoints/lock-endpoints.js';
import type { Engine } from '../engine.js';
import { type Claimed, type ClaimOptions, claimDeliveries, type Lane } from './claim-deliveries.js';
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
  const lanes = new Map<string, Lane>();
  for (const endpoint of rows) {
    if (endpoint.status !== 'deleted') lanes.set(endpoint.id, { endpoint, leases: readLeases(endpoint) });
  }

  await settleAttempts(engine, tx, lanes, outcomes);
  const now = engine.clock.now();
  const open = [...lanes].filter(([id, { endpoint }]) => options.places.has(id) && !endpoint.held);
  const claimed = await claimDeliveries(tx, new Map(open), { ...options, now });
  await storeLanes(tx, lanes, toSettle);

  const skipped = toClaimOnly.filter((id) => !lanes.has(id));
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

/** A turn that settled nothing of an endpoint, and left its leases alone, has nothing to write. */
function storeLanes(tx: Transaction, lanes: Map<string, Lane>, settled: Set<string>): Promise<void> {
  const changed = [...lanes.values()].flatMap((lane) => {
    const { id, status, disabled_reason, failing_since, failures_in_a_row, next_send_at } = lane.endpoint;
    const leases = storedLeases(lane.leases);
    if (leases === lane.endpoint.leases && !settled.has(id)) return [];
    return { id, status, disabled_reason, failing_since, failures_in_a_row, next_send_at, leases };
  });
  return tx.updateMany('endpoints', changed);
}

import type { Transaction } from '../../platform/database/index.js';
import { countAttempts } from '../deliveries/count-attempts.js';
import { finishedRow, newRound } from '../deliveries/delivery-rows.js';
import { type Engine, profileOf } from '../engine.js';
import type { FinishedRow, PendingRow } from '../tables.js';
import type { Lane } from './claim-deliveries.js';
import type { Outcome } from './make-attempt.js';
import { nextAttemptAt } from './next-attempt-at.js';
import { recordHealth } from './record-health.js';

/** Logs attempts, ends their leases, and finishes or reschedules their deliveries. */
export async function settleAttempts(
  engine: Engine,
  tx: Transaction,
  lanes: Map<string, Lane>,
  outcomes: Outcome[],
): Promise<void> {
  const now = engine.clock.now();
  // An outcome whose lease has run out and been dropped, or has passed to another claim, changes nothing.
  const leased = outcomes.filter(({ delivery, leaseEndsAt }) => {
    const leases = lanes.get(delivery.endpoint_id)?.leases;
    return leases?.get(delivery.position) === leaseEndsAt && leases.delete(delivery.position);
  });
  if (leased.length === 0) return;
  const ids = leased.map(({ delivery }) => delivery.id);
  const removed = await tx.db
    .deleteFrom('pending_deliveries')
    .where(tx.oneOf('id', ids))
    .returning(['id', 'replay_wanted'])
    .execute();
  const replayWanted = new Map(removed.map((row) => [row.id, row.replay_wanted === 1]));
  const settled = leased.filter(({ delivery }) => replayWanted.has(delivery.id));

  const finished: FinishedRow[] = [];
  const pending: PendingRow[] = [];
  for (const outcome of settled) {
    const { delivery, attempt } = outcome;
    const { endpoint } = lanes.get(delivery.endpoint_id) as Lane;
    const failed = attempt.error !== null;
    const retryAt = failed && !delivery.is_test ? nextAttemptAt(profileOf(engine, endpoint), endpoint, outcome) : null;
    const again = replayWanted.get(delivery.id);

    if (retryAt !== null) pending.push({ ...delivery, replay_wanted: 0, due_at: again ? now : retryAt });
    else if (again) pending.push(newRound(delivery, now, true));
    else finished.push(finishedRow(delivery, failed ? 'failed' : 'success', now));
  }
  const attempts = settled.map(({ attempt }) => attempt);
  await tx.insertMany('finished_deliveries', finished);
  await tx.insertMany('pending_deliveries', pending);
  await tx.insertMany('attempts', attempts);
  await countAttempts(tx, settled);
  await recordHealth(engine, tx, lanes, settled);
}

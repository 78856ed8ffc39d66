import { sql } from 'kysely';
import type { Transaction } from '../../platform/database/index.js';
import { countAttempts } from '../deliveries/count-attempts.js';
import { finishedRow, newRound } from '../deliveries/delivery-rows.js';
import { type Engine, profileOf } from '../engine.js';
import type { EndpointRow, FinishedRow, PendingRow } from '../tables.js';
import type { Outcome } from './make-attempt.js';
import { nextAttemptAt } from './next-attempt-at.js';
import { recordHealth } from './record-health.js';

/** Logs attempts, and finishes or reschedules their deliveries. `endpoints` are locked, and are brought up to date. */
export async function settleAttempts(
  engine: Engine,
  tx: Transaction,
  endpoints: Map<string, EndpointRow>,
  outcomes: Outcome[],
  now: number,
): Promise<void> {
  if (outcomes.length === 0) return;
  const leaseKey = ({ id, lease }: Pick<PendingRow, 'id' | 'lease'>): string => `${id}${lease}`;
  // An outcome whose lease has passed to another claim matches no row here, and so changes nothing.
  const released = await tx.db
    .deleteFrom('pending_deliveries')
    .where(
      tx.oneOf(
        'id',
        outcomes.map(({ delivery }) => delivery.id),
      ),
    )
    .where(
      tx.oneOf(
        sql`(id || lease)`,
        outcomes.map(({ delivery }) => leaseKey(delivery)),
      ),
    )
    .returning(['id', 'lease', 'replay_wanted'])
    .execute();
  const replayWanted = new Map(released.map((row) => [leaseKey(row), row.replay_wanted === 1]));
  const settled = outcomes.filter(
    ({ delivery }) => replayWanted.has(leaseKey(delivery)) && endpoints.has(delivery.endpoint_id),
  );

  const finished: FinishedRow[] = [];
  const pending: PendingRow[] = [];
  for (const outcome of settled) {
    const { attempt } = outcome;
    const delivery = { ...outcome.delivery, attempt_count: attempt.number, logged_attempts: attempt.ordinal };
    const endpoint = endpoints.get(delivery.endpoint_id) as EndpointRow;
    const failed = attempt.error !== null;
    const retryAt = failed && !delivery.is_test ? nextAttemptAt(profileOf(engine, endpoint), endpoint, outcome) : null;
    const again = replayWanted.get(leaseKey(delivery));

    if (retryAt !== null) pending.push({ ...delivery, lease: null, replay_wanted: 0, due_at: again ? now : retryAt });
    else if (again) pending.push(newRound(delivery, now, true));
    else finished.push(finishedRow(delivery, failed ? 'failed' : 'success', now));
  }
  await tx.insertMany('finished_deliveries', finished);
  await tx.insertMany('pending_deliveries', pending);
  await tx.insertMany(
    'attempts',
    settled.map(({ attempt }) => attempt),
  );
  await countAttempts(
    tx,
    settled.map(({ delivery, attempt }) => ({ endpointId: delivery.endpoint_id, attempt })),
  );
  await recordHealth(engine, tx, endpoints, settled, now);
}

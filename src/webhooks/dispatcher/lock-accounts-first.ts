import type { Transaction } from '../../platform/database/index.js';
import { type Engine, profileOf } from '../engine.js';
import type { Outcome } from './make-attempt.js';

/**
 * Switching an endpoint off takes its account's lock. A call to the API takes that lock before the endpoint's, so a
 * turn must too, or the two would deadlock. This locks the accounts in which these outcomes may switch one off.
 */
export async function lockAccountsFirst(engine: Engine, tx: Transaction, outcomes: Outcome[]): Promise<void> {
  const failures = outcomes.filter(({ delivery, attempt }) => attempt.error !== null && !delivery.is_test);
  if (tx.dialect === 'sqlite' || failures.length === 0) return;
  const endpoints = await tx.db
    .selectFrom('endpoints')
    .select(['id', 'account_id', 'profile', 'failing_since', 'failures_in_a_row'])
    .where(
      tx.oneOf(
        'id',
        failures.map(({ delivery }) => delivery.endpoint_id),
      ),
    )
    .execute();
  const now = engine.clock.now();
  const atRisk = endpoints.filter((endpoint) =>
    failures
      .filter(({ delivery }) => delivery.endpoint_id === endpoint.id)
      .some(({ attempt }, index) =>
        profileOf(engine, endpoint).switchesOff({
          responseStatus: attempt.response_status,
          failuresInARow: endpoint.failures_in_a_row + index + 1,
          failingFor: now - (endpoint.failing_since ?? now),
        }),
      ),
  );
  for (const accountId of new Set(atRisk.map(({ account_id }) => account_id).sort())) await tx.lock(accountId);
}

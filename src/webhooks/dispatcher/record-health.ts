import type { Transaction } from '../../platform/database/index.js';
import { type Engine, profileOf } from '../engine.js';
import { publishEvents } from '../events/publish-events.js';
import type { EndpointRow } from '../tables.js';
import type { Lane } from './claim-deliveries.js';
import type { Outcome } from './make-attempt.js';

/** Counts failures in a row, and switches an endpoint off when its profile says so. Tests count for nothing. */
export async function recordHealth(
  engine: Engine,
  tx: Transaction,
  lanes: Map<string, Lane>,
  outcomes: Outcome[],
): Promise<void> {
  const now = engine.clock.now();
  for (const { delivery, attempt } of outcomes) {
    const { endpoint } = lanes.get(delivery.endpoint_id) as Lane;
    if (delivery.is_test || endpoint.status !== 'active') continue;
    if (attempt.error === null) {
      endpoint.failing_since = null;
      endpoint.failures_in_a_row = 0;
      continue;
    }
    endpoint.failing_since ??= attempt.started_at;
    endpoint.failures_in_a_row += 1;
    const reason = profileOf(engine, endpoint).switchesOff({
      responseStatus: attempt.response_status,
      failuresInARow: endpoint.failures_in_a_row,
      failingFor: now - endpoint.failing_since,
    });
    if (reason) await switchOff(engine, tx, endpoint, reason);
  }
}

async function switchOff(
  engine: Engine,
  tx: Transaction,
  endpoint: EndpointRow,
  reason: 'gone' | 'failing',
): Promise<void> {
  endpoint.status = 'disabled';
  endpoint.disabled_reason = reason;
  const { id, account_id: accountId, name, url } = endpoint;
  await tx.lock(accountId);
  const data = JSON.stringify({ id, name, disabled_reason: reason });
  await publishEvents(engine, tx, accountId, [
    { type: 'endpoint.disabled', data, livemode: endpoint.mode !== 'test', exceptEndpointId: id },
  ]);
  await engine.onSwitchedOff?.(tx, { id, accountId, name, url, reason });
  tx.afterCommit(() => engine.log.warn({ endpoint: id, reason }, 'Switched an endpoint off'));
}

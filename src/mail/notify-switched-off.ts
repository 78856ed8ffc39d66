import { findAccount } from '../accounts/index.js';
import type { Transaction } from '../platform/database/index.js';
import type { EngineHooks } from '../webhooks/index.js';
import { enqueueMail, type Outbox } from './outbox.js';

export type SwitchedOffEndpoint = Parameters<NonNullable<EngineHooks['onSwitchedOff']>>[1];

const CAUSES = { gone: 'it answered 410 Gone', failing: 'its deliveries kept failing' };

export async function notifySwitchedOff(outbox: Outbox, tx: Transaction, endpoint: SwitchedOffEndpoint): Promise<void> {
  const { id, accountId, reason } = endpoint;
  const { name, email } = await findAccount(tx, accountId);
  if (!email) return;
  // Only the host: the path of a webhook's URL is often its secret.
  const { host } = new URL(endpoint.url);
  await enqueueMail(outbox, tx, accountId, {
    to: { name, address: email },
    subject: `Webhook endpoint switched off: ${endpoint.name ?? host}`,
    parts: [
      { text: `Paperhook switched off your endpoint ${id} at ${host}, because ${CAUSES[reason]}.` },
      { text: 'New events are held for it for 30 days, and are sent when you switch it on again.' },
      { button: 'Open the dashboard', url: `${outbox.publicUrl()}/` },
      { note: `Or send PATCH /v1/webhooks/${id} with {"status": "active"}.` },
    ],
  });
}

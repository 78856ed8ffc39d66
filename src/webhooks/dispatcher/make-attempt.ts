import type { PostResult } from '../../platform/outbound/index.js';
import type { Engine } from '../engine.js';
import { bodyOf } from '../events/wire-event.js';
import type { SignedAttempt } from '../profile.js';
import type { AttemptRow } from '../tables.js';
import type { Claim } from './claim-deliveries.js';

export interface Outcome {
  delivery: Claim['delivery'];
  /** Its `error` is null exactly when it succeeded. */
  attempt: AttemptRow;
  retryAfter?: string | undefined;
}

/** Signs and sends one request. It never rejects: a failure of our own is logged, and retried like any other. */
export async function makeAttempt(engine: Engine, { delivery, dueAt, event, target }: Claim): Promise<Outcome> {
  const { clock, outbound, limits } = engine;
  const { profile, origin, path, timeout, credentials } = target;
  const sentAt = clock.now();
  const number = delivery.attempt_count + 1;

  let signed: Record<string, string> = {};
  let result: PostResult;
  try {
    const body = Buffer.from(bodyOf(engine, profile, event, delivery.link_expires_at));
    const secrets: SignedAttempt['secrets'] = [credentials.secret];
    if (credentials.previous && credentials.previous.until > sentAt) secrets.push(credentials.previous.secret);
    const replay = delivery.is_replay === 1;
    signed = profile.headers({
      eventId: event.id,
      eventName: delivery.event_type,
      deliveryId: delivery.id,
      number,
      replay,
      sentAt,
      body,
      secrets,
    });
    const headers = { ...target.headers, ...signed };
    result = await outbound.post({
      origin,
      path,
      headers,
      body,
      timeout,
      keepBytes: limits.loggedResponseBytes,
      clock,
    });
  } catch (error) {
    engine.log.error({ err: error, delivery: delivery.id }, 'Could not send a delivery');
    result = { status: null, failure: "Paperhook could not make the request. The cause is in the server's log." };
  }

  const attempt: AttemptRow = {
    delivery_id: delivery.id,
    ordinal: delivery.logged_attempts + 1,
    number,
    is_replay: delivery.is_replay,
    started_at: sentAt,
    duration_ms: clock.now() - sentAt,
    request_headers: JSON.stringify({ ...target.loggedHeaders, ...signed }),
    link_expires_at: delivery.link_expires_at,
    response_status: result.status,
    // PostgreSQL cannot store NUL.
    response_body: result.status === null ? null : result.body.toString().replaceAll('\0', '\ufffd'),
    error: result.status === null ? result.failure : describeStatus(result.status),
  };
  engine.onAttempt?.({
    succeeded: attempt.error === null,
    responseStatus: result.status,
    durationMs: attempt.duration_ms,
    waitedMs: sentAt - dueAt,
  });
  return { delivery, attempt, retryAfter: result.status === null ? undefined : result.retryAfter };
}

function describeStatus(status: number): string | null {
  if (status < 300) return null;
  if (status < 400)
    return `The receiver answered ${status}. Redirects are not followed: give the endpoint its final address.`;
  return `The receiver answered ${status}. Only a 2xx answer counts as delivered.`;
}

import type { PostResult } from '../../platform/outbound/index.js';
import { MASK } from '../endpoints/credentials.js';
import type { Engine } from '../engine.js';
import type { SignedAttempt } from '../profile.js';
import type { AttemptRow, PendingRow } from '../tables.js';
import type { Claim } from './claim-deliveries.js';
import { sharedBody } from './shared-body.js';

export interface Outcome {
  /** With this attempt counted. */
  delivery: PendingRow;
  leaseEndsAt: number;
  /** Its `error` is null exactly when it succeeded. */
  attempt: AttemptRow;
  retryAfter?: string | undefined;
}

/** Signs and sends one request. It never rejects: a failure of our own is logged, and retried like any other. */
export async function makeAttempt(engine: Engine, claim: Claim): Promise<Outcome> {
  const { delivery, leaseEndsAt, linkExpiresAt, event, target } = claim;
  const { clock, outbound, limits } = engine;
  const sentAt = clock.now();
  delivery.attempt_count += 1;
  delivery.logged_attempts += 1;
  delivery.link_expires_at = linkExpiresAt;
  const number = delivery.attempt_count;

  let requestHeaders = '{}';
  let answer: string | null = null;
  let result: PostResult;
  try {
    if (!event) throw new Error('Its event is missing from the database');
    const { profile, origin, path, credentials, secretValues, headers, loggedHeaders } = target.open();
    const body = sharedBody(engine, profile, event, linkExpiresAt);
    const secrets: SignedAttempt['secrets'] = [credentials.secret];
    if (credentials.previous && credentials.previous.until > sentAt) secrets.push(credentials.previous.secret);
    const replay = delivery.is_replay === 1;
    const signed = profile.headers({
      eventId: event.id,
      eventName: delivery.event_type,
      deliveryId: delivery.id,
      number,
      replay,
      sentAt,
      body,
      secrets,
    });
    // Joined as a list and as text: merging objects took a twentieth of a delivery's time.
    const allHeaders = headers.slice();
    for (const name in signed) allHeaders.push(name, signed[name] as string);
    requestHeaders = `${loggedHeaders},${JSON.stringify(signed).slice(1)}`;
    result = await outbound.post({
      origin,
      path,
      headers: allHeaders,
      body,
      timeout: target.timeout,
      keepBytes: limits.loggedResponseBytes,
      clock,
    });
    if (result.status !== null) answer = loggable(result.body, secretValues);
  } catch (error) {
    engine.log.error({ err: error, delivery: delivery.id }, 'Could not send a delivery');
    result = { status: null, failure: "Paperhook could not make the request. The cause is in the server's log." };
  }

  const attempt: AttemptRow = {
    delivery_id: delivery.id,
    ordinal: delivery.logged_attempts,
    number,
    is_replay: delivery.is_replay,
    started_at: sentAt,
    duration_ms: clock.now() - sentAt,
    request_headers: requestHeaders,
    link_expires_at: linkExpiresAt,
    response_status: result.status,
    response_body: answer,
    error: result.status === null ? result.failure : describeStatus(result.status),
  };
  engine.onAttempt?.({
    succeeded: attempt.error === null,
    responseStatus: result.status,
    durationMs: attempt.duration_ms,
    waitedMs: sentAt - delivery.due_at,
  });
  return { delivery, leaseEndsAt, attempt, retryAfter: result.status === null ? undefined : result.retryAfter };
}

/** PostgreSQL cannot store NUL. */
const loggable = (body: Buffer, secrets: string[]): string =>
  secrets.reduce((text, secret) => text.replaceAll(secret, MASK), body.toString().replaceAll('\0', '\ufffd'));

function describeStatus(status: number): string | null {
  if (status < 300) return null;
  if (status < 400)
    return `The receiver answered ${status}. Redirects are not followed: give the endpoint its final address.`;
  return `The receiver answered ${status}. Only a 2xx answer counts as delivered.`;
}

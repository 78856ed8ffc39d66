import { HOUR, SECOND } from '../../platform/clock.js';
import type { Transaction } from '../../platform/database/index.js';
import { newId } from '../../platform/new-id.js';
import { eventIdOf } from '../deliveries/delivery-id.js';
import { type EventContent, LINK_LIFETIME } from '../events/wire-event.js';
import type { EndpointRow, PendingRow } from '../tables.js';
import { allowance, nextSendAfter } from './pace.js';
import { pickDue } from './pick-due.js';
import { type Queue, readQueues } from './read-queues.js';
import type { Target } from './target.js';
import type { Place } from './waiting-line.js';

export interface Claim {
  delivery: PendingRow & { lease: string; link_expires_at: number };
  /** When it fell due. */
  dueAt: number;
  /** Missing only from a damaged database. */
  event: EventContent | undefined;
  target: Target;
}

export interface Claimed {
  claims: Claim[];
  /** Endpoints that have more to send at once. */
  unfinished: string[];
  /** When to look at the others again. */
  wakeAt: Map<string, number>;
}

export interface ClaimOptions {
  now: number;
  places: Map<string, Place>;
  /** How much this node has in flight, where 1 is crowded. */
  crowding: number;
  targetOf(endpoint: EndpointRow): Target;
}

/** Time to start the request and to settle it, beyond its timeout. */
export const LEASE_GRACE = 8 * SECOND;

/** Leases what each of these locked endpoints may be sent now. */
export async function claimDeliveries(
  tx: Transaction,
  endpoints: EndpointRow[],
  options: ClaimOptions,
): Promise<Claimed> {
  const { now, places, crowding } = options;
  const claimed: Claimed = { claims: [], unfinished: [], wakeAt: new Map() };
  if (endpoints.length === 0) return claimed;
  const queues = await readQueues(
    tx,
    endpoints.map(({ id }) => id),
    now,
  );

  const wishes: { id: string; slots: number }[] = [];
  const singles: string[] = [];
  for (const endpoint of endpoints) {
    const { id } = endpoint;
    const queue = queues.get(id) as Queue;
    const { share, answering } = places.get(id) as Place;
    const oneAtATime = endpoint.ordered || crowding >= (answering ? 2 : 1);
    const free = (oneAtATime ? 1 : endpoint.max_in_flight) - queue.in_flight;
    const allowed = allowance(endpoint.rate_limit, endpoint.next_send_at, now);
    const wakeAt = allowed === 0 ? endpoint.next_send_at : queue.next_due_at;
    if (wakeAt !== null) claimed.wakeAt.set(id, wakeAt);
    if (free <= 0 || allowed === 0) continue;

    if (queue.due_test_id) {
      // A test goes ahead of any backlog, and also to an endpoint that is switched off.
      singles.push(queue.due_test_id);
      claimed.unfinished.push(id);
    } else if (endpoint.status === 'active') {
      if (!endpoint.ordered) wishes.push({ id, slots: Math.min(free, allowed, share) });
      else if (queue.due_head_id) singles.push(queue.due_head_id);
    }
  }

  const picked = await pickDue(tx, wishes, now);
  if (singles.length > 0)
    picked.push(...(await tx.db.selectFrom('pending_deliveries').selectAll().where(tx.oneOf('id', singles)).execute()));
  if (picked.length === 0) return claimed;

  claimed.claims = await lease(tx, picked, new Map(endpoints.map((endpoint) => [endpoint.id, endpoint])), options);

  const counts = new Map<string, number>();
  for (const { endpoint_id } of picked) counts.set(endpoint_id, (counts.get(endpoint_id) ?? 0) + 1);
  const paced: { id: string; next_send_at: number }[] = [];
  for (const { id, rate_limit, next_send_at } of endpoints) {
    const count = counts.get(id) ?? 0;
    if (count === places.get(id)?.share) claimed.unfinished.push(id);
    if (count === 0 || rate_limit === null) continue;
    const next = nextSendAfter(rate_limit, next_send_at, now, count);
    paced.push({ id, next_send_at: next });
    claimed.wakeAt.set(id, next);
  }
  await tx.updateMany('endpoints', paced);
  return claimed;
}

async function lease(
  tx: Transaction,
  picked: PendingRow[],
  endpoints: Map<string, EndpointRow>,
  { now, targetOf }: ClaimOptions,
): Promise<Claim[]> {
  const eventRows = await tx.db
    .selectFrom('events')
    .select(['id', 'type', 'data', 'livemode', 'created_at'])
    .where(tx.oneOf('id', [...new Set(picked.map(({ id }) => eventIdOf(id)))]))
    .execute();
  const events = new Map(eventRows.map((event) => [event.id, event]));

  const token = newId('lease');
  const claims = picked.map((row): Claim => {
    const target = targetOf(endpoints.get(row.endpoint_id) as EndpointRow);
    // A link with under an hour left is renewed, so that a late attempt never carries a dead one.
    const link_expires_at =
      row.link_expires_at !== null && row.link_expires_at - now >= HOUR ? row.link_expires_at : now + LINK_LIFETIME;
    const delivery = { ...row, lease: token, due_at: now + target.timeout + LEASE_GRACE, link_expires_at };
    return { delivery, dueAt: row.due_at, event: events.get(eventIdOf(row.id)), target };
  });
  await tx.updateMany(
    'pending_deliveries',
    claims.map(({ delivery: { id, due_at, link_expires_at } }) => ({ id, lease: token, due_at, link_expires_at })),
  );
  return claims;
}

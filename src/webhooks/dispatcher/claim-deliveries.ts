import { HOUR, SECOND } from '../../platform/clock.js';
import type { Transaction } from '../../platform/database/index.js';
import { eventIdOf } from '../deliveries/delivery-id.js';
import type { Leases } from '../endpoints/leases.js';
import { type EventContent, LINK_LIFETIME } from '../events/wire-event.js';
import type { EndpointRow, PendingRow } from '../tables.js';
import { allowance, nextSendAfter } from './pace.js';
import { pickDue, pickFor, type Wish } from './pick-due.js';
import { type Queue, readQueues } from './read-queues.js';
import type { Target } from './target.js';
import type { Place } from './waiting-line.js';

/** An endpoint that a turn has locked. The turn changes both parts, and stores them at its end. */
export interface Lane {
  endpoint: EndpointRow;
  leases: Leases;
}

export interface Claim {
  delivery: PendingRow;
  leaseEndsAt: number;
  linkExpiresAt: number;
  /** Missing only from a damaged database. */
  event: EventContent | undefined;
  target: Target;
}

export interface Claimed {
  claims: Claim[];
  /** Endpoints that have more to send at once. */
  unfinished: string[];
  /** Endpoints that had slots to spare, so that nothing waits for their attempts to be settled. */
  caughtUp: Set<string>;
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

/** Leases what each of these endpoints may be sent now. */
export async function claimDeliveries(
  tx: Transaction,
  lanes: Map<string, Lane>,
  options: ClaimOptions,
): Promise<Claimed> {
  const { now, places, crowding } = options;
  const claimed: Claimed = { claims: [], unfinished: [], caughtUp: new Set(), wakeAt: new Map() };
  if (lanes.size === 0) return claimed;
  const queues = await readQueues(tx, [...lanes.keys()], now);

  const picked: PendingRow[] = [];
  const wishes: Wish[] = [];
  const heads: string[] = [];
  for (const [id, { endpoint, leases }] of lanes) {
    for (const [position, endsAt] of leases) if (endsAt <= now) leases.delete(position);
    const queue = queues.get(id) as Queue;
    const { share, answering } = places.get(id) as Place;
    const oneAtATime = endpoint.ordered || crowding >= (answering ? 2 : 1);
    const allowed = allowance(endpoint.rate_limit, endpoint.next_send_at, now);
    const wakeAt = allowed === 0 ? endpoint.next_send_at : queue.next_due_at;
    if (wakeAt !== null) claimed.wakeAt.set(id, wakeAt);
    const slots = Math.min((oneAtATime ? 1 : endpoint.max_in_flight) - leases.size, allowed, share);
    if (slots <= 0) continue;

    // A test goes ahead of any backlog, and also to an endpoint that is switched off.
    const wish = { id, slots, leased: [...leases.keys()] };
    const tests = queue.test_id === null ? [] : await pickFor(tx, wish, now, true);
    if (tests.length > 0) {
      picked.push(...tests);
      claimed.unfinished.push(id);
    } else if (endpoint.status === 'active') {
      if (!endpoint.ordered) wishes.push(wish);
      else if (queue.due_head_id) heads.push(queue.due_head_id);
    }
  }
  picked.push(...(await pickDue(tx, wishes, now)));
  if (heads.length > 0)
    picked.push(...(await tx.db.selectFrom('pending_deliveries').selectAll().where(tx.oneOf('id', heads)).execute()));
  if (picked.length > 0) claimed.claims = await lease(tx, picked, lanes, options);

  const counts = new Map<string, number>();
  for (const { endpoint_id } of picked) counts.set(endpoint_id, (counts.get(endpoint_id) ?? 0) + 1);
  for (const { id, slots } of wishes) if ((counts.get(id) ?? 0) < slots) claimed.caughtUp.add(id);
  for (const [id, count] of counts) {
    const { endpoint } = lanes.get(id) as Lane;
    if (count === places.get(id)?.share) claimed.unfinished.push(id);
    if (endpoint.rate_limit === null) continue;
    endpoint.next_send_at = nextSendAfter(endpoint.rate_limit, endpoint.next_send_at, now, count);
    claimed.wakeAt.set(id, endpoint.next_send_at);
  }
  return claimed;
}

async function lease(
  tx: Transaction,
  picked: PendingRow[],
  lanes: Map<string, Lane>,
  { now, targetOf }: ClaimOptions,
): Promise<Claim[]> {
  const eventIds = picked.map(({ id }) => eventIdOf(id));
  const eventRows = await tx.db
    .selectFrom('events')
    .select(['id', 'type', 'data', 'livemode', 'created_at'])
    .where(tx.oneOf('id', eventIds))
    .execute();
  const events = new Map(eventRows.map((event) => [event.id, event]));

  const newLinks: { id: string; link_expires_at: number }[] = [];
  const claims = picked.map((delivery, index): Claim => {
    const { endpoint, leases } = lanes.get(delivery.endpoint_id) as Lane;
    const target = targetOf(endpoint);
    const leaseEndsAt = now + target.timeout + LEASE_GRACE;
    leases.set(delivery.position, leaseEndsAt);

    // A link with under an hour left is renewed, so that a late attempt never carries a dead one. It is stored before
    // it is sent, so that an attempt which is made again after a crash has the same bytes.
    let linkExpiresAt = delivery.link_expires_at ?? 0;
    if (linkExpiresAt - now < HOUR) {
      linkExpiresAt = now + LINK_LIFETIME;
      if (target.carriesLinks) newLinks.push({ id: delivery.id, link_expires_at: linkExpiresAt });
    }
    return { delivery, leaseEndsAt, linkExpiresAt, event: events.get(eventIds[index] as string), target };
  });
  await tx.updateMany('pending_deliveries', newLinks);
  return claims;
}

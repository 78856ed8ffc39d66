import { notFound } from '../../platform/api-error.js';
import { isoTime } from '../../platform/clock.js';
import type { Reader } from '../../platform/database/index.js';
import { entryOf } from '../../platform/entry-of.js';
import type { Owner } from '../../platform/http/api.js';
import { type Page, type PageQuery, toPage } from '../../platform/http/schemas.js';
import { type Engine, profileOf } from '../engine.js';
import { positionOf } from '../events/read-events.js';
import { bodyOf, LINK_LIFETIME } from '../events/wire-event.js';
import { endpointKeys, findEndpoint, readAddresses } from '../store/endpoints.js';
import { eventsAt, locateEvent } from '../store/events.js';
import { attemptsOf, type DeliveryView, deliveriesOfEndpoint, deliveriesOfEvent } from '../store/history.js';
import type { AttemptRow } from '../store/tables.js';
import { deliveryId, parseDeliveryId } from './delivery-id.js';
import type { DeliveriesQuery, Delivery, DeliveryWithAttempts } from './schemas.js';

export async function listEndpointDeliveries(
  reader: Reader,
  owner: Owner,
  endpointId: string,
  { limit, cursor, status, event_type }: DeliveriesQuery,
): Promise<Page<Delivery>> {
  const { key } = await findEndpoint(reader, owner, endpointId);
  const before = cursor ? Number(cursor) : Number.MAX_SAFE_INTEGER;
  const rows = await deliveriesOfEndpoint(reader, key, { status, eventType: event_type, before, limit: limit + 1 });
  return toPage(rows, limit, ({ position }) => String(position), presentDelivery);
}

export async function listEventDeliveries(
  reader: Reader,
  owner: Owner,
  eventId: string,
  { limit, cursor }: PageQuery,
): Promise<Page<Delivery>> {
  const position = await positionOf(reader, owner, eventId);
  if (position === null) throw notFound('event', eventId);
  const rows = await deliveriesOfEvent(reader, await endpointKeys(reader, owner, cursor), position, {
    limit: limit + 1,
  });
  return toPage(rows, limit, ({ endpoint_id }) => endpoint_id, presentDelivery);
}

export async function findDelivery(reader: Reader, owner: Owner, id: string): Promise<DeliveryView> {
  const { eventId, endpointKey, idSuffix } = parseDeliveryId(id);
  const event = await locateEvent(reader, eventId);
  if (event?.account_id !== owner.accountId) throw notFound('delivery', id);
  const keys = (await endpointKeys(reader, owner)).filter((key) => key === (endpointKey ?? key));
  const [delivery] = await deliveriesOfEvent(reader, keys, event.position, { limit: 1, idSuffix });
  if (!delivery || deliveryId(eventId, delivery) !== id) throw notFound('delivery', id);
  return delivery;
}

export async function readDelivery(engine: Engine, owner: Owner, id: string): Promise<DeliveryWithAttempts> {
  const { database, clock } = engine;
  const delivery = await findDelivery(database, owner, id);
  const profile = profileOf(engine, await findEndpoint(database, owner, delivery.endpoint_id));
  const [event] = await eventsAt(database, { ...owner, livemode: delivery.livemode === 1 }, [delivery.position]);
  if (!event) throw notFound('delivery', id);
  const attempts = await attemptsOf(database, delivery);
  const addresses = await readAddresses(
    database,
    delivery.endpoint_key,
    attempts.flatMap(({ revision }) => revision ?? []),
  );

  const bodies = new Map<number, string>();
  const bodyOfAttempt = (attempt: AttemptRow | undefined): string => {
    const linkExpiresAt = attempt ? (attempt.link_expires_at ?? 0) : clock.now() + LINK_LIFETIME;
    return entryOf(bodies, linkExpiresAt, () => bodyOf(engine, profile, event, linkExpiresAt));
  };
  const latestBody = bodyOfAttempt(attempts.at(-1));

  const presentAttempt = (attempt: AttemptRow): DeliveryWithAttempts['attempts'][number] => {
    const { number, started_at, signature, response_status, response_body, duration_ms, error } = attempt;
    const replay = attempt.is_replay === 1;
    const address = addresses.find(({ revision }) => revision === attempt.revision);
    const facts = {
      eventId: event.id,
      eventName: delivery.event_type,
      deliveryId: id,
      number,
      replay,
      sentAt: started_at,
    };
    const body = bodyOfAttempt(attempt);
    return {
      number,
      replay,
      started_at: isoTime(started_at),
      url: address?.url ?? null,
      response_status,
      response_body,
      duration_ms,
      error,
      request_headers: {
        ...JSON.parse(attempt.request_headers ?? address?.headers ?? '{}'),
        ...(signature !== null && profile.headers(facts, signature)),
      },
      request_body: body === latestBody ? null : body,
    };
  };
  return { ...presentDelivery(delivery), request_body: latestBody, attempts: attempts.map(presentAttempt) };
}

export function presentDelivery(row: DeliveryView): Delivery {
  const eventId = row.event_id ?? 'evt_missing';
  return {
    id: deliveryId(eventId, row),
    object: 'delivery',
    event_id: eventId,
    event_type: row.event_type,
    endpoint_id: row.endpoint_id,
    status: row.status,
    test: row.is_test === 1,
    attempt_count: row.attempt_count,
    next_attempt_at: isoTime(row.next_attempt_at),
    created_at: isoTime(row.created_at),
    response_status: row.response_status,
    response_body: row.response_body,
    duration_ms: row.duration_ms,
    error: row.error,
  };
}

import { sql } from 'kysely';
import { notFound } from '../../platform/api-error.js';
import { isoTime } from '../../platform/clock.js';
import type { Reader } from '../../platform/database/index.js';
import type { Owner } from '../../platform/http/api.js';
import { visibleEndpoints } from '../endpoints/find-endpoint.js';
import { type Engine, profileOf } from '../engine.js';
import { bodyOf, LINK_LIFETIME } from '../events/wire-event.js';
import type { EndpointRow, EventRow } from '../tables.js';
import { eventIdOf } from './delivery-id.js';
import type { DeliveryWithAttempts } from './schemas.js';
import { type DeliveryView, inBothTables, presentDelivery, selectDeliveries } from './select-deliveries.js';

export async function findDelivery(
  reader: Reader,
  owner: Owner,
  id: string,
): Promise<{ delivery: DeliveryView; endpoint: EndpointRow; event: EventRow }> {
  const [delivery] = await selectDeliveries(
    reader,
    inBothTables(() => sql`id = ${id}`),
    'id',
    1,
  );
  const endpoint =
    delivery && (await visibleEndpoints(reader, owner).where('id', '=', delivery.endpoint_id).executeTakeFirst());
  const event =
    endpoint && (await reader.db.selectFrom('events').selectAll().where('id', '=', eventIdOf(id)).executeTakeFirst());
  if (!delivery || !endpoint || !event) throw notFound('delivery', id);
  return { delivery, endpoint, event };
}

export async function readDelivery(engine: Engine, owner: Owner, id: string): Promise<DeliveryWithAttempts> {
  const { database, clock } = engine;
  const { delivery, endpoint, event } = await findDelivery(database, owner, id);
  const attempts = await database.db
    .selectFrom('attempts')
    .selectAll()
    .where('delivery_id', '=', id)
    .where('ordinal', '<=', delivery.logged_attempts)
    .orderBy('ordinal')
    .execute();
  const bodyWith = (linkExpiresAt: number): string => bodyOf(engine, profileOf(engine, endpoint), event, linkExpiresAt);
  const latestBody = bodyWith(attempts.at(-1)?.link_expires_at ?? clock.now() + LINK_LIFETIME);
  return {
    ...presentDelivery(delivery),
    request_body: latestBody,
    attempts: attempts.map((attempt) => {
      const body = bodyWith(attempt.link_expires_at);
      return {
        number: attempt.number,
        replay: attempt.is_replay === 1,
        started_at: isoTime(attempt.started_at),
        response_status: attempt.response_status,
        response_body: attempt.response_body,
        duration_ms: attempt.duration_ms,
        error: attempt.error,
        request_headers: JSON.parse(attempt.request_headers),
        request_body: body === latestBody ? null : body,
      };
    }),
  };
}

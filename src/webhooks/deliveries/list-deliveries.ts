import { type Expression, type SqlBool, sql } from 'kysely';
import type { Reader } from '../../platform/database/index.js';
import type { Owner } from '../../platform/http/api.js';
import { type Page, type PageQuery, toPage } from '../../platform/http/schemas.js';
import { findEndpoint, visibleEndpoints } from '../endpoints/find-endpoint.js';
import { findEvent } from '../events/find-event.js';
import { IS_RETRYING } from '../tables.js';
import { isDeliveryOf } from './delivery-id.js';
import type { DeliveriesQuery, Delivery, DeliveryStatus } from './schemas.js';
import { inBothTables, presentDelivery, type Source, selectDeliveries } from './select-deliveries.js';

const BY_STATUS: Record<DeliveryStatus, Source> = {
  pending: { table: 'pending_deliveries', where: sql.raw(`${IS_RETRYING} = 0`) },
  retrying: { table: 'pending_deliveries', where: sql.raw(`${IS_RETRYING} = 1`) },
  success: { table: 'finished_deliveries', where: sql`status = 'success'` },
  failed: { table: 'finished_deliveries', where: sql`status = 'failed'` },
};

/** Deliveries are indexed under their status, so the whole history is a merge of four short reads. */
const ANY_STATUS = Object.values(BY_STATUS);

export async function listEndpointDeliveries(
  reader: Reader,
  owner: Owner,
  endpointId: string,
  { limit, cursor, status, event_type }: DeliveriesQuery,
): Promise<Page<Delivery>> {
  await findEndpoint(reader, owner, endpointId);
  const conditions: Expression<SqlBool>[] = [sql`endpoint_id = ${endpointId}`];
  if (cursor) conditions.push(sql`position < ${Number(cursor)}`);
  if (event_type) conditions.push(sql`event_type = ${event_type}`);
  const sources = (status ? [BY_STATUS[status]] : ANY_STATUS).map(({ table, where }) => ({
    table,
    where: sql<SqlBool>`${sql.join([where, ...conditions], sql` and `)}`,
  }));
  const rows = await selectDeliveries(reader, sources, 'position', limit + 1);
  return toPage(rows, limit, ({ position }) => String(position), presentDelivery);
}

export async function listEventDeliveries(
  reader: Reader,
  owner: Owner,
  eventId: string,
  { limit, cursor = '~' }: PageQuery,
): Promise<Page<Delivery>> {
  await findEvent(reader, owner, eventId);
  const sources = inBothTables((table) => {
    const endpoint = visibleEndpoints(reader, owner).where(
      'endpoints.id',
      '=',
      sql.ref<string>(`${table}.endpoint_id`),
    );
    return sql`${isDeliveryOf(table, sql`cast(${eventId} as text)`)} and id < ${cursor} and exists ${endpoint}`;
  });
  return toPage(await selectDeliveries(reader, sources, 'id', limit + 1), limit, ({ id }) => id, presentDelivery);
}

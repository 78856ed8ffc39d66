import { type Expression, type SqlBool, sql } from 'kysely';

// A delivery's id is its event's, then a number. So the primary key finds an event's deliveries, and the hottest
// tables need neither a column nor an index for that.

const PREFIX_LENGTH = 4;
const EVENT_ID_LENGTH = 28;

export const deliveryId = (eventId: string, index: number): string =>
  `dlv_${eventId.slice(PREFIX_LENGTH)}${index.toString(32)}`;

export const eventIdOf = (id: string): string => `evt_${id.slice(PREFIX_LENGTH, EVENT_ID_LENGTH)}`;

/** The condition that a row of a delivery table belongs to this event. */
export function isDeliveryOf(
  table: 'pending_deliveries' | 'finished_deliveries',
  eventId: Expression<string>,
): Expression<SqlBool> {
  const stem = sql`('dlv_' || substr(${eventId}, ${sql.lit(PREFIX_LENGTH + 1)}))`;
  const id = sql.ref(`${table}.id`);
  return sql`(${id} > ${stem} and ${id} < (${stem} || '~'))`;
}

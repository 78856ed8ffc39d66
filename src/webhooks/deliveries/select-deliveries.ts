import { type Expression, type SqlBool, sql } from 'kysely';
import { isoTime } from '../../platform/clock.js';
import type { Reader } from '../../platform/database/index.js';
import type { AttemptRow, DeliveryRow } from '../tables.js';
import { eventIdOf } from './delivery-id.js';
import type { Delivery, DeliveryStatus } from './schemas.js';

/** One indexed read of a delivery table. */
export interface Source {
  table: 'pending_deliveries' | 'finished_deliveries';
  where: Expression<SqlBool>;
}

export interface DeliveryView extends DeliveryRow, Pick<AttemptRow, 'response_status' | 'response_body' | 'error'> {
  status: DeliveryStatus;
  next_attempt_at: number | null;
  reason: string | null;
  duration_ms: number | null;
}

const SHARED = 'id, endpoint_id, position, event_type, is_test, attempt_count, logged_attempts, created_at';
const COLUMNS = {
  pending_deliveries: `${SHARED}, case when attempt_count > 0 then 'retrying' else 'pending' end as status,
    due_at as next_attempt_at, cast(null as text) as reason`,
  finished_deliveries: `${SHARED}, status, cast(null as bigint) as next_attempt_at, reason`,
};

/** One statement, so that a delivery which moves between the two tables meanwhile is seen exactly once. */
export async function selectDeliveries(
  { db }: Reader,
  sources: Source[],
  orderBy: 'position' | 'id',
  limit: number,
): Promise<DeliveryView[]> {
  const newestFirst = sql`order by ${sql.ref(orderBy)} desc limit ${limit}`;
  const reads = sources.map(
    ({ table, where }) =>
      sql`select * from (select ${sql.raw(COLUMNS[table])} from ${sql.table(table)} where ${where} ${newestFirst}) as source`,
  );
  const { rows } = await sql<DeliveryView>`
    select page.*, attempts.response_status, attempts.response_body, attempts.duration_ms, attempts.error
    from (${sql.join(reads, sql` union all `)} ${newestFirst}) as page
    left join attempts on attempts.delivery_id = page.id and attempts.ordinal = page.logged_attempts
    ${newestFirst}`.execute(db);
  return rows;
}

export const inBothTables = (where: (table: Source['table']) => Expression<SqlBool>): Source[] =>
  (['pending_deliveries', 'finished_deliveries'] as const).map((table) => ({ table, where: where(table) }));

export function presentDelivery(row: DeliveryView): Delivery {
  return {
    id: row.id,
    object: 'delivery',
    event_id: eventIdOf(row.id),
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
    error: row.reason ?? row.error,
  };
}

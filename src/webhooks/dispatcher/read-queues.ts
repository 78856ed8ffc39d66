import { type RawBuilder, sql } from 'kysely';
import type { Reader } from '../../platform/database/index.js';
import { IS_RETRYING } from '../tables.js';

/** How one endpoint's pending deliveries stand. Each figure is a short read of an index, whatever the backlog. */
export interface Queue {
  id: string;
  /** The next time at which something falls due. */
  next_due_at: number | null;
  /** One of its tests, if it has any. */
  test_id: string | null;
  /** For an ordered endpoint: its earliest delivery, if that is due. */
  due_head_id: string | null;
}

const earliest = (retrying: 0 | 1): RawBuilder<unknown> => sql`
  select * from (select id, position, due_at from pending_deliveries
    where endpoint_id = endpoints.id and ${sql.raw(`${IS_RETRYING} = ${retrying}`)} order by position limit 1) as head`;

export async function readQueues(reader: Reader, endpointIds: string[], now: number): Promise<Map<string, Queue>> {
  const { rows } = await sql<Queue>`
    select id,
      (select due_at from pending_deliveries
        where endpoint_id = endpoints.id and due_at > ${now} order by due_at limit 1) as next_due_at,
      (select id from pending_deliveries
        where endpoint_id = endpoints.id and is_test = 1 order by due_at limit 1) as test_id,
      case when ordered = 1 then (select case when due_at <= ${now} then id end
        from (${earliest(0)} union all ${earliest(1)}) as heads order by position limit 1) end as due_head_id
    from endpoints where ${reader.oneOf('id', endpointIds)}`.execute(reader.db);
  return new Map(rows.map((row) => [row.id, row]));
}

/**
 * The endpoints that have something due or in flight, and may be sent it, longest waiting first. It hops from one endpoint to the
 * next in the index, so it costs the same for a backlog of one as for a million.
 */
export async function findDueEndpoints({ db }: Reader, now: number): Promise<{ id: string; due_at: number }[]> {
  const { rows } = await sql<{ id: string; due_at: number }>`
    with recursive waiting (id) as (
      select (select endpoint_id from pending_deliveries order by endpoint_id limit 1)
      union all
      select (select endpoint_id from pending_deliveries where endpoint_id > waiting.id order by endpoint_id limit 1)
      from waiting where waiting.id is not null
    )
    select id, due_at from (
      select endpoints.id,
        case when status = 'active'
          then (select due_at from pending_deliveries where endpoint_id = endpoints.id order by due_at limit 1)
          else (select due_at from pending_deliveries where endpoint_id = endpoints.id and is_test = 1 order by due_at limit 1)
        end as due_at
      from waiting cross join endpoints where endpoints.id = waiting.id and status != 'deleted' and held = 0
    ) as heads
    where due_at <= ${now} order by due_at`.execute(db);
  return rows;
}

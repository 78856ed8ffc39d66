import { sql } from 'kysely';
import type { Transaction } from '../../platform/database/index.js';
import type { PendingRow } from '../tables.js';

export interface Wish {
  /** The endpoint's. */
  id: string;
  slots: number;
  /** The positions that are in flight. */
  leased: number[];
}

/** The longest-waiting due deliveries of each endpoint, up to its number of slots. The caller holds their locks. */
export async function pickDue(tx: Transaction, wishes: Wish[], now: number): Promise<PendingRow[]> {
  if (wishes.length === 0) return [];
  if (tx.dialect === 'postgres') {
    const { rows } = await sql<PendingRow>`
      select picked.* from json_to_recordset(${JSON.stringify(wishes)}) as wish (id text, slots integer, leased bigint[])
      cross join lateral (
        select * from pending_deliveries where endpoint_id = wish.id and due_at <= ${now} and position <> all(wish.leased)
        order by due_at, position limit wish.slots
      ) as picked`.execute(tx.db);
    return rows;
  }
  // SQLite has no lateral join, and no round trip to save either.
  const picked: PendingRow[] = [];
  for (const wish of wishes) picked.push(...(await pickFor(tx, wish, now, false)));
  return picked;
}

export async function pickFor(
  tx: Transaction,
  { id, slots, leased }: Wish,
  now: number,
  testsOnly: boolean,
): Promise<PendingRow[]> {
  // A limit that is a bare parameter makes SQLite plan the statement again at each run.
  const { rows } = await sql<PendingRow>`
    select * from pending_deliveries
    where endpoint_id = ${id} and due_at <= ${now} and not (${tx.oneOf('position', leased)}) ${sql.raw(testsOnly ? 'and is_test = 1' : '')}
    order by due_at, position limit ${slots} + 0`.execute(tx.db);
  return rows;
}

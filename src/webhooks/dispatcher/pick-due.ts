import { sql } from 'kysely';
import type { Transaction } from '../../platform/database/index.js';
import type { PendingRow } from '../tables.js';

/** The longest-waiting due deliveries of each endpoint, up to its number of slots. The caller holds their locks. */
export async function pickDue(
  tx: Transaction,
  wishes: { id: string; slots: number }[],
  now: number,
): Promise<PendingRow[]> {
  if (wishes.length === 0) return [];
  if (tx.dialect === 'postgres') {
    const { rows } = await sql<PendingRow>`
      select picked.* from json_to_recordset(${JSON.stringify(wishes)}) as wish (id text, slots integer)
      cross join lateral (
        select * from pending_deliveries where endpoint_id = wish.id and due_at <= ${now}
        order by due_at, position limit wish.slots
      ) as picked`.execute(tx.db);
    return rows;
  }
  // SQLite has no lateral join, and no round trip to save either.
  const picked: PendingRow[] = [];
  for (const { id, slots } of wishes) {
    const { rows } = await sql<PendingRow>`
      select * from pending_deliveries where endpoint_id = ${id} and due_at <= ${now}
      order by due_at, position limit ${slots}`.execute(tx.db);
    picked.push(...rows);
  }
  return picked;
}

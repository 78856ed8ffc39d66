import type { Transaction } from '../../platform/database/index.js';
import type { LedgerRow } from '../tables.js';

export type NewEntry = Omit<LedgerRow, 'account_id' | 'position' | 'created_at'>;

/** Needs the account's lock. Returns the last position. */
export async function appendEntries(
  tx: Transaction,
  accountId: string,
  entries: NewEntry[],
  now: number,
): Promise<number> {
  const last = await tx.db
    .selectFrom('ledger')
    .select('position')
    .where('account_id', '=', accountId)
    .orderBy('position', 'desc')
    .limit(1)
    .executeTakeFirst();
  let position = last?.position ?? 0;
  await tx.insertMany(
    'ledger',
    entries.map((entry) => ({ ...entry, account_id: accountId, position: ++position, created_at: now })),
  );
  return position;
}

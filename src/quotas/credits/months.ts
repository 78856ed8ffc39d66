import { isoTime } from '../../platform/clock.js';
import type { Reader, Transaction } from '../../platform/database/index.js';
import type { MonthRow } from '../tables.js';

/** Such as `2030-01`, in UTC. */
export const monthOf = (time: number): string => isoTime(time).slice(0, 7);

export function nextMonthAt(time: number): number {
  const date = new Date(time);
  return Date.UTC(date.getUTCFullYear(), date.getUTCMonth() + 1);
}

export const monthId = (accountId: string, month: string): string => `${accountId} ${month}`;

/** A month has no row until its first charge, so nothing has to run at midnight. */
export async function readMonth({ db }: Reader, accountId: string, month: string): Promise<MonthRow> {
  const id = monthId(accountId, month);
  const row = await db.selectFrom('quota_months').selectAll().where('id', '=', id).executeTakeFirst();
  return row ?? { id, account_id: accountId, used: 0, warned: '[]', exhausted: 0 };
}

export async function saveMonth({ db }: Transaction, row: MonthRow): Promise<void> {
  const { used, warned, exhausted } = row;
  await db
    .insertInto('quota_months')
    .values(row)
    .onConflict((conflict) => conflict.column('id').doUpdateSet({ used, warned, exhausted }))
    .execute();
}

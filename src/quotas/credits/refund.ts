import type { Transaction } from '../../platform/database/index.js';
import type { Owner } from '../../platform/http/api.js';
import type { QuotaContext } from '../context.js';
import { findSubscription } from '../subscriptions/find-subscription.js';
import { appendEntries, type NewEntry } from './ledger.js';
import { monthId } from './months.js';

export async function refund({ clock }: QuotaContext, tx: Transaction, owner: Owner, jobIds: string[]): Promise<void> {
  const { accountId, livemode } = owner;
  if (!livemode || !(await findSubscription(tx, accountId))) return;
  await tx.lock(accountId);
  // By job alone: with the account in the query, a planner may walk that account's whole ledger.
  const entries = await tx.db.selectFrom('ledger').selectAll().where(tx.oneOf('job_id', jobIds)).execute();
  const refunded = new Set(entries.filter(({ type }) => type === 'refund').map(({ job_id }) => job_id));
  const refunds = entries
    .filter((entry) => entry.account_id === accountId && !refunded.has(entry.job_id))
    .map(({ job_id, month, pack_id }): NewEntry => ({ type: 'refund', credits: 1, job_id, month, pack_id }));
  if (refunds.length === 0) return;

  await appendEntries(tx, accountId, refunds, clock.now());
  const monthIds = refunds.flatMap(({ month }) => (month ? monthId(accountId, month) : []));
  await giveBack(tx, 'quota_months', monthIds);
  const packIds = refunds.flatMap(({ pack_id }) => pack_id ?? []);
  await giveBack(tx, 'packs', packIds);
}

/** One credit for each time that an id appears. */
async function giveBack({ db }: Transaction, table: 'quota_months' | 'packs', ids: string[]): Promise<void> {
  const counts = new Map<string, number>();
  for (const id of ids) counts.set(id, (counts.get(id) ?? 0) + 1);
  for (const [id, count] of counts) {
    await db
      .updateTable(table)
      .set((column) => ({ used: column('used', '-', count) }))
      .where('id', '=', id)
      .execute();
  }
}

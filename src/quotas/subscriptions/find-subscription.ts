import type { Reader, Transaction } from '../../platform/database/index.js';
import type { PlanRow, SubscriptionRow } from '../tables.js';

export function findSubscription({ db }: Reader, accountId: string): Promise<SubscriptionRow | undefined> {
  return db.selectFrom('subscriptions').selectAll().where('id', '=', accountId).executeTakeFirst();
}

export async function planOf({ db }: Reader, subscription?: SubscriptionRow): Promise<PlanRow | undefined> {
  if (!subscription?.plan_id) return undefined;
  return db.selectFrom('plans').selectAll().where('id', '=', subscription.plan_id).executeTakeFirst();
}

/** Takes the account's lock, and gives it a subscription if it has none. */
export async function lockSubscription(tx: Transaction, accountId: string): Promise<SubscriptionRow> {
  await tx.lock(accountId);
  const found = await findSubscription(tx, accountId);
  if (found) return found;
  const row = { id: accountId, plan_id: null, grace_ends_at: null, welcomed: 0, test_minute_ends_at: 0, test_jobs: 0 };
  await tx.insertMany('subscriptions', [row]);
  return row;
}

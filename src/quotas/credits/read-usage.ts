import { isoTime } from '../../platform/clock.js';
import type { QuotaContext } from '../context.js';
import type { Usage } from '../schemas.js';
import { findSubscription, planOf } from '../subscriptions/find-subscription.js';
import { monthOf, nextMonthAt, readMonth } from './months.js';
import { creditsLeft, openPacks, presentPack } from './packs.js';

export async function readUsage({ database, clock }: QuotaContext, accountId: string): Promise<Usage> {
  const now = clock.now();
  const subscription = await findSubscription(database, accountId);
  const plan = await planOf(database, subscription);
  const { used } = await readMonth(database, accountId, monthOf(now));
  const packs = await openPacks(database, accountId);
  const remaining = plan ? Math.max(plan.monthly_limit - used, 0) : null;
  const pack_credits = creditsLeft(packs);
  const grace_ends_at = isoTime(subscription?.grace_ends_at ?? null);
  return {
    object: 'usage',
    plan: plan?.name ?? null,
    past_due: grace_ends_at !== null,
    grace_ends_at,
    month: monthOf(now),
    renews_at: isoTime(nextMonthAt(now)),
    limit: plan?.monthly_limit ?? null,
    used,
    remaining,
    pack_credits,
    available: remaining === null ? null : remaining + pack_credits,
    packs: packs.map(presentPack),
    webhooks: plan?.webhooks !== 0,
    purchase_url: plan?.purchase_url ?? null,
    manage_url: plan?.manage_url ?? null,
  };
}

import type { QuotaEvent } from '../events.js';
import type { Meter, MonthRow, PackRow, PlanRow } from '../tables.js';

/** The events that a month's use now calls for. They are noted on the row, so that a refund cannot bring one again. */
export function announceMonth(month: MonthRow, plan: PlanRow): QuotaEvent[] {
  const { monthly_limit: limit, purchase_url } = plan;
  // A plan of packs alone has no quota to run out of.
  if (limit === 0) return [];
  const events = newThresholds(month, limit, plan).map(
    (reached): QuotaEvent => ({
      type: 'quota.warning',
      data: { ...reached, current: month.used, limit, purchase_url },
    }),
  );
  if (month.used >= limit && !month.exhausted) {
    month.exhausted = 1;
    events.push({ type: 'quota.exhausted', data: { limit, plan: plan.name, purchase_url } });
  }
  return events;
}

/** The same for a pack. */
export function announcePack(pack: PackRow, plan: PlanRow): QuotaEvent[] {
  const rest = { pack_credits: pack.credits - pack.used, pack_total: pack.credits, purchase_url: plan.purchase_url };
  return newThresholds(pack, pack.credits, plan).map((reached) => ({
    type: 'pack.warning',
    data: { ...reached, ...rest },
  }));
}

function newThresholds(meter: Meter, total: number, plan: PlanRow): { threshold: number; percentage: number }[] {
  const percentage = Math.floor((meter.used * 100) / total);
  const warned: number[] = JSON.parse(meter.warned);
  const thresholds: number[] = JSON.parse(plan.warning_thresholds);
  const reached = thresholds.filter((threshold) => threshold <= percentage && !warned.includes(threshold));
  meter.warned = JSON.stringify([...warned, ...reached]);
  return reached.map((threshold) => ({ threshold, percentage }));
}

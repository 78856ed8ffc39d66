import { sql } from 'kysely';
import { HOUR } from '../../platform/clock.js';
import type { Reader, Tables, Transaction } from '../../platform/database/index.js';
import type { AttemptRow, DeliveryRow } from '../tables.js';

type HourRow = Tables['endpoint_hours'];

/** Keeps running totals, so that a chart costs the same however long the history is. */
export async function countAttempts(
  { db }: Transaction,
  attempts: { delivery: DeliveryRow; attempt: AttemptRow }[],
): Promise<void> {
  const hours = new Map<string, HourRow>();
  for (const {
    delivery: { endpoint_id },
    attempt,
  } of attempts) {
    const hour = attempt.started_at - (attempt.started_at % HOUR);
    const key = `${endpoint_id} ${hour / HOUR}`;
    const row = hours.get(key) ?? { endpoint_id, hour, successes: 0, failures: 0, duration_ms: 0 };
    hours.set(key, row);
    row[attempt.error === null ? 'successes' : 'failures'] += 1;
    row.duration_ms += attempt.duration_ms;
  }
  if (hours.size === 0) return;
  await db
    .insertInto('endpoint_hours')
    .values([...hours.values()])
    .onConflict((conflict) =>
      conflict.columns(['endpoint_id', 'hour']).doUpdateSet({
        successes: sql`endpoint_hours.successes + excluded.successes`,
        failures: sql`endpoint_hours.failures + excluded.failures`,
        duration_ms: sql`endpoint_hours.duration_ms + excluded.duration_ms`,
      }),
    )
    .execute();
}

export function attemptsByHour({ db }: Reader, endpointId: string, after: number): Promise<HourRow[]> {
  return db
    .selectFrom('endpoint_hours')
    .selectAll()
    .where('endpoint_id', '=', endpointId)
    .where('hour', '>', after)
    .orderBy('hour')
    .execute();
}

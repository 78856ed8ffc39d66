import type { HourOfAttempts } from '../../client/resources/webhooks.js';

const HOUR = 3_600_000;

export const SPANS = [
  { id: 'day', label: 'Last 24 hours', hours: 24, hoursInBucket: 1 },
  { id: 'week', label: 'Last 7 days', hours: 168, hoursInBucket: 6 },
  { id: 'month', label: 'Last 30 days', hours: 720, hoursInBucket: 24 },
] as const;

export interface Bucket {
  start: number;
  end: number;
  successes: number;
  failures: number;
  totalMs: number;
}

export const sumOf = (buckets: Bucket[]): Bucket =>
  buckets.reduce((sum, { end, successes, failures, totalMs }) => ({
    start: sum.start,
    end,
    successes: sum.successes + successes,
    failures: sum.failures + failures,
    totalMs: sum.totalMs + totalMs,
  }));

export function toBuckets(hours: HourOfAttempts[], span: (typeof SPANS)[number], now: number): Bucket[] {
  // The server's clock may be ahead of the browser's.
  const latest = Math.max(now - (now % HOUR), ...hours.map(({ hour }) => Date.parse(hour)));
  const first = latest - (span.hours - 1) * HOUR;
  const length = span.hoursInBucket * HOUR;
  const buckets = Array.from({ length: span.hours / span.hoursInBucket }, (_, index) => {
    const start = first + index * length;
    return { start, end: start + length, successes: 0, failures: 0, totalMs: 0 };
  });
  for (const { hour, successes, failures, mean_duration_ms } of hours) {
    const bucket = buckets[Math.floor((Date.parse(hour) - first) / length)];
    if (!bucket) continue;
    bucket.successes += successes;
    bucket.failures += failures;
    bucket.totalMs += mean_duration_ms * (successes + failures);
  }
  return buckets;
}

import { DAY, SECOND } from '../../platform/clock.js';
import type { Profile } from '../profile.js';
import type { EndpointRow } from '../tables.js';
import type { Outcome } from './make-attempt.js';

/** When to try again after a failed attempt, or null when the schedule has run out. A wait starts as the attempt ends. */
export function nextAttemptAt(
  profile: Profile,
  endpoint: EndpointRow,
  { attempt, retryAfter }: Outcome,
): number | null {
  const ownSchedule: number[] | null = endpoint.retry_schedule ? JSON.parse(endpoint.retry_schedule) : null;
  const seconds = (ownSchedule ?? profile.retrySchedule)[attempt.number - 1];
  if (seconds === undefined) return null;

  const endedAt = attempt.started_at + attempt.duration_ms;
  const jitter = ownSchedule ? 0 : profile.jitter * (2 * Math.random() - 1);
  const asked =
    profile.honoursRetryAfter && retryAfter && (attempt.response_status === 429 || attempt.response_status === 503);
  // It can only lengthen the wait: otherwise a receiver that is down could use up every attempt in seconds.
  return endedAt + Math.round(Math.max(seconds * SECOND * (1 + jitter), asked ? askedWait(retryAfter, endedAt) : 0));
}

/** `Retry-After` holds seconds or an HTTP date. */
function askedWait(retryAfter: string, now: number): number {
  const wait = /^\s*\d+(\.\d+)?\s*$/.test(retryAfter) ? Number(retryAfter) * SECOND : Date.parse(retryAfter) - now;
  return Number.isNaN(wait) ? 0 : Math.min(wait, DAY);
}

import { SECOND } from '../clock.js';

const SECONDS = /^\d+(\.\d+)?$/;
const TIME_OF_DAY = /\d:\d\d:\d\d/;
const ZONE = /(GMT|UTC?|Z|[+-]\d\d:?\d\d)$/i;
const SHORT_YEAR = /(?<=\d-[a-z]{3}-)\d\d(?= )/i;

/**
 * The milliseconds that a `Retry-After` header asks to wait: 0 for a date that has passed, and undefined where it is
 * absent or unreadable. The caller decides how long is too long.
 */
export function readRetryAfter(value: string | undefined, now: number): number | undefined {
  const text = value?.trim() ?? '';
  if (SECONDS.test(text)) return Math.min(Math.round(Number(text) * SECOND), Number.MAX_SAFE_INTEGER);
  // `Date.parse` finds a date in nearly anything, such as "-5".
  if (!TIME_OF_DAY.test(text)) return undefined;
  const date = text.replace(SHORT_YEAR, (digits) => String(fullYear(Number(digits), now)));
  // The asctime form names no zone, and would be read as local time.
  const time = Date.parse(ZONE.test(date) ? date : `${date}Z`.replace(/(?<= \d{4})Z$/, ' GMT'));
  return Number.isNaN(time) ? undefined : Math.max(time - now, 0);
}

/** RFC 9110: the latest year with these last digits that is at most 50 years ahead. */
function fullYear(lastDigits: number, now: number): number {
  const latest = new Date(now).getUTCFullYear() + 50;
  return latest - ((latest - lastDigits) % 100);
}

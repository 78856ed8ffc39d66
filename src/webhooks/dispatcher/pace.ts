/** A late timer may make up for this many milliseconds, which lets high rates be sent in small groups. */
const CATCH_UP = 30;
/**
 * A second's requests are spread over this long. What is left after the catching up is room for requests that take
 * unequal times to arrive, so that no second at the receiver holds more than the limit.
 */
const PACED_SECOND = 1090;

/** How many requests a rate limit lets go now. */
export function allowance(rateLimit: number | null, nextSendAt: number, now: number): number {
  if (rateLimit === null) return Number.POSITIVE_INFINITY;
  if (nextSendAt > now) return 0;
  return Math.floor((now - Math.max(nextSendAt, now - CATCH_UP)) / (PACED_SECOND / rateLimit)) + 1;
}

/** When the limit next lets one go, after `sent` went now. */
export function nextSendAfter(rateLimit: number, nextSendAt: number, now: number, sent: number): number {
  return Math.max(nextSendAt, now - CATCH_UP) + sent * (PACED_SECOND / rateLimit);
}

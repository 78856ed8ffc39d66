import { DAY, isoTime } from '../platform/clock.js';

/** Shown beside the box that a signer ticks, and quoted on the certificate. */
export const CONSENT =
  'I agree to sign this document electronically, and to be bound by it as if I had signed on paper.';

/** How long after completion a signer's link gives the finished files. */
export const COPY_LASTS = 90 * DAY;

/** The one spelling of a date that reads the same in every country. */
export const readableDate = (time: number): string => isoTime(time).slice(0, 10);
export const readableTime = (time: number): string => `${readableDate(time)} ${isoTime(time).slice(11, 19)} UTC`;

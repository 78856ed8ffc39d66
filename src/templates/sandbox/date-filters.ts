import type { DateTime } from 'luxon';
import { type Callable, oneOf, required } from './callable.js';
import { readLocale } from './locales.js';
import { floating, readDate, readZone, shiftDate } from './read-date.js';
import { describe, toText } from './values.js';

/** The letters of PHP's `date`, as luxon's tokens or as functions. */
const phpLetters: Record<string, string | ((date: DateTime) => unknown)> = {
  ...{ d: 'dd', D: 'EEE', j: 'd', l: 'EEEE', N: 'E', W: 'WW', F: 'MMMM', m: 'MM', M: 'MMM', n: 'M' },
  ...{ o: 'kkkk', Y: 'yyyy', y: 'yy', A: 'a', g: 'h', G: 'H', h: 'hh', H: 'HH', i: 'mm', s: 'ss', v: 'SSS' },
  ...{ u: "SSS'000'", e: 'z', O: 'ZZZ', P: 'ZZ', T: 'ZZZZ', U: 'X' },
  c: "yyyy-MM-dd'T'HH:mm:ssZZ",
  r: 'EEE, dd MMM yyyy HH:mm:ss ZZZ',
  a: ({ hour }) => (hour < 12 ? 'am' : 'pm'),
  S: ({ day }) => (day >= 11 && day <= 13 ? 'th' : (['th', 'st', 'nd', 'rd'][day % 10] ?? 'th')),
  w: ({ weekday }) => weekday % 7,
  z: ({ ordinal }) => ordinal - 1,
  t: ({ daysInMonth }) => daysInMonth,
  L: ({ isInLeapYear }) => Number(isInLeapYear),
  I: ({ isInDST }) => Number(isInDST),
  Z: ({ offset }) => offset * 60,
};

const formatAsPhp = (date: DateTime, format: string): string =>
  format.replace(/\\(.)|[a-z]/gi, (letter, escaped) => {
    const rule = phpLetters[letter];
    if (!rule) return escaped ?? letter;
    return typeof rule === 'string' ? date.toFormat(rule, { locale: 'en-US' }) : rule(date);
  });

/** The ICU fields that luxon reads alike, and those that it spells otherwise. */
const sameInLuxon = /^(y|yy|yyyy|M{1,5}|L{1,5}|dd?|E{3,5}|c{3,5}|HH?|hh?|mm?|ss?|SSS|a|G)$/;
const otherInLuxon: Record<string, string> = {
  ...{ E: 'EEE', EE: 'EEE', Q: 'q', w: 'W', ww: 'WW' },
  ...{ z: 'ZZZZ', zzzz: 'ZZZZZ', Z: 'ZZZ', xxx: 'ZZ', VV: 'z' },
};

const fromIcu = (pattern: string): string =>
  pattern.replace(/'[^']*'|([a-zA-Z])\1*/g, (field) => {
    const token = field.startsWith("'") || sameInLuxon.test(field) ? field : otherInLuxon[field];
    if (token) return token;
    throw new Error(`"${field}" is no field of a date pattern. Write it like "dd MMMM yyyy", with words in 'quotes'.`);
  });

function formatLocally(...[value, dateFormat, timeFormat, pattern, zone, calendar, locale]: unknown[]): string {
  const outputCalendar = oneOf('calendar', calendar, ['gregorian', 'locale']) === 'locale' ? undefined : 'gregory';
  const date = readDate(value, readZone(zone)).reconfigure({ locale: readLocale(locale), outputCalendar });
  if (toText(pattern)) return date.toFormat(fromIcu(toText(pattern)));
  const [dateStyle, timeStyle] = [dateFormat, timeFormat].map((given) => {
    const style = oneOf('format', given ?? 'medium', ['short', 'medium', 'long', 'full', 'none']);
    return style === 'none' ? undefined : style;
  });
  return date.toLocaleString({ dateStyle, timeStyle });
}

function modify(value: unknown, modifier: unknown): DateTime {
  const date = readDate(value);
  const shifted = shiftDate(date, toText(modifier));
  if (!shifted) throw new Error(`${describe(modifier)} is not a change of date. Write it like "+30 days".`);
  if (floating.has(date)) floating.add(shifted);
  return shifted;
}

const common = { pattern: '', timezone: null, calendar: 'gregorian', locale: null };

export const dateFilters: Record<string, Callable> = {
  date: [
    { format: null, timezone: null },
    (value, format, zone) => formatAsPhp(readDate(value, readZone(zone)), toText(format ?? 'F j, Y H:i')),
  ],
  date_modify: [{ modifier: required }, modify],
  parse_date: [
    { order: required },
    (value, order) => readDate(value, undefined, oneOf('order', order, ['dmy', 'mdy', 'ymd'])),
  ],
  format_datetime: [{ date_format: 'medium', time_format: 'medium', ...common }, formatLocally],
  format_date: [
    { date_format: 'medium', ...common },
    (value, style, ...rest) => formatLocally(value, style, 'none', ...rest),
  ],
  format_time: [{ time_format: 'medium', ...common }, (value, ...rest) => formatLocally(value, 'none', ...rest)],
};

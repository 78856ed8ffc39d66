import { createMarkup, isAMarkup } from 'twing';
import type { Callable } from './callable.js';
import { round } from './number-filters.js';
import { readNumber } from './read-number.js';
import { escapeHtml, toText } from './values.js';

/** For filters that add markup: the data that they are given must be escaped first. */
const toHtml = (value: unknown): string => (isAMarkup(value) ? value.toString() : escapeHtml(toText(value)));

function toJson(list: unknown): string {
  const json = JSON.stringify(list, (_key, value) => {
    if (!(value instanceof Map)) return value;
    return [...value.keys()].every((key, at) => key === at) ? [...value.values()] : Object.fromEntries(value);
  });
  // Inside a script element, "</script>" in the data would end it.
  return (json ?? 'null').replaceAll('<', '\\u003c');
}

const upperCase = (letter: string): string => letter.toUpperCase();

/** The values for `format`, read as numbers where the pattern asks for one. */
export function formatValues(pattern: string, values: unknown[]): unknown[] {
  const read: unknown[] = [...values];
  let next = 0;
  for (const [, position, places, type] of pattern.matchAll(/%(\d+\$)?(?:[-+ 0]|'.)*\d*(?:\.(\d+))?([a-zA-Z%])/g)) {
    if (type === '%') continue;
    const at = position ? Number.parseInt(position, 10) - 1 : next++;
    if (at >= values.length) throw new Error('The format filter has fewer values than its pattern has places.');
    if (type === 'f' || type === 'F') read[at] = round(values[at], places ?? 6);
    else if (type !== 's') read[at] = readNumber(values[at]);
  }
  return read.map(toText);
}

/** Filters on text, where twing's own fail on null, skip escaping, or differ from Twig's. */
export const textFilters: Record<string, Callable> = {
  upper: [{}, (text) => toText(text).toUpperCase()],
  lower: [{}, (text) => toText(text).toLowerCase()],
  capitalize: [{}, (text) => toText(text).toLowerCase().replace(/^./u, upperCase)],
  title: [
    {},
    (text) =>
      toText(text)
        .toLowerCase()
        .replace(/(?<![\p{L}\p{M}\d'’])\p{L}/gu, upperCase),
  ],
  raw: [{}, (text) => createMarkup(toText(text))],
  nl2br: [{}, (text) => createMarkup(toHtml(text).replace(/\r\n|\n|\r/g, '<br />$&'))],
  spaceless: [{}, (text) => createMarkup(toHtml(text).replace(/>\s+</g, '><').trim())],
  json_encode: [{ options: null }, toJson],
};

import { createMarkup, isAMarkup } from 'twing';
import { type Callable, required } from './callable.js';
import { round } from './number-filters.js';
import { arrow, order } from './operators.js';
import { readNumber } from './read-number.js';
import { escapeHtml, isList, isTrue, toMap, toText } from './values.js';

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

/** The part of a list or text that PHP's `array_slice` would give. */
function slice(value: unknown, from: unknown, count: unknown, keepKeys: unknown): unknown {
  const cut = <Item>(items: Item[]): Item[] =>
    items.slice(readNumber(from)).slice(0, readNumber(count ?? items.length));
  if (!isList(value)) return cut([...toText(value)]).join('');
  return new Map(cut(entries(value)).map(([key, item], at) => [typeof key === 'number' && !keepKeys ? at : key, item]));
}

/** Text counts in characters, where twing would cut an emoji in half. */
const itemsOf = (value: unknown): unknown[] => [...(isList(value) ? value.values() : toText(value))];

function sort(list: unknown, by: unknown): Map<unknown, unknown> {
  const compare = by === null ? order : (a: unknown, b: unknown): number => Number(arrow(by)(a, b));
  return new Map([...toMap(list)].sort(([, a], [, b]) => compare(a, b)));
}

function join(list: unknown, glue: unknown, and: unknown): string {
  const texts = (typeof list === 'string' ? [list] : [...toMap(list).values()]).map(toText);
  const last = and !== null && texts.length > 1 ? toText(and) + texts.pop() : '';
  return texts.join(toText(glue)) + last;
}

const entries = (list: unknown): [unknown, unknown][] => [...toMap(list)];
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

/** Filters on text and lists, where twing's own fail on null, skip escaping, or differ from Twig's. */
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
  join: [{ glue: '', and: null }, join],
  json_encode: [{ options: null }, toJson],
  length: [{}, (value) => (value instanceof Map ? value.size : itemsOf(value).length)],
  first: [{}, (value) => itemsOf(value)[0] ?? null],
  last: [{}, (value) => itemsOf(value).at(-1) ?? null],
  slice: [{ start: required, length: null, preserve_keys: false }, slice],
  sort: [{ arrow: null }, sort],
  filter: [
    { arrow: required },
    (list, by) => new Map(entries(list).filter(([key, item]) => isTrue(arrow(by)(item, key)))),
  ],
  find: [
    { arrow: required },
    (list, by) => entries(list).find(([key, item]) => isTrue(arrow(by)(item, key)))?.[1] ?? null,
  ],
  map: [{ arrow: required }, (list, by) => new Map(entries(list).map(([key, item]) => [key, arrow(by)(item, key)]))],
  reduce: [
    { arrow: required, initial: 0 },
    (list, by, initial) => entries(list).reduce((carry, [key, item]) => arrow(by)(carry, item, key), initial),
  ],
};

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parsePageRanges, selectPages } from './page-ranges.js';

const file = { name: 'a.pdf', pages: [1, 2, 3, 4, 5, 6] };

test.each([
  ['1-3', [1, 2, 3]],
  [' 1 – 3 ; 5, ', [1, 2, 3, 5]],
  ['2 to 3 6', [2, 3, 6]],
  ['１～２，４', [1, 2, 4]],
  ['5-', [5, 6]],
  ['-2', [1, 2]],
  ['5..END', [5, 6]],
  ['Last,first', [6, 1]],
  ['3-1,2', [3, 2, 1]],
  ['odd', [1, 3, 5]],
  ['even', [2, 4, 6]],
  [4, [4]],
  [
    [1, '3-4'],
    [1, 3, 4],
  ],
])('%j names the pages %j', (ranges, pages) => {
  expect(selectPages(file, ranges, 'pages')).toEqual(pages);
});

test.each(['', '-', '0', '1-2-3', '1.5', 'two', '1e3', 'constructor'])('%j is no list of pages', (ranges) => {
  expect(parsePageRanges(ranges)).toBeUndefined();
});

test('any list of spans gives its pages once each, in order', () => {
  const page = fc.integer({ min: 1, max: 6 });
  const property = fc.property(fc.array(fc.tuple(page, page), { minLength: 1 }), (spans) => {
    const between = ([a, b]) => (a <= b ? file.pages.slice(a - 1, b) : file.pages.slice(b - 1, a).reverse());
    expect(selectPages(file, spans.map((span) => span.join('-')).join(', '), 'pages')).toEqual([
      ...new Set(spans.flatMap(between)),
    ]);
  });
  fc.assert(property, { seed: 1 });
});

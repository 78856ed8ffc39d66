import { expect, test } from 'vitest';
import { renderOptions } from './index.js';
import { toSides } from './lengths.js';

test.each([
  ['1in', [72, 72, 72, 72]],
  [' 25.4 MM ', [72, 72, 72, 72]],
  ['2,54cm 0', [72, 0, 72, 0]],
  ['1 in, .5 in, 10pt', [72, 36, 10, 36]],
  ['1pt 2pt 3pt 4pt', [1, 2, 3, 4]],
  [96, [72, 72, 72, 72]],
])('the margin %j is read as people mean it', (margin, points) => {
  expect(renderOptions.parse({ margin })).toEqual({ margin });
  expect(Object.values(toSides(margin))).toEqual(points.map((side) => expect.closeTo(side)));
});

test.each([
  [{ margin: '-1mm' }, 'Give a length'],
  [{ margin: '' }, 'Give a length'],
  [{ margin: '10%' }, 'Give a length'],
  [{ margin: '1,000px' }, 'Give a length'],
  [{ margin: '1 2 3 4 5' }, 'Give a length'],
  [{ margin: { top: 'wide' } }, 'Give a length'],
  [{ margin: { above: '1mm' } }, 'above'],
  [{ format: 'A44' }, 'Use one of A0'],
  [{ wait_for: 60_001 }, 'up to 60000'],
  [{ paper: 'A4' }, 'paper'],
])('%j is refused with advice', (options, advice) => {
  expect(renderOptions.safeParse(options).error?.message).toContain(advice);
});

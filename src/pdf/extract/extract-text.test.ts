import { expect, test } from 'vitest';
import { convertContext, file } from '../../../test/support/convert-context.js';
import { qpdf } from '../../../test/support/pdf-judges.js';
import { printHtml } from '../../../test/support/renderer.js';
import { extract } from './extract.js';

async function textOf(pdf, options = {}) {
  const { outputs } = await extract([file('a.pdf', pdf)], { kind: 'text', ...options }, convertContext());
  return Buffer.from(outputs[0].bytes).toString();
}
const words = (text) => text.trim().split(/\s+/);
const numbered = (prefix, count) => Array.from({ length: count }, (_, index) => `${prefix}${index}`).join(' ');

test.each([0, 90, 180, 270])(
  'reads three columns between a title and a foot, on a page rotated %i',
  async (degrees) => {
    const parts = [numbered('title', 9), numbered('word', 300), numbered('foot', 30)];
    const pdf = await printHtml(
      `<h2>${parts[0]}</h2><p style="columns: 3; text-align: justify">${parts[1]}</p><p>${parts[2]}</p>`,
    );
    expect(words(await textOf(qpdf(pdf, [`--rotate=+${degrees}`], ['-'])))).toEqual(words(parts.join(' ')));
  },
);

test('reads columns by their place, though they were drawn row by row from the bottom', async () => {
  const line = (side, row) => `the ${side} column has line ${row} here`;
  const rows = [0, 1, 2, 3, 4, 5];
  const drawn = rows
    .toReversed()
    .flatMap((row) =>
      ['right', 'left'].map(
        (side) =>
          `<div style="position: absolute; top: ${row * 18}px; left: ${side === 'left' ? 0 : 260}px">${line(side, row)}</div>`,
      ),
    );
  const expected = ['left', 'right'].map((side) => rows.map((row) => line(side, row)).join('\n')).join('\n\n');
  expect(await textOf(await printHtml(drawn.join('')))).toBe(`${expected}\n\f`);
});

test('reads addresses side by side one after the other, and a table row by row', async () => {
  const pdf =
    await printHtml(`<div style="display: flex; gap: 200px"><p>From<br>North Ltd<br>Leeds<p>To<br>South Inc<br>Austin</div>
    <p>These are the goods that were sent to you in the month of May, with their prices.</p>
    <table width=400><tr><td>Apples<td>12<td>3.00<tr><td>Pears<td>7<td>2.10<tr><td>Plums<td>30<td>9.00</table>`);
  const text = await textOf(pdf);
  expect(text).toContain('From\nNorth Ltd\nLeeds\n\nTo\nSouth Inc\nAustin');
  expect(text).toContain('Apples 12 3.00\nPears 7 2.10\nPlums 30 9.00');
});

test.each([
  ['ltr', 'An office affair: naïve, 5 € (km²)'],
  ['ltr', '这是一个中文句子。'],
  ['ltr', 'Привет, мир'],
  ['rtl', 'שלום עולם 2024 טוב'],
  ['rtl', 'مرحبا بكم في البيت'],
  ['rtl', 'لا سلام يا حَبيبي'],
  ['rtl', 'שלום (בדיקה) עולם'],
  ['ltr', 'नमस्ते दुनिया किताब हिन्दी'],
])('keeps the %s text "%s"', async (direction, text) => {
  expect(await textOf(await printHtml(`<p dir=${direction}>${text}`))).toBe(`${text}\n\f`);
});

test("spells out Unicode's own Arabic ligatures in the order of reading", async () => {
  expect(await textOf(await printHtml('<p dir=rtl>\ufeb3\ufefc\ufee1'))).toBe('سلام\n\f');
});

test('ends each chosen page with a form feed, and points to OCR for a page without text', async () => {
  const pdf = await printHtml('<style>p { break-after: page }</style><p>one<p>&nbsp;<p>three');
  expect(await textOf(pdf, { pages: '3' })).toBe('three\n\f');
  const { outputs, warnings } = await extract([file('a.pdf', pdf)], { kind: 'text' }, convertContext());
  expect(Buffer.from(outputs[0].bytes).toString()).toBe('one\n\f\fthree\n\f');
  expect(warnings).toEqual([expect.stringMatching(/"a.pdf" has no text on page 2\..*"ocr"/)]);
});

import { expect, test } from 'vitest';
import { judge, pagePixels, pdfInfo } from '../../../../test/support/pdf-judges.js';
import { words } from '../../../../test/support/printed-pages.js';
import { sharedRenderer } from '../../../../test/support/renderer.js';
import { withBuiltIns } from '../browser/built-ins.js';
import { divideLongTables, minCellsToDivide } from './divide-tables.js';

const renderer = sharedRenderer();

/** The PDF's title tells how many parts the table was printed in. */
async function print(table, script = '') {
  const tell = "onbeforeprint = () => { document.title = document.querySelector('table').tBodies.length }";
  const html = `<!doctype html>${table}<p>End<script>${script};${tell}</script>`;
  const { bytes, pages } = await renderer.render({ owner: 'a', html }, { timeoutMs: 240_000 });
  return { bytes, pages, parts: Number(pdfInfo(bytes).Title) };
}

const rows = (count, row = (n) => `<tr><td>Row${n}<td>${'long '.repeat(n % 9)}<td>${n * 7}`) =>
  Array.from({ length: count }, (_, n) => row(n)).join('');
const table = (css, body = rows(500)) =>
  `<style>table{width:600px;font-size:8px}${css}</style><table><thead><tr><th>Name<th>Note<th>Sum<tbody>${body}<tfoot><tr><td colspan=3>Foot</table>`;

/** Without the bottom tenth, since a repeated foot moves down to the end of its page. */
function differingShare(a, b, page) {
  const [one, other] = [a, b].map((pdf) => {
    const { data } = pagePixels(pdf, { page, dpi: 96 });
    return data.subarray(0, data.length * 0.9);
  });
  let differing = 0;
  for (let at = 0; at < one.length; at += 1) if (Math.abs(one[at] - other[at]) > 40) differing += 1;
  return differing / one.length;
}

test.each([
  [
    'a grid with stripes',
    table('table{border-collapse:collapse}td,th{border:1px solid}table>tbody>tr:nth-child(3n){background:#88f}'),
    3,
  ],
  [
    'spaced cells and a bold last row',
    table('table{border:2px solid}tr:last-child td{font-weight:bold;background:red}'),
    3,
  ],
  [
    'numbered rows',
    table(
      'tbody{counter-reset:row}tbody tr{counter-increment:row}tbody td:first-child::before{content:counter(row) " "}',
    ),
    3,
  ],
  ['a colour for every other body', table('tbody:nth-of-type(even){background:#88f}'), 3],
  ['its first three rows marked', table('tbody tr:nth-child(-n+3){background:blue}'), 1],
  ['a label on its last row', table('tbody tr:last-child td:first-child::before{content:"Total "}'), 1],
  ['right-to-left text', table('table{direction:rtl}'), 3],
  [
    'a cell that spans two parts',
    table(
      '',
      rows(500, (n) => `<tr>${n % 7 ? '' : '<td rowspan=7>Week'}<td>Row${n}<td>a`),
    ),
    1,
  ],
])('a table with %s looks and is tagged the same after dividing', { tags: 'slow' }, async (_name, html, parts) => {
  const [whole, divided] = await Promise.all([print(html), print(html, `(${withBuiltIns(divideLongTables)})(1)`)]);
  expect([whole.parts, divided.parts, divided.pages]).toEqual([1, parts, whole.pages]);
  for (let page = 1; page <= whole.pages; page += 1) {
    const [expected, found] = [whole, divided].map(({ bytes }) => words(bytes, page));
    expect(found.map(({ text }) => text).sort()).toEqual(expected.map(({ text }) => text).sort());
    expect(differingShare(whole.bytes, divided.bytes, page)).toBeLessThan(0.005);
  }
  const [expected, found] = [whole, divided].map(({ bytes }) =>
    `${judge('pdfinfo', bytes, (path) => ['-struct', path]).stdout}`.match(/^ *(Table|TR|TH|TD)\b/gm),
  );
  expect(found).toEqual(expected);
});

test('a long table is divided without being asked', async () => {
  const body = rows(minCellsToDivide / 30, () => `<tr>${'<td>'.repeat(30)}`);
  expect((await print(`<table>${body}</table>`)).parts).toBe(3);
});

test("a body's border is not drawn between its parts", async () => {
  const html = table('table{border-collapse:collapse}tbody{border-top:2px solid red}');
  const { bytes, parts } = await print(html, `(${withBuiltIns(divideLongTables)})(1)`);
  const page = [2, 3, 4].find((page) => words(bytes, page).some(({ text }) => text === 'Row240'));
  const { data } = pagePixels(bytes, { page, dpi: 96 });
  // Below the repeated head, all is grey.
  const coloured = data.findLastIndex((value, at) => at % 3 === 0 && value - data[at + 1] > 100);
  expect([parts, page > 1, coloured < data.length / 10]).toEqual([3, true, true]);
});

import { expect, test } from 'vitest';
import { pdfText } from '../../../../test/support/pdf-judges.js';
import { words } from '../../../../test/support/printed-pages.js';
import { sharedRenderer } from '../../../../test/support/renderer.js';

const renderer = sharedRenderer();

const render = (request) => renderer.render({ owner: 'a', ...request }, { timeoutMs: 120_000 });
const months = Array.from({ length: 20 }, (_, n) => `Month_number_${n + 10}`);
const table = `<table style="width:100%"><tr><td>${months.join('<td>')}</table>`;
/** The size at which the word "Plain" is printed, where 1 is unscaled. */
function scaleOf(pdf) {
  const { left, right } = words(pdf).find(({ text }) => text === 'Plain');
  return Math.round(((right - left) / 24.67) * 20) / 20;
}

test.each([
  ['a table', table, {}],
  ['a table on a small page with scripts', `<style>@page{size:A5 landscape}</style><script></script>${table}`, {}],
  ['a table at a given scale', table, { scale: 1.5 }],
  ['a table from right to left', `<html dir=rtl>${table}`, {}],
  ['a table in a box that scrolls', `<div style="overflow-x:auto">${table}</div>`, {}],
  ['a table in a card', `<div style="overflow:hidden;border-radius:8px;padding:9px">${table}</div>`, {}],
  ['a table in a body that hides overflow', `<!doctype html><body style="overflow-x:hidden">${table}`, {}],
  ['a centred table', `<div style="display:flex;justify-content:center">${table}</div>`, {}],
  ['a line of code', `<pre style="overflow:auto;font-size:11px">${months.join(' ')}</pre>`, {}],
  ['placed labels', months.map((text, n) => `<b style="position:absolute;left:${n * 130}px">${text}</b>`).join(''), {}],
  [
    'a list in a box that scrolls',
    `<body style="height:100vh;overflow:hidden"><div style="height:90px;overflow:auto"><p>${months.join('<p>')}`,
    {},
  ],
])('all of %s is printed', async (_name, html, options) => {
  const { bytes, warnings } = await render({ html, ...options });
  expect(
    pdfText(bytes)
      .match(/Month_number_\d\d/g)
      .sort(),
  ).toEqual(months);
  expect(warnings).toEqual([]);
});

test.each([
  ['a full width and a padding', '<p style="width:100%;padding:30px;text-align:right">'],
  ['a full width from right to left', '<html dir=rtl><p style="width:100%;padding:30px;text-align:left">'],
  ['an indented table', '<style>html{width:100%}</style><table style="width:100%;margin-left:40px"><td align=right>'],
  ['a negative margin', '<p style="margin-left:-30px">'],
])('text in a box with %s is brought onto the page at its size', async (_name, html) => {
  const { bytes } = await render({ html: `<!doctype html>${html}Plain` });
  const [{ left, right }] = words(bytes);
  expect([scaleOf(bytes), left > 27, right < 569]).toEqual([1, true, true]);
});

test('a scaled document from right to left starts at the right margin', async () => {
  const [word] = words((await render({ html: '<html dir=rtl><body style="margin:0">Plain', scale: 0.5 })).bytes);
  expect(Math.abs(word.right - 567)).toBeLessThan(2);
});

test('content is shrunk no more than it must be', async () => {
  const html = '<body style="margin:0">Plain<div style="width:1436px;background:red">wide</div>';
  expect(scaleOf((await render({ html })).bytes)).toBe(0.5);
});

test.each([0.5, 2])('scale %d sets the size of the content, and not of the margins or header', async (scale) => {
  const [plain, scaled] = [
    await render({ html: 'Plain', header: 'Head' }),
    await render({ html: '<body style="margin:0">Plain', header: 'Head', scale }),
  ];
  const [head, body] = words(scaled.bytes);
  expect(scaleOf(scaled.bytes)).toBe(scale);
  expect(head).toEqual(words(plain.bytes)[0]);
  expect(Math.abs(body.left - 28)).toBeLessThan(1.5);
});

test.each([
  [
    'text for screen readers',
    '<p style="position:absolute;left:-9999px">hidden</p><h1 style="text-indent:-9999px">logo</h1>',
  ],
  ['an ellipsis', `<p style="white-space:nowrap;overflow:hidden;text-overflow:ellipsis">${months.join(' ')}`],
  ['a closed drawer', '<nav style="position:fixed;right:0;width:300px;transform:translateX(100%)">Menu</nav>'],
  ['a link parked on the right', '<a style="position:absolute;right:-9999px">Skip</a>'],
  ['a closed menu', '<ul style="position:absolute;left:90%;width:400px;visibility:hidden"><li>Menu</ul>'],
  ['a tooltip', '<p style="position:absolute;left:100%;width:400px;opacity:0">Tip'],
  ['a long address', `<p><a>https://example.com/${'a1b2c3d4'.repeat(60)}</a>`],
  ['a turned stamp', '<p style="position:fixed;top:300px;font-size:260px;transform:rotate(-40deg)">SPECIMEN'],
  ['what only screens show', `<style>@media print{table{display:none}}</style>${table}`],
  [
    'a table on a wide named page',
    '<style>@page wide{size:A3 landscape}</style><table style="page:wide;width:1400px"><td align=right>end</table>',
  ],
  [
    'spaces at the end of a line',
    `<pre>text${' '.repeat(20)}</pre><p style="white-space:pre-wrap">${'word '.repeat(300)}`,
  ],
])('%s neither shrinks the page nor fails it', async (_name, html) => {
  const { bytes, warnings } = await render({ html: `<!doctype html><p>Plain</p>${html}` });
  expect([scaleOf(bytes), warnings]).toEqual([1, []]);
});

test.each([
  ['an endless line', `<p style="white-space:nowrap">Total ${'due '.repeat(900)}`, /"Total due.*25%/],
  ['a far label', '<p style="position:absolute;left:9000px">Total', /"Total"/],
  ['text past the left edge', '<p style="position:absolute;left:-30px">Total due', /"Total due".*any scale/],
  ['text that moves with the right edge', '<p style="position:absolute;right:-30px">Total due', /any scale/],
])('%s fails the job, or warns without strict', async (_name, html, message) => {
  const failure = { code: 'content_clipped', message: expect.stringMatching(message) };
  await expect(render({ html })).rejects.toMatchObject(failure);
  expect((await render({ html, strict: false })).warnings).toEqual([expect.stringMatching(message)]);
});

test('a smaller scale prints what is too wide to be shrunk', async () => {
  const html = '<p style="position:absolute;left:5000px">Total';
  expect(pdfText((await render({ html, scale: 0.1 })).bytes).trim()).toBe('Total');
});
